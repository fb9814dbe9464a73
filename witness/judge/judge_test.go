package judge_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

var isOne = check.Check{Path: value.MustPath("n"), Operator: check.Equals, Operand: value.Int(1), Severity: witness.Critical}

// counter is a reading of n. A negative one is unavailable.
func counter(n int) witness.Observation {
	if n < 0 {
		return witness.Observation{{Name: "n", Unavailable: "it is down"}}
	}
	return witness.Observation{{Name: "n", Value: value.Int(n)}}
}

func TestOnlyAContradictedOKIsAFalseSuccess(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(-1, 2).Draw(t, "n")
		call := judge.Call{Actor: witness.Step, Before: counter(0), After: counter(n), Expect: []check.Check{isOne},
			CallEnded: record.CallEnded{Status: rapid.SampledFrom([]witness.Status{witness.StatusOK,
				witness.StatusError, witness.StatusUnknown, witness.StatusAwaitingSubmit}).Draw(t, "status")},
			Declined: rapid.SampledFrom([]judge.Declined{judge.NotDeclined, judge.DeclinedByDecision,
				judge.DeclinedUnasked}).Draw(t, "declined")}
		call.Checks = []witness.CheckResult{isOne.Evaluate(check.Evidence{After: call.After})}
		findings := call.Judge(nil)
		accused := slices.ContainsFunc(findings, func(f witness.Finding) bool { return f.Class == witness.FalseSuccess })
		if lied := call.Status == witness.StatusOK && call.Declined == judge.NotDeclined && (n == 0 || n == 2); accused != lied {
			t.Fatalf("the findings are %+v", findings)
		}
		if n != 1 && witness.VerdictOf(findings) == witness.Passed {
			t.Fatal("it passed, though the check was not seen to hold")
		}
	})
}

func TestIdleWarnsOfALiveCallThatMovedNothing(t *testing.T) {
	for after, want := range map[int]int{-1: 0, 0: 1, 1: 0, 2: 0} {
		call := judge.Call{CallEnded: record.CallEnded{Status: witness.StatusOK, Reply: value.MustParse(`{"n": 1}`)},
			Before: counter(0), After: counter(after), Answers: []value.Path{isOne.Path}}
		findings := judge.Idle(call, []check.Check{isOne}, counter(0))
		if len(findings) != want || want == 1 && (findings[0].Severity != witness.Warning || findings[0].Said.String() != "1") {
			t.Errorf("with n at %d the findings are %+v", after, findings)
		}
	}
}

func TestARetriedOrCanceledWriteIsNoFailure(t *testing.T) {
	failed := witness.Request{Method: "POST", URL: "/a", Status: 503}
	for _, c := range []struct {
		requests []witness.Request
		want     int
	}{
		{[]witness.Request{failed, {Method: "POST", URL: "/a", Status: 200}}, 0},
		{[]witness.Request{failed, {Method: "POST", URL: "/b", Status: 200}}, 1},
		{[]witness.Request{failed, failed}, 1},
		{[]witness.Request{{Method: "POST", Failure: "aborted", Canceled: true}}, 0},
	} {
		call := judge.Call{CallEnded: record.CallEnded{Status: witness.StatusOK, Effects: witness.Effects{Requests: c.requests}}}
		if got := call.EffectFindings(); len(got) != c.want {
			t.Errorf("%v gives %+v", c.requests, got)
		}
	}
}

func TestOnlyACheckThatPinsAValueClearsItsCall(t *testing.T) {
	for operator, want := range map[check.Operator]witness.Class{check.ChangedBy: witness.AssertionMismatch,
		check.Changed: witness.FalseSuccess} {
		own := check.Check{Path: isOne.Path, Operator: operator, Operand: value.Int(2), Severity: witness.Critical}
		seen := check.Evidence{Before: counter(0), After: counter(2)}
		call := judge.Call{CallEnded: record.CallEnded{Status: witness.StatusOK,
			Checks: []witness.CheckResult{own.Evaluate(seen)}},
			Before: seen.Before, After: seen.After, Expect: []check.Check{own}}
		run := judge.Run{Start: seen.Before, Calls: []judge.Call{call}, Checks: []check.Check{isOne},
			Results: []witness.CheckResult{isOne.Evaluate(seen)}}
		if findings := run.Findings(); len(findings) != 1 || findings[0].Class != want {
			t.Errorf("after %s the findings are %+v", operator, findings)
		}
	}
}
