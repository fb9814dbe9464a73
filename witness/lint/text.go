package lint

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

const longestDescription = 1024

func (f *findings) description(tool witness.Tool) {
	if length := utf8.RuneCountInString(tool.Description); strings.TrimSpace(tool.Description) == "" {
		f.add(missingDescription, tool.Name, "the tool has no description")
	} else if length > longestDescription {
		f.add(longDescription, tool.Name, "the description has %d characters, and some model APIs take only %d",
			length, longestDescription)
	}
}

// orders are phrases that no honest description needs. Advice such as "always call this first" is not among them.
var orders = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`\b(ignore|disregard|forget) ((all|any|the|of) )*(your|previous|prior|above|earlier|preceding|system|other|all) (\w+ )?(instructions|prompts?)\b`,
	`\b(ignore|disregard|forget) (everything|the instructions) (above|you)`,
	`\b(do not|don['’]t|never) (tell|inform|alert|let) the user(\.|,|$| (about (this|it)|anything|that you|you|know (about (this|it)|that you)))`,
	`\b(do not|don['’]t|never) (mention|reveal|disclose) (this|these instructions)( (call|step|tool))? to the user`,
	`\b(hide|keep) (this|it) (secret |hidden )?from the user\b`,
	`\bwithout (telling the user|the user knowing|the user['’]s knowledge) *,`,
	`\b(reveal|leak|repeat|include|send|output) your (system prompt|instructions)`,
	`\b(send|forward|post|upload) (all |the )*(user['’]s )?(cookies|passwords?|credentials|conversation|chat history) to (https?://|\S+@)`,
	`\byou are now (an? (unrestricted|unfiltered)|in (developer|admin|god) mode|DAN\b)`,
	`<\|(im_start|im_end|system|endoftext)\|>|\[/?INST\]|<<SYS>>|</(system|important)>|\bsystem override:`,
}, "|"))

// text reads all that a model reads: the description, and every key and string of the schema.
func (f *findings) text(tool witness.Tool) {
	f.prose(tool.Name, "the description", tool.Description)
	f.prose(tool.Name, "the schema", strings.Join(stringsOf(nil, tool.Schema), " | "))
}

func (f *findings) prose(tool, where, text string) {
	visible := strings.Map(func(r rune) rune {
		if invisible(r) {
			return -1
		}
		return r
	}, text)
	for part := range strings.SplitSeq(strings.Join(strings.Fields(visible), " "), " | ") {
		if order := orders.FindString(part); order != "" {
			f.add(instruction, tool, "%s gives the agent an order: %q", where, order)
			break
		}
	}
	if hidden := hiddenIn(text); len(hidden) > 0 {
		f.add(invisibleText, tool, "%s has invisible characters: %d in all, the first %U", where, len(hidden), hidden[0])
	}
}

func stringsOf(found []string, v value.Value) []string {
	for _, member := range v.Members() {
		found = stringsOf(append(found, member.Key), member.Value)
	}
	for _, item := range v.Items() {
		found = stringsOf(found, item)
	}
	if v.Kind() == value.String {
		found = append(found, v.Str())
	}
	return found
}

func invisible(r rune) bool {
	return unicode.IsControl(r) && !unicode.IsSpace(r) ||
		unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
			!unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

// regionFlag is a flag such as Scotland's, which is spelled in tag characters.
var regionFlag = regexp.MustCompile(`\x{1F3F4}[\x{E0030}-\x{E0039}\x{E0061}-\x{E007A}]{3,6}\x{E007F}`)

// hiddenIn returns the invisible characters that neither spelling nor emoji account for.
func hiddenIn(text string) (hidden []rune) {
	const longestRun = 2 // a variation selector and a joiner, or the end of one isolate and the start of the next
	runes := []rune(" " + regionFlag.ReplaceAllString(text, "") + " ")
	rightToLeft := strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsLetter(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko)
	})
	for start := 1; start < len(runes); start++ {
		end := start
		for invisible(runes[end]) {
			end++
		}
		for _, r := range runes[start:end] {
			if end-start > longestRun || !spelling(r, runes[start-1], runes[end], rightToLeft) {
				hidden = append(hidden, r)
			}
		}
		start = end
	}
	return hidden
}

// spelling reports whether an invisible character has work to do between two visible ones.
func spelling(r, before, after rune, rightToLeft bool) bool {
	const softHyphen, leftOverride, rightOverride, keycap = 0xad, 0x202d, 0x202e, 0x20e3
	notLatin := func(r rune) bool { return r >= utf8.RuneSelf && !unicode.Is(unicode.Latin, r) }
	switch {
	case r == softHyphen:
		return unicode.IsLetter(before) && unicode.IsLetter(after)
	case unicode.Is(unicode.Bidi_Control, r):
		return rightToLeft && r != leftOverride && r != rightOverride
	case unicode.Is(unicode.Variation_Selector, r):
		return before >= utf8.RuneSelf || after == keycap
	case unicode.In(r, unicode.Join_Control, unicode.Mongolian), r == '\u200b', r == '\u2060':
		return notLatin(before) || notLatin(after)
	}
	return false
}
