package explore

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness/mask"
	"crosscheck/witness/value"
)

// fact is a value that the site has shown, and so may take as an argument.
type fact struct {
	// key is its folded name, and about the things that it belongs to: product, for products[0].id.
	key   string
	about []string
	value value.Value
	from  Origin
}

const (
	// mostFacts bounds what is taken from one reply, and longestFact what counts as a value rather than as content.
	mostFacts   = 400
	longestFact = 80
)

var (
	isoDate      = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
	clockTime    = regexp.MustCompile(`^\d\d?:\d\d( ?[AaPp][Mm])?$`)
	numberedNoun = regexp.MustCompile(`(?i)\b([a-z]+) ([a-z]{0,3}-?\d+)\b`)
	// idInText finds "id 12", "id: abc", "#12", "12: Buy milk", ORD-123 and UUIDs.
	idInText = regexp.MustCompile(
		`(?m)\b(?i:id)\b["']?(?:[:=] ?["']?([\w-]+)| #?([\w-]*\d[\w-]*))|#(\d+)\b|^\W{0,3}(\d+)[:.)\]] |` +
			`\b([A-Z]{2,5}-?\d[A-Z\d]*|[A-Z]{1,5}-[A-Z\d]*\d[A-Z\d]*|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\b`)
)

// factsIn takes the values from a tool's reply.
func factsIn(said value.Value, tool string, from Origin) (facts []fact) {
	about := nouns(tool)
	walk(said, func(l leaf) {
		if len(facts) >= mostFacts || strings.Contains(l.value.Str(), mask.Masked) {
			return
		}
		f := fact{key: folded(l.key()), about: about, value: l.value, from: from}
		f.from.Path = l.path
		if n := len(l.keys); n > 1 && !anyThing.has(folded(l.keys[n-2])) && !fillers.has(folded(l.keys[n-2])) {
			f.about = words(l.keys[n-2])
		} else if n > 1 {
			f.about = slices.Concat(about, words(l.keys[n-2]))
		}
		if isoDate.MatchString(l.key()) && !l.inList {
			facts = append(facts, fact{key: "date", value: value.Text(l.key())})
		}
		switch text := l.value.Str(); {
		case clockTime.MatchString(text) && !strings.Contains(f.key, "time"):
			f.key = "time"
			facts = append(facts, f)
		case l.value.Kind() == value.String &&
			(f.key == "" && !l.inList || messageKeys.has(f.key) && strings.Contains(text, " ")):
			facts = append(facts, idsInText(text, about)...)
			if f.key == "" || len(text) > longestFact {
				break
			}
			fallthrough
		case l.value.Kind() == value.Number || text != "" && len(text) <= longestFact:
			facts = append(facts, f)
		}
	})
	return facts
}

// idsInText finds the ids in prose, among them a number that follows one of the nouns, as in "Added task 14".
func idsInText(text string, about []string) (facts []fact) {
	add := func(id string) { facts = append(facts, fact{key: "id", about: about, value: value.Text(id)}) }
	for _, match := range idInText.FindAllStringSubmatch(text, mostFacts) {
		add(strings.Join(match[1:], ""))
	}
	for _, noun := range about {
		for _, match := range numberedNoun.FindAllStringSubmatch(text, mostFacts) {
			if strings.EqualFold(match[1], noun) {
				add(match[2])
			}
		}
	}
	return facts
}

// factsOnPage takes ids from the page's text and links. What they are the ids of is known only for links.
func factsOnPage(s State) (facts []fact) {
	for _, link := range s.Links {
		address, err := url.Parse(link)
		if err != nil || address.Host != "" {
			continue
		}
		for _, key := range sortedKeys(address.Query()) {
			facts = append(facts,
				fact{key: folded(key), about: words(address.Path), value: value.Text(address.Query().Get(key))})
		}
		folder, last := path.Split(address.Path + address.Fragment)
		if about := words(path.Base(folder)); len(about) > 0 && last != "" && path.Ext(last) == "" {
			facts = append(facts, fact{key: "id", about: about, value: value.Text(last)},
				fact{key: "slug", about: about, value: value.Text(last)})
		}
	}
	return append(facts, idsInText(strings.Join(s.Lines, "\n"), nil)...)
}

// fit says how surely a fact is a value for a tool's argument.
func (f fact) fit(argument, tool string) (Source, bool) {
	name := words(argument)
	if len(name) == 0 || f.key == "" {
		return 0, false
	}
	last, of := name[len(name)-1], slices.DeleteFunc(slices.Clone(name[:len(name)-1]), fillers.has)
	if len(of) == 0 {
		of = nouns(tool)
	}
	related := overlap(of, f.about) || len(of) == 0 || len(of) == 1 && anyThing.has(of[0]) && len(f.about) > 0
	switch {
	case f.key == folded(argument) && (len(name) > 1 || related || !isID(argument) && last != "name" && last != "title"):
		return Real, true
	case f.key == last && related:
		return Real, true
	case idWords.has(last) && len(name) > 1 && f.key == strings.Join(name[:len(name)-1], ""):
		// What is given as dough may be taken as doughId.
		return Real, true
	case idWords.has(last) && slices.ContainsFunc(of, func(noun string) bool { return f.key == noun+last }):
		return Real, true
	case slices.Contains([]string{"id", "name", "title", "slug"}, f.key) && len(name) == 1 && slices.Contains(f.about, last):
		// An argument named product takes a product's id or name.
		return Guess, true
	default:
		return Guess, f.key == last || idWords.has(last) && (f.key == "id" || strings.HasSuffix(f.key, last))
	}
}

var (
	quoted      = regexp.MustCompile("(?:^|[\\s(\\[:|])(?:'([^']{1,60})'|\"([^\"]{1,60})\"|`([^`]{1,60})`|“([^”]{1,60})”)")
	forInstance = regexp.MustCompile(
		`(?i)(?:\be\.g\.?|\bfor example|\bexamples?|\bsuch as|\bone of|\blike)[,:]? +((?:[^.;()\n]|\.\w)+)`)
	separators = regexp.MustCompile(`\s*(?:,|\||\bor\b|\band\b|\betc\b)\s*`)
)

// examplesIn finds the values that a description quotes or lists.
func examplesIn(description string) (examples []string) {
	for _, match := range quoted.FindAllStringSubmatch(description, -1) {
		examples = append(examples, strings.Join(match[1:], ""))
	}
	if match := forInstance.FindStringSubmatch(description); match != nil && len(examples) == 0 {
		for _, example := range separators.Split(match[1], -1) {
			if example = strings.TrimSpace(example); example != "" && len(strings.Fields(example)) <= 3 {
				examples = append(examples, example)
			}
		}
	}
	return examples
}
