package audit

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"crosscheck/witness"
	"crosscheck/witness/escape"
)

const width = 96

// Line is a line of the readable report. A heading has a verdict if it tells of one.
type Line struct {
	Text    string
	Heading bool
	Verdict witness.Verdict
}

var purposes = map[string]string{
	"search_catalog": "search your products", "browse_store": "browse your collections",
	"get_product":  "read a product's details",
	"show_variant": "show a variant", "get_cart": "read the cart", "update_cart": "add to the cart",
	"add_to_cart":       "add to the cart",
	"update_cart_lines": "change a quantity", "cancel_cart": "empty the cart", "proceed_to_checkout": "go to checkout",
	"complete_checkout": "place an order", "manage_orders": "see orders",
	"search_shop_policies_and_faqs": "look up your policies",
}

var headlines = map[witness.Verdict]string{
	witness.Passed:       "PASSED: every tool that this pack tried worked.",
	witness.Failed:       "FAILED: a shopper's agent would run into trouble on this store.",
	witness.Inconclusive: "INCONCLUSIVE: no tool was found at fault, but the audit could not prove that they all work.",
}

// Lines is the report for a merchant. All that the store wrote is escaped.
func (r Report) Lines() []Line {
	var lines []Line
	heading := func(verdict witness.Verdict, text string) {
		lines = append(lines, Line{}, Line{escape.Line(text), true, verdict})
	}
	say := func(first, text string) {
		for _, line := range wrap(first, text) {
			lines = append(lines, Line{Text: line})
		}
	}
	heading("", "Audit of "+r.Origin)
	pack := "Pack " + r.Pack
	if r.Variant != "" {
		pack += ", variant " + r.Variant
	}
	say("", fmt.Sprintf("%s, %s, run %s", pack, r.Started.UTC().Format("2 Jan 2006 15:04 UTC"), r.RunID))
	heading(r.Verdict, headlines[r.Verdict])
	for i, p := range r.Problems {
		if i < 2 {
			heading("", []string{"What to fix first", "After that"}[i])
		}
		first := fmt.Sprintf("  %d. ", i+1)
		for _, text := range []string{named(p.Tools), p.Detail, p.Next} {
			if text != "" {
				say(first, text)
				first = strings.Repeat(" ", len(first))
			}
		}
	}
	for _, class := range []Class{SilentlyFailed, FailedOutright, Unobserved, Worked, NotExercised, Absent} {
		for i, group := range r.groups(class) {
			if i == 0 {
				heading(class.verdict(), capital(class.Title()))
			}
			say("  - ", named(group.Tools))
			if !slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Detail == group.Detail }) {
				say("    ", group.Detail)
			}
		}
	}
	lines = append(lines, Line{})
	say("", r.Cart)
	say("", r.Notice)
	return lines[1:]
}

// groups joins those tools of a class of which the same is to be said.
func (r Report) groups(class Class) []Problem {
	var joined Report
	for _, tool := range r.Tools {
		if tool.Class == class {
			joined.raise(Problem{Tools: []string{tool.Name}, Detail: tool.Detail})
		}
	}
	return joined.Problems
}

// Text is Lines as one text.
func (r Report) Text() string {
	var text strings.Builder
	for _, line := range r.Lines() {
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}

func (c Class) verdict() witness.Verdict {
	return map[Class]witness.Verdict{Worked: witness.Passed, SilentlyFailed: witness.Failed,
		FailedOutright: witness.Failed, Unobserved: witness.Inconclusive}[c]
}

func named(tools []string) string {
	names := make([]string, len(tools))
	for i, name := range tools {
		if names[i] = escape.Clip(name, 80); purposes[name] != "" {
			names[i] += " (" + purposes[name] + ")"
		}
	}
	return strings.Join(names, ", ")
}

// wrap starts the first line with first, and indents the rest as far.
func wrap(first, text string) (lines []string) {
	for word := range strings.FieldsSeq(escape.Line(text)) {
		switch last := len(lines) - 1; {
		case last < 0:
			lines = append(lines, first+word)
		case utf8.RuneCountInString(lines[last]+word) < width:
			lines[last] += " " + word
		default:
			lines = append(lines, strings.Repeat(" ", len(first))+word)
		}
	}
	return lines
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence leaves alone a first word that is a name, such as a tool's or an address.
func sentence(text string) string {
	if text == "" {
		return ""
	}
	if first, _, _ := strings.Cut(text, " "); !strings.ContainsAny(first, "_./") {
		text = capital(text)
	}
	return strings.TrimSuffix(text, ".") + "."
}
