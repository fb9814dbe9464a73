package engine

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/escape"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

const cancelTimeout = time.Second

func (s *Session) timeout() time.Duration {
	return cmp.Or(s.Scenario.Timeout, scenarios.DefaultTimeout)
}

// awaitAnswer waits for the tool. A call that gets no answer is cancelled in the page, and never sent again.
func (s *Session) awaitAnswer(f *flight) browser.Answer {
	if f.lost != nil {
		return browser.Answer{Ending: browser.NoAnswer, Message: f.lost.Error()}
	}
	for patience := s.timeout(); patience > 0 && f.ctx.Err() == nil; patience = f.timeLeftAfterDialog(s.timeout()) {
		waiting, cancel := context.WithTimeout(f.ctx, patience)
		answer, err := f.invocation.Wait(waiting)
		cancel()
		if err == nil {
			return answer
		}
	}
	why := fmt.Sprintf("none came within %s", s.timeout())
	if f.ctx.Err() != nil {
		why = "it was cancelled"
	}
	cancelling, cancel := context.WithTimeout(context.Background(), cancelTimeout)
	defer cancel()
	_ = f.invocation.Cancel(cancelling) // the outcome is unknown either way
	return browser.Answer{Ending: browser.NoAnswer, Message: why}
}

func (t *Ticket) timeLeftAfterDialog(timeout time.Duration) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.dialogsOpen > 0 {
		return timeout
	}
	return time.Until(t.dialogClosed.Add(timeout))
}

// interpret reads a tool's answer as a status.
func (s *Session) interpret(tool string, answer browser.Answer) judge.Call {
	call := judge.Call{Status: witness.StatusOK, Reply: reply.Of(answer.Reply), Message: answer.Message}
	switch answer.Ending {
	case browser.Threw:
		call.Status = witness.StatusError
	case browser.Refused:
		call.Status, call.Code = witness.StatusRejected, witness.CodeInvalidArguments
		call.Message = "the browser refused the arguments of " + tool + ": " + answer.Message
	case browser.NoAnswer:
		call.Status = witness.StatusUnknown
	case browser.AwaitingSubmit:
		call.Status, call.Message = witness.StatusAwaitingSubmit, "the form is filled in and waits for a person to submit it"
	case browser.Navigated:
		// The reply is the next page's JSON-LD, which says nothing of success.
	case browser.Replied:
		if reason, failed := call.Reply.Failure(); failed {
			call.Status, call.Message = witness.StatusError, reason
		} else if saysRefused(s.resolve(s.policyOf(tool).FailsWhen), call.Reply) {
			call.Status, call.Message = witness.StatusError, escape.Clip(answer.Reply.Plain(), 300)
		}
	}
	return call
}

func saysRefused(failsWhen []check.Check, said reply.Reply) bool {
	return slices.ContainsFunc(failsWhen, func(c check.Check) bool {
		return c.Evaluate(check.Evidence{Reply: said}).Outcome == witness.Held
	})
}

// land settles a call, observes, judges and records it, and gives up the turn.
func (s *Session) land(f *flight, answer browser.Answer) {
	defer s.yieldTurn()
	defer s.active.Store(nil)
	call := s.interpret(f.tool.Name, answer)
	if f.invocation != nil {
		f.invocation.Settle(s.life)
		// A dialog that the call opened after its reply blocks the page, and may hold its write back.
		for f.awaitDialogs() {
			f.invocation.Settle(s.life)
		}
	}
	var cookies sync.WaitGroup
	cookies.Go(func() { s.observers.LearnCookies(context.WithoutCancel(s.life)) })

	f.mu.Lock()
	call.Declined = f.declined
	f.mu.Unlock()
	policy := s.policyOf(f.tool.Name)
	call.Before, call.ReadOnly, call.Answers = f.before, f.tool.Hints.ReadOnly, policy.Changes
	step, repeatsStep := s.stepOf(f.Ticket, call.Status)
	call.ID, call.Actor, call.Want = f.ID, f.Call.Actor, f.wants(call.Code)
	call.Foreseen = slices.ContainsFunc(s.resolve(step.Expect), func(c check.Check) bool { return c.Foresees(call.Reply) })
	call.AfterWrite = time.Since(s.history.lastWriteAt()) < check.DefaultWithin+answer.Latency
	s.awaitSaves(s.life, step, call)
	var skipped []check.Check
	switch {
	case s.sealed():
	case call.Stops():
		skipped = step.Expect
	case call.Status == witness.StatusOK && call.Declined == judge.NotDeclined:
		call.Checks = s.resolve(step.Expect, policy.Expect, s.onceChecks(f.Call.ToolCall))
	default:
		call.Checks = s.resolve(step.Expect)
	}
	call.After, call.Results = s.verify(s.life, call.Checks, f.before, call.Reply)
	call.Checks, call.Results = append(slices.Clip(call.Checks), skipped...), append(call.Results, notRun(skipped, f.tool.Name+" failed")...)
	next, began := rereads{}, time.Now()
	for len(s.idleFindings(call)) > 0 && time.Since(began) < check.DefaultWithin && next.wait(s.life) {
		call.After = s.observers.Read(context.WithoutCancel(s.life))
	}
	if f.invocation != nil {
		call.Effects = f.invocation.Effects()
	}
	cookies.Wait()

	s.see(call.After)
	s.save(step, call)
	call.SurfaceBefore, call.SurfaceAfter = f.surface, s.settleSurface(s.life)
	s.history.follow(repeatsStep, !call.ReadOnly || call.WroteDespiteHint())
	if call.ReadOnly && (call.WroteDespiteHint() || looksLikeWrite(call.Effects)) {
		s.distrust(f.tool.Name)
	}
	s.remember(f, call)
	s.history.linger(f.invocation)
	s.conclude(f.Ticket, call, record.CallEnded{Reply: answer.Reply, Changes: f.before.Changes(call.After),
		Route: f.tool.Route, Effects: call.Effects, LatencyMS: float64(answer.Latency.Microseconds()) / 1000})
}

// stepOf returns the step whose checks apply to a call, and whether a live call has thereby repeated it.
func (s *Session) stepOf(t *Ticket, status witness.Status) (scenarios.Step, bool) {
	if t.Call.Step.Call != "" {
		return t.Call.Step, false
	}
	if step, repeats := s.history.nextStep(s.Scenario.Steps, t.Call.Tool); repeats && status == witness.StatusOK {
		if arguments, err := vars.Value(step.Args, s.StepLookup()); err == nil && value.Equal(arguments, t.Call.Arguments) {
			return step, true
		}
	}
	return scenarios.Step{}, false
}

// looksLikeWrite leaves POST out, since searches and GraphQL queries use it.
func looksLikeWrite(effects witness.Effects) bool {
	return slices.ContainsFunc(effects.Storage, func(c value.Change) bool { return strings.HasPrefix(c.Path, "localStorage") }) ||
		slices.ContainsFunc(effects.Requests, func(r witness.Request) bool { return r.Writes() && r.Method != http.MethodPost && !r.ThirdParty })
}

func (s *Session) distrust(tool string) {
	s.policy.Distrust(tool)
	s.writes.Add(1)
	s.listTools()
}

// idleFindings holds a live call, which has no step, to the contract's final checks.
func (s *Session) idleFindings(call judge.Call) []witness.Finding {
	if role := call.Actor.Role(); role != witness.Agent && role != witness.Operator || !s.live || call.After == nil || s.fork != nil {
		return nil
	}
	start, _ := s.history.soFar()
	return judge.Idle(call, s.resolve(s.Scenario.Expect), start)
}

// reviewLastCall looks again at the last call, since its timers may have written after its result. now may be nil.
func (s *Session) reviewLastCall(now witness.Observation) {
	sent, call := s.history.linger(nil)
	if sent == nil {
		return
	}
	if call.Status != witness.StatusAwaitingSubmit {
		defer sent.Release()
	}
	later := call
	later.Effects, later.Before, later.After = sent.Effects(), call.After, now
	if late := later.RequestFindings(); len(late) > 0 && len(call.RequestFindings()) == 0 {
		s.Find(late...)
	}
	// Long after a call, a change is put down to it only if it has sent or stored something.
	if later.WroteDespiteHint() && (later.LeftTraces() || s.history.idleFor() < check.DefaultWithin) || call.ReadOnly && looksLikeWrite(later.Effects) && !looksLikeWrite(call.Effects) {
		s.distrust(call.Tool)
	}
}
