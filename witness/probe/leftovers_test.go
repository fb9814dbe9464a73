package probe_test

import (
	"strings"
	"testing"

	"crosscheck/witness/probe"
)

// inRun reads "START | BEFORE > AFTER", for a site on which the first run began with first.
func inRun(first, text string) probe.Transition {
	start, step, _ := strings.Cut(text, "|")
	t, starts := transition(step), transition(first+">"+start)
	t.Start = probe.Start{First: starts.Before, This: starts.After}
	return t
}

func TestLeftoversAccuseNobody(t *testing.T) {
	rows := strings.NewReplacer("A", `{"id": 1, "title": "a"}`, "B", `{"id": 2, "title": "b"}`, "L", `{"id": 3, "title": "l"}`,
		"C", `{"id": 4, "title": "c"}`, "D", `{"id": 5, "title": "c"}`)
	for name, c := range map[string]struct {
		start, first, second string
		attempts             map[string]probe.Extent
	}{
		"a removal": {`[]`, `[A] > []`, `[] | [B] > []`, map[string]probe.Extent{
			`[L] | [L, C] > [L]`: probe.Once, `[L] | [C, L] > [L]`: probe.Once, `[L] | [L, C] > [L, C]`: probe.Missing}},
		"an addition that is taken back later": {`[]`, `[] > [A]`, `[] | [] > [B]`, map[string]probe.Extent{
			`[L] | [L] > [L, C]`: probe.Once, `[L] | [L] > [L, C, D]`: probe.Excess, `[] | [] > []`: probe.Missing,
			`[L] | [L] > [L]`: probe.OtherStart}},
		"an addition that stays": {`[]`, `[] > [A]`, `[A] | [A] > [A, B]`, map[string]probe.Extent{
			`[A, B] | [A, B] > [A, B]`: probe.Missing, `[A, B] | [A, B] > [A, B, C, D]`: probe.Excess}},
		"clearing all": {`[]`, `[A] > []`, `[] | [B] > []`, map[string]probe.Extent{`[L] | [L, C] > []`: probe.OtherStart}},
		"a count beside the rows": {`{"n": 0, "rows": []}`, `{"n": 1, "rows": [A]} > {"n": 0, "rows": []}`,
			`{"n": 0, "rows": []} | {"n": 1, "rows": [B]} > {"n": 0, "rows": []}`, map[string]probe.Extent{
				`{"n": 1, "rows": [L]} | {"n": 2, "rows": [L, C]} > {"n": 1, "rows": [L]}`: probe.Once}},
		"the latest entry": {`null`, `"a" > null`, `null | "b" > null`, map[string]probe.Extent{
			`"l" | "c" > "l"`: probe.OtherStart, `"l" | "c" > "c"`: probe.Missing}},
		"rows in a row": {`[{"id": 9, "rows": []}]`, `[{"id": 9, "rows": [A]}] > [{"id": 9, "rows": []}]`,
			`[{"id": 9, "rows": []}] | [{"id": 9, "rows": [B]}] > [{"id": 9, "rows": []}]`, map[string]probe.Extent{
				`[{"id": 9, "rows": [L]}] | [{"id": 9, "rows": [L, C]}] > [{"id": 9, "rows": [L]}]`: probe.Once}},
		"rows keyed by id": {`{}`, `{"a": A} > {}`, `{} | {"b": B} > {}`,
			map[string]probe.Extent{`{"l": L} | {"l": L, "c": C} > {"l": L}`: probe.Once}},
		"a row that a reset makes anew": {`[A]`, `[A] > []`, `[B] | [B] > []`,
			map[string]probe.Extent{`[C] | [C] > [C]`: probe.Missing}},
	} {
		start := rows.Replace(c.start)
		effect := probe.Learn(transition(rows.Replace(c.first)), inRun(start, rows.Replace(c.second)))
		for attempt, want := range c.attempts {
			if got := effect.In(inRun(start, rows.Replace(attempt))); got.Extent != want {
				t.Errorf("%s, %s: got %+v, want %d", name, attempt, got, want)
			}
		}
	}
}
