package series

import (
	"regexp"
	"strconv"
)

// Limit is a recovery check that compares a metric with a number.
type Limit struct {
	// Check is the check in words, and Rule its test: "at most", "at least" or "equals".
	Check, Metric, Rule string
	Value               float64
}

var limitWords = regexp.MustCompile(`^(\S+) (at most|at least|equals) (\S+)$`)

// Limits picks the limits on a set's metrics from checks in words, which is how the ledger has them.
func (set Set) Limits(checks []string) (limits []Limit) {
	for _, check := range checks {
		words := limitWords.FindStringSubmatch(check)
		for _, s := range set {
			if words == nil || s.Name != words[1] {
				continue
			}
			if number, err := strconv.ParseFloat(words[3], 64); err == nil {
				limits = append(limits, Limit{check, s.Name, words[2], number})
			}
		}
	}
	return limits
}

// Holds reports whether a reading is within the limit.
func (l Limit) Holds(reading float64) bool {
	switch l.Rule {
	case "at most":
		return reading <= l.Value
	case "at least":
		return reading >= l.Value
	default:
		return reading == l.Value
	}
}
