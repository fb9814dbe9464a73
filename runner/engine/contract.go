package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"crosscheck/runner/engine/drafted"
	"crosscheck/runner/engine/wake"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// Contract holds a session's calls, and its run as a whole, to what the scenario expects.
type Contract struct {
	scenario  *scenarios.Scenario
	mode      mode
	attended  bool
	masker    *mask.Masker
	history   *history
	log       *runLog
	tab       *Tab
	turn      *turn
	login     *Login
	tools     *Tools
	variables *Variables
	state     *State
	reporter  *reporter
	retries   *retries
}

// checksOf returns the checks to make after a call, and those that its failure leaves out.
func (ct *Contract) checksOf(call judge.Call, step scenarios.Step) (made, skipped []check.Check) {
	switch {
	case ct.mode == sealedMode:
		return nil, nil
	case call.Status == witness.StatusAwaitingSubmit && ct.attended:
		return nil, nil // they are for the submitted form
	case call.Unwanted():
		return nil, step.Expect
	case call.Status == witness.StatusOK && call.Declined == judge.NotDeclined:
		return ct.variables.resolve(step.Expect, policyOf(ct.scenario, call.Tool).Expect,
			ct.retries.onceChecks(call.ToolCall)), nil
	default:
		return ct.variables.resolve(step.Expect), nil
	}
}

// judge returns the findings of a call that has its result.
func (ct *Contract) judge(call judge.Call) []witness.Finding {
	if ct.mode == sealedMode {
		return nil // with its requests stopped, no tool can keep its word
	}
	_, earlier := ct.history.soFar()
	findings := ct.login.blame(call, call.Judge(earlier))
	if len(findings) == 0 {
		findings = ct.idleFindings(call)
	}
	if policies := ct.scenario.Policies; !ct.mode.isFork() && policies.Watches() {
		findings = append(findings, policies.Last(ct.history.run().Calls, call)...)
	}
	return findings
}

// idleFindings holds a live call, which has no step, to the contract's final checks.
func (ct *Contract) idleFindings(call judge.Call) []witness.Finding {
	if role := call.Actor.Role(); role != witness.Agent && role != witness.Operator || ct.mode != liveMode || call.After == nil {
		return nil
	}
	start, _ := ct.history.soFar()
	return judge.Idle(call, ct.variables.resolve(ct.scenario.Expect), start)
}

// CheckNow holds a live session to the contract's final checks, without ending it.
func (ct *Contract) CheckNow(ctx context.Context, actor witness.Actor) (record.Checked, error) {
	if err := ct.tab.usable(); err != nil {
		return record.Checked{}, err
	}
	if err := ct.turn.take(ctx); err != nil {
		return record.Checked{}, err
	}
	defer ct.turn.yield()
	checked := ct.finalChecks(ctx, record.PhaseNow)
	_, err := ct.log.Record(actor, checked)
	return checked, err
}

// Glance makes the contract's final checks on one reading. It waits for nothing and blames nobody.
func (ct *Contract) Glance(ctx context.Context) (witness.Observation, []witness.CheckResult, error) {
	state, err := ct.state.Observe(ctx)
	run := ct.history.run()
	evidence := check.Evidence{Before: run.Start, After: state, Earlier: run.Readings()}
	var results []witness.CheckResult
	for _, c := range ct.variables.resolve(ct.scenario.Expect) {
		drafted.Screen(ct.masker, &c, evidence)
		results = append(results, c.Evaluate(evidence))
	}
	return state, results, err
}

// finalChecks makes the scenario's `expect`, and holds the run to its policies. No call is under way.
func (ct *Contract) finalChecks(ctx context.Context, phase record.Phase) record.Checked {
	run := ct.history.run()
	run.Checks = ct.variables.resolve(ct.scenario.Expect)
	// Blame makes the final checks on every call's readings too.
	for i := range run.Checks {
		for _, call := range run.Calls {
			drafted.Screen(ct.masker, &run.Checks[i], check.Evidence{Before: call.Before, After: call.After})
		}
	}
	if ct.mode == liveMode {
		// Late writes have had the time since the last call to arrive.
		for i := range run.Checks {
			run.Checks[i].Within = max(0, run.Checks[i].Within-ct.history.idleFor())
		}
	}
	if len(run.Checks) > 0 || phase == record.PhaseNow {
		var state witness.Observation
		state, run.Results = ct.state.verify(ctx, run.Checks, check.Evidence{Before: run.Start}, nil)
		ct.state.see(state)
	}
	checked := record.Checked{Phase: phase, Checks: run.Results, Findings: run.Findings()}
	results, findings := ct.judgePolicies(ctx, run)
	checked.Checks, checked.Findings = append(checked.Checks, results...), append(checked.Findings, findings...)
	if phase == record.PhaseEnd {
		checked.Findings = append(checked.Findings, ct.unusedRules()...)
		if ct.mode == stepsMode {
			checked.Findings = append(checked.Findings, judge.LegacyTools(ct.tools.past())...)
		}
	}
	checked.Findings = ct.reporter.complete(checked.Findings)
	if ct.mode == liveMode && phase == record.PhaseEnd {
		for _, step := range ct.scenario.Steps[ct.history.stepsFollowed():] {
			checked.Checks = append(checked.Checks, notRun(step.Expect, "nobody made the step that calls "+step.Call)...)
		}
	}
	return checked
}

// judgePolicies reads the state once late writes have had their time, and holds the run to its policies.
func (ct *Contract) judgePolicies(ctx context.Context, run judge.Run) ([]witness.CheckResult, []witness.Finding) {
	policies := ct.scenario.Policies
	if policies.Calls != nil {
		calls := *policies.Calls
		calls.Expected = calls.Resolve(ct.variables.Lookup())
		policies.Calls = &calls
	}
	if !ct.awaitLateEffects(ctx) {
		return policies.NotRun(run.Earlier, check.CutShort),
			judge.Unblamed([]witness.CheckResult{{Path: "policies", Outcome: witness.NotRun, Detail: check.CutShort}})
	}
	var final witness.Observation
	if policies.WatchesState() {
		final = ct.tab.observers.Read(ctx)
		ct.state.see(final)
	}
	return policies.AtEnd(run, final, ct.tools.settleSurface(ctx))
}

// awaitLateEffects gives the last call the time to break a policy, and reports whether it had all of it.
func (ct *Contract) awaitLateEffects(ctx context.Context) bool {
	return !ct.scenario.Policies.Watches() || wake.Sleep(ctx, max(time.Nanosecond, check.DefaultWithin-ct.history.idleFor()))
}

// unusedRules warns of the rules under the file's own `tools`. A tool that a policy forbids may well be missing.
func (ct *Contract) unusedRules() []witness.Finding {
	if ct.mode.isFork() {
		return nil
	}
	var names []string
	for _, tool := range ct.tools.past() {
		names = append(names, tool.Name, witness.BaseName(tool.Name))
	}
	slices.Sort(names)
	return judge.UnusedRules(ct.scenario.Document.Get("tools").Keys(), names)
}

func (ct *Contract) skippedChecks(stepsLeft []scenarios.Step) record.Checked {
	checked := record.Checked{Phase: record.PhaseEnd}
	for _, step := range stepsLeft {
		checked.Checks = append(checked.Checks,
			notRun(step.Expect, "the run stopped before "+cmp.Or(step.Call, string(step.Act)))...)
	}
	checked.Checks = append(checked.Checks, notRun(ct.scenario.Expect, "the run stopped early")...)
	_, findings := ct.history.soFar()
	checked.Checks = append(checked.Checks, ct.scenario.Policies.NotRun(findings, "the run stopped early")...)
	return checked
}

func (ct *Contract) aborted(reason error) record.Checked {
	class := witness.HarnessError
	if errors.Is(reason, errNoCommands) {
		class = witness.ObservationUnavailable
	}
	checked := ct.skippedChecks(ct.history.stepsUnchecked(ct.scenario.Steps))
	checked.Findings = append(checked.Findings,
		witness.Finding{Class: class, Severity: witness.Critical, Message: reason.Error(), Hint: problem.Hint(reason),
			Location: witness.LocationOf(reason)})
	return checked
}

func notRun(checks []check.Check, why string) []witness.CheckResult {
	var results []witness.CheckResult
	for _, c := range checks {
		results = append(results, c.NotRun(why))
	}
	return results
}
