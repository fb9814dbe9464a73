package explore

import (
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness"
)

// words splits a name or a text into lower-case words in the singular: productIds gives product and id.
func words(text string) (found []string) {
	const other, lower, upper, digit = 0, 1, 2, 3
	start, was := 0, other
	for i := 0; i <= len(text); i++ {
		now := other
		switch {
		case i == len(text):
		case 'a' <= text[i] && text[i] <= 'z':
			now = lower
		case 'A' <= text[i] && text[i] <= 'Z':
			now = upper
		case '0' <= text[i] && text[i] <= '9':
			now = digit
		}
		if now != was && (was != upper || now != lower) {
			if was != other {
				found = append(found, singular(strings.ToLower(text[start:i])))
			}
			start = i
		}
		was = now
	}
	return found
}

func singular(word string) string {
	switch {
	case !strings.HasSuffix(word, "s"):
		return word
	case strings.HasSuffix(word, "ies") && len(word) > 4 && word != "movies" && word != "cookies":
		return strings.TrimSuffix(word, "ies") + "y"
	case strings.HasSuffix(word, "ches"), strings.HasSuffix(word, "shes"), strings.HasSuffix(word, "xes"),
		strings.HasSuffix(word, "sses"):
		return strings.TrimSuffix(word, "es")
	case strings.HasSuffix(word, "ss"), strings.HasSuffix(word, "us"), len(word) < 3:
		return word
	default:
		return strings.TrimSuffix(word, "s")
	}
}

// folded is a name without its spelling: productId and product_id are one.
func folded(name string) string { return strings.Join(words(name), "") }

// vocabulary is a set of words.
type vocabulary []string

// vocabularyOf takes words as words gives them.
func vocabularyOf(text string) vocabulary { return strings.Fields(text) }

func (v vocabulary) has(word string) bool { return slices.Contains(v, word) }

// in reports whether any word of a name or a text is one of v.
func (v vocabulary) in(text string) bool { return slices.ContainsFunc(words(text), v.has) }

// verb is the kind of thing that a tool's name says it does.
type verb uint8

const (
	otherVerb verb = iota
	// reads returns data, and searches returns or shows the part of it that was asked for.
	reads
	searches
	// shows changes only what is in view.
	shows
	creates
	removes
	// sets puts a value in place, so that a second call rightly changes nothing.
	sets
	// resets puts everything back.
	resets
	// advances does something more each time.
	advances
)

var verbs = map[verb]vocabulary{
	reads: vocabularyOf(
		"get list read fetch count check describe inspect peek preview summary summarize stat status info calculate"),
	searches: vocabularyOf("search find query filter lookup look browse sort refine"),
	shows:    vocabularyOf("show open view go goto navigate scroll focus highlight close hide select switch zoom display"),
	creates: vocabularyOf(
		"add create new insert append post save log record register book reserve schedule reorder make write"),
	removes: vocabularyOf("remove delete destroy discard erase drop del"),
	sets:    vocabularyOf("set update edit rename change modify move mark assign apply complete configure choose"),
	resets:  vocabularyOf("reset clear empty restart"),
	advances: vocabularyOf("increment decrement increase decrease undo redo next previous send pay transfer deposit withdraw " +
		"checkout purchase buy place submit vote upvote duplicate toggle pop"),
}

func verbOfWord(word string) verb {
	for kind, known := range verbs {
		if known.has(word) {
			return kind
		}
	}
	return otherVerb
}

// verbOf finds the verb in a tool's name, which may follow a prefix, as in cart_add.
func verbOf(name string) verb {
	all := words(witness.BaseName(name))
	for i, word := range all {
		kind := verbOfWord(word)
		// In list_add and book_delete, the first word is the thing.
		if i+1 < len(all) && vocabularyOf("list book post log record").has(word) && !vocabularyOf("list read").has(all[i+1]) &&
			vocabularyOf("add create remove delete update get search").has(all[i+1]) {
			continue
		}
		if kind != otherVerb {
			return kind
		}
	}
	return otherVerb
}

var (
	fillers = vocabularyOf("a an the to from in of for by with on all my current one data state detail new id")
	// anyThing names a row of any kind.
	anyThing = vocabularyOf("item entry row record element object result")
	idWords  = vocabularyOf("id uuid guid slug sku isbn ref")
	// requestWords mark an id that the caller makes up for the call itself.
	requestWords = vocabularyOf("request idempotency correlation trace nonce client")
	// incidentalWords name state that changes when one only looks.
	incidentalWords = vocabularyOf(
		"view viewed visible query search searched filter filtered sort recent recently history last " +
			"cache cached selected selection active focus focused highlight highlighted page cursor tab " +
			"scroll route url path screen " +
			"session analytic visit visited visitor seen hit log audit event activity call request attempt " +
			"error toast notice notification " +
			"ui debug telemetry metric usage quota rate token csrf next seq")
	timeWords = vocabularyOf("time timestamp ts at now updated modified elapsed uptime duration ms ago")
)

// nouns are the words of a name that say what it is about.
func nouns(name string) []string {
	all := words(witness.BaseName(name))
	kind := verbOf(name)
	if i := slices.IndexFunc(all, verbs[kind].has); i >= 0 {
		all = slices.Delete(all, i, i+1)
	}
	return slices.DeleteFunc(all, fillers.has)
}

// objectOf is what a tool adds to or removes from: the cart in add_item_to_cart.
func objectOf(name string) []string {
	all := words(witness.BaseName(name))
	if i := slices.IndexFunc(all, vocabularyOf("to from in").has); i >= 0 {
		return slices.DeleteFunc(all[i+1:], fillers.has)
	}
	if i := slices.Index(all, "by"); i > 0 {
		return nouns(strings.Join(all[:i], "_"))
	}
	return nouns(name)
}

func overlap(a, b []string) bool { return slices.ContainsFunc(a, vocabulary(b).has) }

// isID reports whether a name is that of something's id.
func isID(name string) bool {
	all := words(name)
	return len(all) > 0 && idWords.has(all[len(all)-1]) && !requestWords.in(name)
}

// isCode is isID for the names that may also be a thing's handle, such as coupon_code and order_number.
func isCode(name string) bool {
	all := words(name)
	return isID(name) || len(all) > 0 && vocabularyOf("code coupon voucher").has(all[len(all)-1]) &&
		!vocabularyOf("zip postal post country area language currency source status color").in(name)
}

var notIdentifier = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// identifier makes a name fit to start a path.
func identifier(name string) string {
	name = strings.Trim(notIdentifier.ReplaceAllString(name, "_"), "_")
	if name == "" || name[0] <= '9' || slices.Contains([]string{"page", "reply", "run", "today", "env", "fork", "text"}, name) {
		return "the_" + name
	}
	return name
}

func namedForWriting(tool string) bool {
	return slices.Contains([]verb{creates, removes, sets, resets}, verbOf(tool))
}

// onlyReads reports whether a tool says, by its hint or its name, that it changes no data.
func onlyReads(tool witness.Tool) bool {
	kind := verbOf(tool.Name)
	return tool.Hints.ReadOnly || kind == reads || kind == searches
}
