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
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// finish observes a call that has its answer, judges and records it, and gives up the turn.
func (c *Call) finish(answer browser.Answer) {
	s := c.session
	defer s.turn.yield()
	defer s.turn.active.Store(nil)
	call := &c.known
	c.setResult(s.replies.interpret(c.tool.Tool, answer))
	c.settle()
	if s.spin.stopped.Load() > c.scriptsStopped && call.Status != witness.StatusOK {
		call.Status, call.Message = witness.StatusUnknown, s.spin.message()
	}
	c.learnDecisions()
	step, repeatsStep := c.step()
	call.Foreseen = slices.ContainsFunc(s.variables.resolve(step.Expect), func(made check.Check) bool {
		return made.Foresees(call.Said())
	})
	call.AfterWrite = time.Since(s.history.lastWriteAt()) < check.DefaultWithin+answer.Latency
	s.variables.awaitSaves(s.life, step, *call)
	c.observeAfter(step)
	if c.hold.on {
		// The operator may now be asked about a write, and should see the state that the question rests on.
		s.state.record(c.seen)
		c.seen = nil
	}
	if c.hold.await() {
		c.settle()
		c.observeAfter(step)
	}
	s.variables.save(step, *call)
	s.history.trackSteps(repeatsStep, !call.ReadOnly || call.WroteDespiteHint())
	if call.ReadOnly && (call.WroteDespiteHint() || looksLikeWrite(call.Effects)) {
		s.access.distrust(c.tool.Name)
	}
	s.writes.remember(c)
	s.followUps.reviewEarlier(c)
	c.conclude()
	s.followUps.add(c)
}

// settle waits for the call's requests.
func (c *Call) settle() {
	s := c.session
	if c.invocation == nil {
		return
	}
	c.invocation.Settle(s.life)
	// A dialog that the call opened after its reply blocks the page, and may hold its write back.
	for c.hold.await() || c.awaitDialogs() {
		c.invocation.Settle(s.life)
	}
}

// observeAfter reads what the call has done, and makes its checks.
func (c *Call) observeAfter(step scenarios.Step) {
	s := c.session
	call := &c.known
	made, skipped := s.contract.checksOf(*call, step)
	why := call.Tool + " failed"
	if c.failedAct != nil {
		made, skipped, why = nil, step.Expect, "an act during "+call.Tool+" failed"
	}
	call.Expect, call.FinalChecks = made, s.variables.resolve(s.Scenario.Expect)
	call.After, call.Checks = s.state.verify(s.life, made, check.Evidence{Before: call.Before, Reply: call.Said()}, c.waitsFor())
	call.Expect, call.Checks = slices.Concat(made, skipped), append(call.Checks, notRun(skipped, why)...)
	c.seen = slices.Concat(c.seen, s.state.news(call.After), s.state.pageNews(s.life))
	call.Changes, call.SurfaceAfter = call.Before.Changes(call.After), s.tools.settleSurface(s.life)
}

// conclude judges a call, records its result and hands it to whoever waits.
func (c *Call) conclude() {
	s := c.session
	c.learnDecisions()
	call := &c.known
	if at := c.intent.Step.Location; at.File != "" {
		s.reporter.stepAt.Store(c.ID, at)
	}
	call.Findings, call.Stops = s.reporter.complete(s.contract.judge(*call)), call.Unwanted()
	s.history.addCall(*call)
	c.tellDenial()
	s.screenshots.takeIfFailed(call.Findings)
	s.followUps.expectChange()
	err := c.recordResult()
	if err != nil {
		err = fmt.Errorf("the result of %s could not be recorded: %w", call.Tool, err)
	}
	c.publish(cmp.Or(err, c.failedAct))
}

// recordResult commits a call's result, together with what was seen after it.
func (c *Call) recordResult() error {
	s := c.session
	seen := c.seen
	c.seen = nil
	if len(seen) > 0 && s.engine.journal.recordTogether(s.Scope, seen, c.known.Actor, c.known.CallEnded) == nil {
		s.state.changed.Fire()
		return nil
	}
	// Apart, the result may fit where both did not, and is kept if it does not.
	s.state.record(seen)
	_, err := s.log.Record(c.known.Actor, c.known.CallEnded)
	return err
}

// step returns the step whose checks apply to a call, and whether a live call has thereby repeated it.
func (c *Call) step() (scenarios.Step, bool) {
	s := c.session
	if c.intent.Step.Call != "" {
		return c.intent.Step, false
	}
	if step, repeats := s.history.nextStep(s.Scenario.Steps, c.intent.Tool); repeats && c.known.Status == witness.StatusOK {
		if arguments, err := vars.Value(step.Args, s.variables.StepLookup()); err == nil &&
			value.Equal(arguments, c.intent.Arguments) {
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
