package lint

import (
	"fmt"
	"slices"
	"strings"

	"crosscheck/witness/problem"
)

// Mute silences a rule for one tool, or with no Tool everywhere.
type Mute struct {
	Rule ID
	Tool string
}

// ParseMutes reads lines that each have a rule's id and then any tools' names. A # starts a comment, as a word's first
// character.
func ParseMutes(text string) ([]Mute, error) {
	var ids []string
	for _, rule := range Rules {
		ids = append(ids, string(rule.ID))
	}
	var mutes []Mute
	for n, line := range strings.Split(text, "\n") {
		words := strings.Fields(line)
		if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
			words = words[:comment]
		}
		if len(words) == 0 {
			continue
		}
		if !slices.Contains(ids, words[0]) {
			return nil, problem.New(fmt.Errorf("line %d: there is no rule %q", n+1, words[0]),
				"the nearest rule is "+problem.Nearest(words[0], ids))
		}
		if len(words) == 1 {
			mutes = append(mutes, Mute{Rule: ID(words[0])})
		}
		for _, tool := range words[1:] {
			mutes = append(mutes, Mute{ID(words[0]), tool})
		}
	}
	return mutes, nil
}

// Mute leaves out the findings that are muted, and counts them.
func (r *Report) Mute(mutes []Mute) {
	all := len(r.Findings)
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		return slices.Contains(mutes, Mute{Rule: f.Rule}) || slices.Contains(mutes, Mute{f.Rule, f.Tool})
	})
	r.Muted += all - len(r.Findings)
}
