package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/audit"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/problem"
	"crosscheck/witness/vars"
)

func isRequiredCall(step scenarios.Step) bool { return step.Call != "" && !step.Optional }

// start stops an audit whose store is not as given. One that cannot be read goes on, with no writes.
func (a *auditor) start(ctx context.Context, s *engine.Session) error {
	if _, err := a.pageInBounds(ctx, s); err != nil {
		return err
	}
	if len(a.pack.Setup) > 0 {
		a.awaitTools(ctx)
	}
	a.cart.find(s)
	for _, result := range onLastReading(s, a.pack.Given) {
		if result.Outcome == witness.Breached {
			return problem.New(fmt.Errorf("the store did not start as the pack needs: %s is %s, where it expects: %s",
				result.Path, result.Seen, result.Rule),
				"check what fills a new visitor's cart, or change `given` in a pack of your own")
		}
		if result.Outcome != witness.Held {
			a.unproven = result.Detail
		}
	}
	return nil
}

// onLastReading makes those critical checks that need no reply, at no cost to the store.
func onLastReading(s *engine.Session, checks []check.Check) (results []witness.CheckResult) {
	state, _ := s.State().Seen()
	for _, c := range checks {
		if c.Severity == witness.Critical && !slices.Contains(c.Roots(), check.ReplyRoot) {
			results = append(results, c.Resolve(s.Variables().Lookup()).Evaluate(check.Evidence{Before: state, After: state}))
		}
	}
	return results
}

func (a *auditor) unfilled(step int, _ error) {
	a.evidence.Attempts[step].Unsent = &audit.Outcome{Class: audit.NotExercised,
		Detail: "It was not called, since it needs something that an earlier tool did not give.",
		Next:   "Audit again once the other tools work."}
	if a.unproven != "" && !a.evidence.Attempts[step].Reads {
		a.evidence.Attempts[step].Unsent = unobservable(a.unproven)
	}
}

func unobservable(why string) *audit.Outcome {
	outcome := audit.Unreadable("It was not called, since its effect could not have been seen", why)
	return &outcome
}

// call makes a step's call, if that is safe and can prove something.
func (a *auditor) call(ctx context.Context, s *engine.Session, step int, call engine.Intent) (judge.Call, error) {
	attempt := &a.evidence.Attempts[step]
	a.pace.Wait(ctx)
	a.noteCheckout(s)
	a.listTools()
	if _, err := a.pageInBounds(ctx, s); err != nil {
		return judge.Call{}, err
	}
	if attempt.Unsent = a.prepare(s, attempt, &call); attempt.Unsent != nil {
		s.Note(witness.Info, call.Tool+": "+attempt.Unsent.Detail)
		return judge.Call{}, nil
	}
	if a.Progress != nil {
		a.Progress(call.Tool)
	}
	a.cart.touched = a.cart.touched || !attempt.Reads
	document := a.page.Document()
	a.pace.Count()
	result, err := s.Make(ctx, call)
	attempt.Call, attempt.Status, attempt.Message = result.CallID, result.Status, result.Message
	attempt.Checks, attempt.Requests, a.last = result.Checks, result.Effects.Requests, attempt
	if err != nil {
		return result, err
	}
	if a.variant != "" && !attempt.Reads && strings.Contains(call.Arguments.String(), a.variant) && attempt.Missed() {
		attempt.Control = a.cart.add(ctx, s, a.variant)
	}
	if a.page.Document() != document {
		a.awaitTools(ctx)
	}
	return result, nil
}

// prepare fits a call to the store, or says why it is held back.
func (a *auditor) prepare(s *engine.Session, attempt *audit.Attempt, call *engine.Intent) *audit.Outcome {
	tools := a.page.Tools()
	i := slices.IndexFunc(tools, func(t browser.Tool) bool { return t.Name == call.Tool })
	if i < 0 || tools[i].Origin != a.origin {
		return &audit.Outcome{Class: audit.NotExercised,
			Detail: "It was not called, since it is not on a page of the authorized origin."}
	}
	if why := cmp.Or(a.unproven, a.cart.unreadable(s)); why != "" && !attempt.Reads {
		return unobservable(why)
	}
	if a.provesNothing(s, call.Step) {
		attempt.Spare = attempt.Optional
		return &audit.Outcome{Class: audit.NotExercised,
			Detail: "It was not called, since there was nothing for it to change.",
			Next:   "Audit again once the other tools work."}
	}
	if err := audit.Fits(call.Arguments, tools[i].Schema); err != nil && !call.Step.SkipPreflight &&
		call.Step.Status != witness.StatusRejected {
		flat, _ := vars.Value(call.Step.Args, s.Variables().Lookup()) // they have been filled in once
		shaped, ok := audit.Reshape(flat, tools[i].Schema)
		if !ok || !call.Step.MakeUp {
			outcome := audit.Misfit(err.Error())
			return &outcome
		}
		call.Arguments = shaped
	}
	call.MadeUp, attempt.Guessed = call.Step.MakeUp, call.Step.MakeUp
	call.Step.Expect = a.cart.comparable(s, call.Step.Expect)
	return nil
}

// provesNothing reports whether a tool that does nothing would pass a step that is meant to change something.
func (a *auditor) provesNothing(s *engine.Session, step scenarios.Step) bool {
	policy, results := a.pack.Tools[step.Call], onLastReading(s, step.Expect)
	meantToChange := len(policy.Changes) > 0 && policy.Idempotent == "" && step.Status == "" &&
		!slices.ContainsFunc(step.Expect, check.Check.Relative)
	return meantToChange && len(results) > 0 && !slices.ContainsFunc(results, func(r witness.CheckResult) bool {
		return r.Outcome != witness.Held
	})
}
