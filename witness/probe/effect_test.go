package probe_test

import (
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/probe"
	"crosscheck/witness/value"
)

// transition reads "BEFORE > AFTER", both JSON.
func transition(text string) probe.Transition {
	state := func(json string) probe.State {
		return probe.StateOf(witness.Observation{{Name: "db", Grade: witness.GradeBackend, Value: value.MustParse(json)}},
			"localhost:1")
	}
	before, after, _ := strings.Cut(text, ">")
	return probe.Transition{Before: state(before), After: state(after)}
}

func TestAnEffectIsWhatTwoRunsShare(t *testing.T) {
	for name, c := range map[string]struct {
		first, second string
		attempts      map[string]probe.Extent
	}{
		"a counter that is reset": {`0 > 1`, `0 > 1`, map[string]probe.Extent{`0 > 1`: probe.Once,
			`0 > 0`: probe.Missing, `0 > 2`: probe.Excess, `5 > 6`: probe.Once, `5 > 5`: probe.OtherStart}},
		"a balance that runs down": {`9.9 > 9.8`, `9.8 > 9.7`,
			map[string]probe.Extent{`0.3 > 0.2`: probe.Once, `5 > 4.8`: probe.Excess}},
		"a flag that stays set": {`false > true`, `true > true`, map[string]probe.Extent{`true > true`: probe.OtherStart}},
		"new ids and times": {`[] > [{"id": "a", "at": 1700000000001, "n": 1}]`,
			`[] > [{"id": "b", "at": 1700000000002, "n": 1}]`, map[string]probe.Extent{
				`[] > [{"id": "c", "at": 1700000000009, "n": 1}]`: probe.Once, `[] > [{"id": "c", "n": 2}]`: probe.Excess}},
		"a list that grows": {`[] > ["x"]`, `["x"] > ["x", "x"]`,
			map[string]probe.Extent{`["x", "x"] > ["x", "x", "x"]`: probe.Once, `["x"] > ["x", "x", "x"]`: probe.Excess}},
		"an object keyed by ids": {`{} > {"a": 1}`, `{} > {"b": 1}`,
			map[string]probe.Extent{`{} > {"c": 1}`: probe.Once, `{} > {"c": 1, "d": 1}`: probe.Excess}},
		"a new order": {`[1, 2] > [2, 1]`, `[1, 2] > [2, 1]`,
			map[string]probe.Extent{`[1, 2] > [2, 1]`: probe.Once, `[1, 2] > [1, 2]`: probe.Missing}},
		"a name of the run": {`"" > "a"`, `"a" > "b"`,
			map[string]probe.Extent{`"b" > "c"`: probe.Once, `"b" > "b"`: probe.Missing}},
		"nothing": {`1 > 1`, `1 > 1`, map[string]probe.Extent{`1 > 2`: probe.Invisible}},
	} {
		effect := probe.Learn(transition(c.first), transition(c.second))
		for attempt, want := range c.attempts {
			if got := effect.In(transition(attempt)); got.Extent != want {
				t.Errorf("%s, %s: got %+v, want %d", name, attempt, got, want)
			}
		}
	}
}
