package judge

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// Given judges the checks made before the first call. An unmet one is no breach: it leaves nothing to prove.
func Given(results []witness.CheckResult) []witness.Finding {
	findings := Unblamed(results)
	for i, f := range findings {
		if f.Class.IsBreach() {
			findings[i].Class, findings[i].Message = witness.HarnessError, "the site did not start as given: "+f.Message
			findings[i].Hint = "an earlier run may have left this; reset the site's data in `setup`, or change `given`"
		}
	}
	return findings
}

// Unblamed judges checks whose failure is blamed on no call.
func Unblamed(results []witness.CheckResult) []witness.Finding {
	var findings []witness.Finding
	for _, result := range results {
		if f, ok := findingOf(result); ok {
			findings = append(findings, f)
		}
	}
	return findings
}

// Run is a run at its end, or so far.
type Run struct {
	Start witness.Observation
	Calls []Call
	// Checks are the contract's final checks, with these Results.
	Checks  []check.Check
	Results []witness.CheckResult
	// Earlier holds the findings that the run already has.
	Earlier []witness.Finding
}

// Readings lists what the run has read: at its start, and before and after each call.
func (r Run) Readings() []witness.Observation {
	readings := []witness.Observation{r.Start}
	for _, call := range r.Calls {
		readings = append(readings, call.Before, call.After)
	}
	return readings
}

// UnusedRules warns of each rule under `tools` whose tool is not among those that appeared, as it has guarded nothing.
func UnusedRules(ruled, appeared []string) []witness.Finding {
	var findings []witness.Finding
	for _, name := range ruled {
		if slices.Contains(appeared, name) {
			continue
		}
		f := witness.Finding{Class: witness.HarnessError, Severity: witness.Warning, Tool: name,
			Message: "`tools` has a rule for " + name + ", but no such tool appeared"}
		if nearest := problem.Nearest(name, appeared); nearest != "" {
			f.Hint = "the nearest real tool is " + nearest
		}
		findings = append(findings, f)
	}
	return findings
}

// Findings judges the final checks, and the calls whose outcome stayed unknown.
func (r Run) Findings() []witness.Finding {
	var findings []witness.Finding
	for i, result := range r.Results {
		f, ok := findingOf(result)
		if !ok {
			continue
		}
		if result.Outcome == witness.Breached {
			f = r.assign(f, r.Checks[i], result)
		}
		if !repeats(r.Earlier, f) {
			findings = append(findings, f)
		}
	}
	for _, call := range r.Calls {
		if call.Status == witness.StatusUnknown && !call.asWanted() && !r.settles(call) {
			f := call.finding(witness.OutcomeUnknown, witness.Critical, "no check shows whether %s took effect", call.Tool)
			f.Hint = "give the step an `expect` on the state that it changes"
			findings = append(findings, f)
		}
	}
	return findings
}

// assign blames a failed check on the last call that is responsible for its path, if the check already failed right
// after that call.
func (r Run) assign(f witness.Finding, made check.Check, result witness.CheckResult) witness.Finding {
	if slices.ContainsFunc(r.Calls, func(c Call) bool { return c.Declined == DeclinedUnasked }) {
		return unasked(f)
	}
	for i, call := range slices.Backward(r.Calls) {
		if !call.answersFor(made.Path) || call.After == nil {
			continue
		}
		if call.blamable(made, result) && !call.vindicated(made.Path) && r.failedAfter(i, made) {
			culprit := r.firstIdle(i, made.Path)
			if !culprit.followsFrom(made, r.Earlier) {
				return culprit.blame(f, made, result)
			}
		}
		break
	}
	return f
}

// firstIdle prefers, to the call at last, an earlier one that answered for path and did not move it while the last did.
func (r Run) firstIdle(last int, path value.Path) Call {
	if !r.Calls[last].moved(path) {
		return r.Calls[last]
	}
	for _, call := range r.Calls[:last] {
		if call.Status == witness.StatusOK && call.Declined == NotDeclined && call.answersFor(path) &&
			!call.vindicated(path) && !call.moved(path) {
			return call
		}
	}
	return r.Calls[last]
}

// failedAfter looks at the reading after call i and, as its write may have landed late, the one before the next.
func (r Run) failedAfter(i int, made check.Check) bool {
	readings := []witness.Observation{r.Calls[i].After}
	if i+1 < len(r.Calls) && r.Calls[i+1].Before != nil {
		readings = append(readings, r.Calls[i+1].Before)
	}
	return !slices.ContainsFunc(readings, func(after witness.Observation) bool {
		return made.Evaluate(check.Evidence{Before: r.Start, After: after}).Outcome != witness.Breached
	})
}

func (c Call) answersFor(path value.Path) bool {
	before, after := c.Before.Document(), c.After.Document()
	meets := func(own value.Path) bool {
		return own.Overlaps(path) && !own.Reach(before, after).Apart(path.Reach(before, after))
	}
	return slices.ContainsFunc(c.Answers, meets) || slices.ContainsFunc(c.Expect, func(made check.Check) bool {
		return meets(made.Path)
	})
}

// vindicated reports whether the call's own checks pinned this very path, and held.
func (c Call) vindicated(path value.Path) bool {
	pinned := false
	for i, made := range c.Expect {
		if !made.Path.Overlaps(path) {
			continue
		}
		if c.Checks[i].Outcome != witness.Held {
			return false
		}
		exact := slices.Contains([]check.Operator{check.Equals, check.SameAs, check.Count, check.Unchanged,
			check.ChangedBy}, made.Operator)
		pinned = pinned || exact && made.Path.String() == path.String()
	}
	return pinned
}

// settles reports whether a critical check on observed state shows what came of a call that gave no answer.
func (r Run) settles(call Call) bool {
	telling := func(made check.Check, result witness.CheckResult) bool {
		observed := result.Outcome == witness.Held || result.Outcome == witness.Breached
		return observed && result.Severity == witness.Critical && made.Path.Root() != check.ReplyRoot
	}
	for i, made := range call.Expect {
		if telling(made, call.Checks[i]) {
			return true
		}
	}
	for i, made := range r.Checks {
		unmetBefore := made.Evaluate(check.Evidence{Before: r.Start, After: call.Before}).Outcome == witness.Breached
		if telling(made, r.Results[i]) && (call.answersFor(made.Path) || unmetBefore && r.cameTrueBy(call, made)) {
			return true
		}
	}
	return false
}

// cameTrueBy reports whether a check's path moved during the call, or no later call could have moved it.
func (r Run) cameTrueBy(call Call, made check.Check) bool {
	return call.moved(made.Path) || r.Calls[len(r.Calls)-1].CallID == call.CallID
}

// Idle warns of a live call that said ok, while a path that it is responsible for did not change and breaks the
// contract.
func Idle(call Call, final []check.Check, start witness.Observation) []witness.Finding {
	var findings []witness.Finding
	for _, made := range final {
		result := made.Evaluate(check.Evidence{Before: start, After: call.After})
		if result.Outcome != witness.Breached || !call.blamable(made, result) || call.vindicated(made.Path) ||
			!slices.ContainsFunc(call.Answers, made.Path.Overlaps) || slices.ContainsFunc(call.Answers, call.moved) {
			continue
		}
		f, _ := findingOf(result)
		f = call.blame(f, made, result)
		f.Severity, f.Message = witness.Warning, f.Message+"; nothing that it answers for changed"
		findings = append(findings, f)
	}
	return findings
}

// Grade is the weakest grade among the checks that a verdict rests on.
func Grade(results []witness.CheckResult) witness.Grade {
	var grades []witness.Grade
	for _, result := range results {
		if result.Severity == witness.Critical && (result.Outcome == witness.Held || result.Outcome == witness.Breached) {
			grades = append(grades, result.Grade)
		}
	}
	return witness.Weakest(grades...)
}
