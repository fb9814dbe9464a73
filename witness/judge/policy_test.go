package judge_test

import (
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
)

func TestStableTools(t *testing.T) {
	was := witness.Tool{Name: "a", Description: "One.", Schema: value.MustParse(`{"type":"object","properties":{}}`)}
	with := func(change func(*witness.Tool)) judge.Surface {
		now := was
		change(&now)
		return judge.Surface{Tools: []witness.Tool{now}}
	}
	for _, c := range []struct {
		after judge.Surface
		want  string
	}{
		{with(func(t *witness.Tool) { t.Schema = value.MustParse(`{"properties":{},"type":"object"}`) }), ""},
		{judge.Surface{Document: 1}, ""},
		{judge.Surface{}, "a was removed"},
		{judge.Surface{Tools: []witness.Tool{was, {Name: "b"}}}, "b was added"},
		{with(func(t *witness.Tool) { t.Schema = value.MustParse(`{"type":"object","properties":{"n":{}}}`) }), "a changed its schema at schema.properties.n"},
		{with(func(t *witness.Tool) { t.Hints.ReadOnly = true }), "a changed its hints"},
		{with(func(t *witness.Tool) { t.Description = "Two." }), "a changed its description"},
	} {
		call := judge.Call{Before: witness.Observation{}, SurfaceBefore: judge.Surface{Tools: []witness.Tool{was}}, SurfaceAfter: c.after}
		got := ""
		for _, f := range (judge.Policies{StableTools: true}).Last([]judge.Call{call}) {
			_, how, _ := strings.Cut(f.Message, "the tool ")
			got += how
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
