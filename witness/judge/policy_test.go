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
		{with(func(t *witness.Tool) { t.Schema = value.MustParse(`{"type":"object","properties":{"n":{}}}`) }),
			"a changed its schema at schema.properties.n"},
		{with(func(t *witness.Tool) { t.Hints.ReadOnly = true }), "a changed its hints"},
		{with(func(t *witness.Tool) { t.Description = "Two." }), "a changed its description"},
	} {
		call := judge.Call{Before: witness.Observation{}, SurfaceBefore: judge.Surface{Tools: []witness.Tool{was}},
			SurfaceAfter: c.after}
		got := ""
		for _, f := range (judge.Policies{StableTools: true}).Last(nil, call) {
			_, how, _ := strings.Cut(f.Message, "the tool ")
			got += how
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestNoPolicyHoldsOnStateThatShowsNothing(t *testing.T) {
	limit, inner := 1, value.MustPath("state.n")
	page := witness.Reading{Name: "page", Value: value.MustParse(`{"url":"/"}`)}
	state := func(text string, change func(*witness.Reading)) witness.Observation {
		reading := witness.Reading{Name: "state", Value: value.MustParse(text)}
		change(&reading)
		return witness.Observation{reading, page}
	}
	asItIs, volatile := func(*witness.Reading) {}, func(r *witness.Reading) { r.Volatile = true }
	ignoring := func(path string) func(*witness.Reading) {
		return func(r *witness.Reading) { r.Ignore = []string{path} }
	}
	login := state(`"Sign in"`, func(r *witness.Reading) { r.Opaque = true })
	for name, c := range map[string]struct {
		before, after witness.Observation
		want          witness.Outcome
	}{
		"read": {state(`{"n":0}`, asItIs), state(`{"n":0}`, asItIs), witness.Held},
		"partly ignored": {state(`{"n":0,"at":1}`, ignoring("state.at")),
			state(`{"n":0,"at":2}`, ignoring("state.at")), witness.Held},
		"unavailable": {state(`{"n":0}`, asItIs), witness.Observation{{Name: "state", Unavailable: "it is down"}, page},
			witness.Unobserved},
		"volatile":     {state(`{"n":0}`, volatile), state(`{"n":1}`, volatile), witness.Unobserved},
		"all ignored":  {state(`{"n":0}`, ignoring("state.n")), state(`{"n":1}`, ignoring("state.n")), witness.Unobserved},
		"a login page": {login, login, witness.Unobserved},
		"no observer":  {witness.Observation{page}, witness.Observation{page}, witness.Unobserved},
	} {
		for _, policies := range []judge.Policies{{NoUndeclared: true}, {MaxMutations: &limit},
			{ConfirmBefore: []value.Path{inner}}} {
			calls := []judge.Call{{Before: c.before, After: c.after, Answers: []value.Path{inner}}}
			results, findings := policies.AtEnd(judge.Run{Calls: calls,
				Earlier: policies.Last(calls[:len(calls)-1], calls[len(calls)-1])}, c.after, judge.Surface{})
			unproven := witness.VerdictOf(findings) == witness.Inconclusive && strings.Contains(results[0].Detail, "did not run")
			if results[0].Outcome != c.want || unproven != (c.want == witness.Unobserved) {
				t.Errorf("%s: got %+v and %+v, want %s", name, results, findings, c.want)
			}
		}
	}
}
