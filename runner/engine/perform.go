package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"crosscheck/runner/command"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/vars"
)

// A command that resets a database may take much longer than a call.
const commandTimeout = 5 * time.Minute

// Perform makes a step that is no call, and its checks. Only what an operator wrote comes here.
func (s *Session) Perform(ctx context.Context, step scenarios.Step) error {
	return s.inTurn(ctx, func() error {
		if !s.awaitLateEffects(ctx) {
			return ctx.Err()
		}
		s.awaitRest(ctx, step.Expect)
		before := s.readBefore(ctx, step.Expect)
		s.reviewCalls(before, false)
		s.history.begin(before)
		s.history.interrupt(judge.Moment{State: before, Surface: s.settleSurface(ctx)})
		act := s.page.FollowAct(ctx)
		defer act.Release()
		if err := s.act(ctx, step); err != nil {
			return err
		}
		act.Settle(ctx)
		s.writes.Add(1)
		s.awaitSaves(ctx, step, judge.Call{})
		state, results := s.verify(ctx, s.resolve(step.Expect), check.Evidence{Before: before}, nil)
		s.see(state)
		s.save(step, judge.Call{After: state})
		if len(results) == 0 {
			return nil
		}
		findings := s.weighed(judge.Unblamed(results))
		s.history.add(results, findings)
		s.history.checkedStep()
		s.shootIfFailed(findings)
		_, err := s.Record(witness.System, record.Checked{Phase: record.PhaseStep, Checks: results, Findings: findings})
		return err
	})
}

func (s *Session) actAll(ctx context.Context, section string, steps []scenarios.Step) error {
	for _, step := range steps {
		// A fork's commands would reach the live backend, and a sealed one has its parent's login.
		if s.mode == sealedMode || s.mode == twinMode && step.Act == scenarios.Command {
			continue
		}
		if err := s.act(ctx, step); err != nil {
			return fmt.Errorf("%s: %w", section, err)
		}
	}
	return nil
}

// splitSetup parts the commands that prepare the site from the steps that need its page.
func splitSetup(setup []scenarios.Step) (beforeLoad, afterLoad []scenarios.Step) {
	first := slices.IndexFunc(setup, func(step scenarios.Step) bool { return step.Act != scenarios.Command })
	if first < 0 {
		return setup, nil
	}
	return setup[:first], setup[first:]
}

func (s *Session) act(ctx context.Context, step scenarios.Step) error {
	// What is typed is left out, since it is often a password.
	targets := append([]string{step.Target}, step.Argv...)
	for _, field := range step.Fields {
		targets = append(targets, field.Selector)
	}
	what := strings.TrimSpace(strings.Join(targets, " "))
	if _, err := s.Record(witness.Step, record.Performed{Act: string(step.Act), Target: what}); err != nil {
		return err
	}
	limit := s.timeout()
	if step.Act == scenarios.Command {
		limit = max(limit, commandTimeout)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := s.do(ctx, step, s.Lookup()); err != nil {
		hint := cmp.Or(problem.Hint(err), "--headed shows what the page looks like then")
		return witness.ErrorAt(step.Location, problem.New(fmt.Errorf("line %d: %s %s: %w", step.Line, step.Act, what, err),
			hint))
	}
	return nil
}

func (s *Session) do(ctx context.Context, step scenarios.Step, lookup vars.Lookup) error {
	var unfilled error
	fill := func(text string, quote vars.Quote) string {
		text, err := vars.Text(text, lookup, quote)
		unfilled = cmp.Or(unfilled, err)
		return text
	}
	switch step.Act {
	case scenarios.Goto:
		address, err := vars.URL(s.observers.Base, step.Target, lookup)
		if err != nil {
			return err
		}
		if _, _, answered := s.login.PasswordFor(address.String()); answered {
			address.User = nil // a page that has a password in its address cannot fetch a relative one
		}
		return s.page.Navigate(ctx, address.String())
	case scenarios.Click:
		if selector := fill(step.Target, vars.InSelector); unfilled == nil {
			if s.active.Load() != nil {
				return s.page.ClickInCall(ctx, selector)
			}
			return s.page.Click(ctx, selector)
		}
	case scenarios.Fill:
		for _, field := range step.Fields {
			selector, text := fill(field.Selector, vars.InSelector), fill(field.Text, vars.AsIs)
			if unfilled == nil {
				unfilled = s.page.Fill(ctx, selector, text)
			}
			if unfilled == nil {
				s.filled.Store(field.Selector, true)
			}
		}
	case scenarios.Command:
		argv := make([]string, len(step.Argv))
		for i, argument := range step.Argv {
			argv[i] = fill(argument, vars.AsIs)
		}
		if unfilled == nil {
			if _, err := command.Output(ctx, step.Dir, argv); err != nil {
				return problem.New(err, "run it by hand from the scenario's folder")
			}
		}
	}
	return unfilled
}

// tearDown runs whether or not the run went well. A step that fails undoes no verdict and stops no later step.
func (s *Session) tearDown() {
	steps := s.Scenario.Teardown
	if !s.setUp {
		return
	}
	if s.page == nil || s.page.Err() != nil {
		steps = slices.DeleteFunc(slices.Clone(steps), func(step scenarios.Step) bool { return step.Act != scenarios.Command })
	}
	for i := range steps {
		if err := s.actAll(context.Background(), "teardown", steps[i:i+1]); err != nil {
			s.Find(witness.Finding{Class: witness.HarnessError, Severity: witness.Warning, Message: err.Error(), Hint: problem.Hint(err),
				Location: steps[i].Location})
		}
	}
}
