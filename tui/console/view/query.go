package view

import (
	"regexp"
	"slices"
	"strings"
)

// Query is what a person types after /: words that must all match, in any order and any case. A word matches as it
// stands, and also as a regular expression if it is one. A word after ! must not match. The zero Query matches
// everything.
type Query struct{ words []queryWord }

type queryWord struct {
	pattern *regexp.Regexp
	// plain is the word in lower case, if it has nothing of a pattern. Looking for that is many times faster.
	plain   string
	negated bool
}

// ParseQuery reads a query. Any text is one.
func ParseQuery(text string) Query {
	var q Query
	for typed := range strings.FieldsSeq(strings.ToValidUTF8(text, "\uFFFD")) {
		typed, negated := strings.CutPrefix(typed, "!")
		if typed == "" {
			continue
		}
		literal := regexp.QuoteMeta(typed)
		w := queryWord{pattern: regexp.MustCompile("(?i)" + literal), negated: negated}
		if literal == typed {
			w.plain = strings.ToLower(typed)
		} else if either, err := regexp.Compile("(?i)" + literal + "|" + typed); err == nil {
			w.pattern = either
		}
		q.words = append(q.words, w)
	}
	return q
}

// Empty reports whether the query has no word.
func (q Query) Empty() bool { return len(q.words) == 0 }

// Matches reports whether text has every wanted word and no unwanted one.
func (q Query) Matches(text string) bool {
	lower := strings.ToLower(text)
	return !slices.ContainsFunc(q.words, func(w queryWord) bool {
		if w.plain != "" {
			return strings.Contains(lower, w.plain) == w.negated
		}
		return w.pattern.MatchString(text) == w.negated
	})
}

// Found reports, for each byte of text, whether it is part of a wanted word.
func (q Query) Found(text string) []bool {
	found := make([]bool, len(text))
	for _, w := range q.words {
		if w.negated {
			continue
		}
		for _, span := range w.pattern.FindAllStringIndex(text, -1) {
			for i := span[0]; i < span[1]; i++ {
				found[i] = true
			}
		}
	}
	return found
}
