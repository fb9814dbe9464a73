package engine

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// finish observes a call that has its answer, judges and records it, and gives up the turn.
func (s *Session) finish(c *Call, answer browser.Answer) {
	defer s.yieldTurn()
	defer s.active.Store(nil)
	call := &c.known
	c.setResult(s.interpret(c.tool.Tool, answer))
	s.settle(c)
	if s.scriptsStopped.Load() > c.scriptsStopped && call.Status != witness.StatusOK {
		call.Status, call.Message = witness.StatusUnknown, s.stoppedScript()
	}
	c.learnDecisions()
	step, repeatsStep := s.stepOf(c)
	call.Foreseen = slices.ContainsFunc(s.resolve(step.Expect), func(made check.Check) bool { return made.Foresees(call.Said()) })
	call.AfterWrite = time.Since(s.history.lastWriteAt()) < check.DefaultWithin+answer.Latency
	s.awaitSaves(s.life, step, *call)
	s.observeAfter(c, step)
	if s.awaitWrites(c) {
		s.settle(c)
		s.observeAfter(c, step)
	}
	s.save(step, *call)
	s.history.follow(repeatsStep, !call.ReadOnly || call.WroteDespiteHint())
	if call.ReadOnly && (call.WroteDespiteHint() || looksLikeWrite(call.Effects)) {
		s.distrust(c.tool.Name)
	}
	s.remember(c)
	s.reviewEarlierCalls(c)
	s.conclude(c)
	s.follow(c)
}

// settle waits for the call's requests.
func (s *Session) settle(c *Call) {
	if c.invocation == nil {
		return
	}
	c.invocation.Settle(s.life)
	// A dialog that the call opened after its reply blocks the page, and may hold its write back.
	for s.awaitWrites(c) || c.awaitDialogs() {
		c.invocation.Settle(s.life)
	}
}

// checksOf returns the checks to make after a call, and those that its failure leaves out.
func (s *Session) checksOf(call judge.Call, step scenarios.Step) (made, skipped []check.Check) {
	switch {
	case s.mode == sealedMode:
		return nil, nil
	case call.Status == witness.StatusAwaitingSubmit && s.attended:
		return nil, nil // they are for the submitted form
	case call.Unwanted():
		return nil, step.Expect
	case call.Status == witness.StatusOK && call.Declined == judge.NotDeclined:
		return s.resolve(step.Expect, s.policyOf(call.Tool).Expect, s.onceChecks(call.ToolCall)), nil
	default:
		return s.resolve(step.Expect), nil
	}
}

// observeAfter reads what the call has done, and makes its checks.
func (s *Session) observeAfter(c *Call, step scenarios.Step) {
	call := &c.known
	made, skipped := s.checksOf(*call, step)
	why := call.Tool + " failed"
	if c.failedAct != nil {
		made, skipped, why = nil, step.Expect, "an act during "+call.Tool+" failed"
	}
	call.Expect, call.FinalChecks = made, s.resolve(s.Scenario.Expect)
	call.After, call.Checks = s.verify(s.life, made, check.Evidence{Before: call.Before, Reply: call.Said()}, s.waitsFor(c))
	call.Expect, call.Checks = slices.Concat(made, skipped), append(call.Checks, notRun(skipped, why)...)
	c.seen = slices.Concat(c.seen, s.stateNews(call.After), s.pageNews(s.life))
	call.Changes, call.SurfaceAfter = call.Before.Changes(call.After), s.settleSurface(s.life)
}

// conclude judges a call, records its result and hands it to whoever waits.
func (s *Session) conclude(c *Call) {
	c.learnDecisions()
	call := &c.known
	if at := c.intent.Step.Location; at.File != "" {
		s.stepAt.Store(c.ID, at)
	}
	call.Findings, call.Stops = s.weighed(s.judge(*call)), call.Unwanted()
	s.history.addCall(*call)
	c.tellDenial()
	s.shootIfFailed(call.Findings)
	s.expectChange()
	err := s.recordResult(c)
	if err != nil {
		err = fmt.Errorf("the result of %s could not be recorded: %w", call.Tool, err)
	}
	c.publish(cmp.Or(err, c.failedAct))
}

// recordResult commits a call's result, together with what was seen after it.
func (s *Session) recordResult(c *Call) error {
	seen := c.seen
	c.seen = nil
	if len(seen) > 0 && s.engine.recordTogether(s.Scope, seen, c.known.Actor, c.known.CallEnded) == nil {
		s.stateChanged.Fire()
		return nil
	}
	// Apart, the result may fit where both did not, and is kept if it does not.
	s.tellAll(seen)
	_, err := s.Record(c.known.Actor, c.known.CallEnded)
	return err
}

func (s *Session) judge(call judge.Call) []witness.Finding {
	if s.mode == sealedMode {
		return nil // with its requests stopped, no tool can keep its word
	}
	_, earlier := s.history.soFar()
	findings := s.blameLogin(call, call.Judge(earlier))
	if len(findings) == 0 {
		findings = s.idleFindings(call)
	}
	if policies := s.Scenario.Policies; !s.mode.isFork() && policies.Watches() {
		findings = append(findings, policies.Last(s.history.run().Calls, call)...)
	}
	return findings
}

// weighed makes warnings critical where the run is strict.
func (s *Session) weighed(findings []witness.Finding) []witness.Finding {
	for i, f := range findings {
		findings[i].Location = s.locate(f)
		if s.engine.options.Strict && f.Severity == witness.Warning {
			findings[i].Severity = witness.Critical
		}
	}
	return findings
}

// stepOf returns the step whose checks apply to a call, and whether a live call has thereby repeated it.
func (s *Session) stepOf(c *Call) (scenarios.Step, bool) {
	if c.intent.Step.Call != "" {
		return c.intent.Step, false
	}
	if step, repeats := s.history.nextStep(s.Scenario.Steps, c.intent.Tool); repeats && c.known.Status == witness.StatusOK {
		if arguments, err := vars.Value(step.Args, s.StepLookup()); err == nil && value.Equal(arguments, c.intent.Arguments) {
			return step, true
		}
	}
	return scenarios.Step{}, false
}

// looksLikeWrite leaves POST out, since searches and GraphQL queries use it.
func looksLikeWrite(effects witness.Effects) bool {
	return slices.ContainsFunc(effects.Requests, func(r witness.Request) bool {
		return r.Writes() && r.Method != http.MethodPost && !r.ThirdParty && !r.Blocked
	})
}

// idleFindings holds a live call, which has no step, to the contract's final checks.
func (s *Session) idleFindings(call judge.Call) []witness.Finding {
	if role := call.Actor.Role(); role != witness.Agent && role != witness.Operator || s.mode != liveMode || call.After == nil {
		return nil
	}
	start, _ := s.history.soFar()
	return judge.Idle(call, s.resolve(s.Scenario.Expect), start)
}
