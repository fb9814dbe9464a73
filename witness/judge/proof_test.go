package judge_test

import (
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
)

func backend(text string) witness.Observation {
	return witness.Observation{{Name: "s", Grade: witness.GradeBackend, Value: value.MustParse(text)}, {Name: "page"}}
}

func TestPoliciesJudgeRowsAndNeedData(t *testing.T) {
	const three, refused = `[{"id":1},{"id":2},{"id":3}]`, `{"ok":false}`
	declared := judge.Policies{NoUndeclared: true}
	confirmed := func(path string) judge.Policies {
		return judge.Policies{ConfirmBefore: []value.Path{value.MustPath(path)}}
	}
	for _, c := range []struct {
		policies      judge.Policies
		before, after string
		want          witness.Outcome
	}{
		{declared, three, `[{"id":2},{"id":3}]`, witness.Held},
		{declared, three, `[{"id":2},{"id":3},{"id":1,"n":1}]`, witness.Held},
		{declared, three, `[{"id":3}]`, witness.Breached},
		{declared, three, `[{"id":2,"n":1},{"id":3}]`, witness.Breached},
		{declared, three, refused, witness.Unobserved},
		{declared, refused, refused, witness.Unobserved},
		{confirmed("s.orders"), `{"orders":[]}`, `{"orders":[]}`, witness.Held},
		{confirmed("s.orders"), `{}`, `{"orders":[1]}`, witness.Breached},
		{confirmed("s.order"), `{"orders":[]}`, `{"orders":[1]}`, witness.Unobserved},
		{confirmed("s.orders"), `{"orders":[]}`, refused, witness.Unobserved},
	} {
		calls := []judge.Call{{Before: backend(c.before), After: backend(c.after),
			Answers: []value.Path{value.MustPath("s[?@.id == 1]")}}}
		results, _ := c.policies.AtEnd(judge.Run{Calls: calls,
			Earlier: c.policies.Last(calls[:len(calls)-1], calls[len(calls)-1])}, backend(c.after), judge.Surface{})
		if results[0].Outcome != c.want {
			t.Errorf("%s to %s gives %+v", c.before, c.after, results[0])
		}
	}
}

func TestAFindingSaysThatASelectorNeverMatched(t *testing.T) {
	missed, made := witness.Observation{{Name: "s", Miss: witness.NoMatch}}, check.Check{Path: value.MustPath("s"),
		Operator: check.Exists}
	for _, before := range []witness.Observation{missed, {{Name: "s", Value: value.Text("there")}}} {
		call := judge.Call{Before: before, After: missed, Expect: []check.Check{made}}
		call.Status, call.Checks = witness.StatusOK,
			[]witness.CheckResult{made.Evaluate(check.Evidence{Before: before, After: missed})}
		call.Effects.Page = []witness.PageChange{{Kind: witness.Changed, Role: "text", After: "private", Selector: "#total"}}
		f := call.Judge(nil)[0]
		says := strings.HasSuffix(f.Message, "its selector never matched anything; what did change: text changed at #total")
		if f.Class != witness.FalseSuccess || says != (before[0].Miss != "") {
			t.Errorf("the finding is %+v", f)
		}
	}
}
