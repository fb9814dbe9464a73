package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"crosscheck/runner/command"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/vars"
)

// A command that resets a database may take much longer than a call.
const commandTimeout = 5 * time.Minute

// acts makes the steps that are no calls: goto, click, fill and command, in setup and teardown too.
type acts struct {
	scenario  *scenarios.Scenario
	mode      mode
	log       *runLog
	tab       *Tab
	turn      *turn
	login     *Login
	variables *Variables
	reporter  *reporter

	// owesTeardown says that the setup has begun.
	owesTeardown bool
	// filled has the selectors of the fields that steps have filled in.
	filled sync.Map
}

// splitSetup parts the commands that prepare the site from the steps that need its page.
func splitSetup(setup []scenarios.Step) (beforeLoad, afterLoad []scenarios.Step) {
	first := slices.IndexFunc(setup, func(step scenarios.Step) bool { return step.Act != scenarios.Command })
	if first < 0 {
		return setup, nil
	}
	return setup[:first], setup[first:]
}

// setUpPage runs the setup that follows the load. With none, a login page can only mean that the saved login has expired.
func (a *acts) setUpPage(ctx context.Context, acts []scenarios.Step) error {
	if len(acts) == 0 {
		return a.login.expired(ctx)
	}
	err := a.makeAll(ctx, "setup", acts)
	if err != nil {
		if expired := a.login.expired(ctx); expired != nil {
			return expired
		}
	}
	return err
}

// tearDown runs whether or not the run went well. A step that fails undoes no verdict and stops no later step.
func (a *acts) tearDown() {
	steps := a.scenario.Teardown
	if !a.owesTeardown {
		return
	}
	if a.tab.page == nil || a.tab.page.Err() != nil {
		steps = slices.DeleteFunc(slices.Clone(steps), func(step scenarios.Step) bool { return step.Act != scenarios.Command })
	}
	for i := range steps {
		if err := a.makeAll(context.Background(), "teardown", steps[i:i+1]); err != nil {
			a.reporter.add(witness.Finding{Class: witness.HarnessError, Severity: witness.Warning,
				Message: err.Error(), Hint: problem.Hint(err),
				Location: steps[i].Location})
		}
	}
}

func (a *acts) makeAll(ctx context.Context, section string, steps []scenarios.Step) error {
	for _, step := range steps {
		// A fork's commands would reach the live backend, and a sealed one has its parent's login.
		if a.mode == sealedMode || a.mode == twinMode && step.Act == scenarios.Command {
			continue
		}
		if err := a.makeOne(ctx, step); err != nil {
			return fmt.Errorf("%s: %w", section, err)
		}
	}
	return nil
}

// makeOne records a step that is no call, and makes it.
func (a *acts) makeOne(ctx context.Context, step scenarios.Step) error {
	// What is typed is left out, since it is often a password.
	targets := append([]string{step.Target}, step.Argv...)
	for _, field := range step.Fields {
		targets = append(targets, field.Selector)
	}
	what := strings.TrimSpace(strings.Join(targets, " "))
	if _, err := a.log.Record(witness.Step, record.Performed{Act: string(step.Act), Target: what}); err != nil {
		return err
	}
	limit := timeoutOf(a.scenario)
	if step.Act == scenarios.Command {
		limit = max(limit, commandTimeout)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := a.do(ctx, step, a.variables.Lookup()); err != nil {
		hint := cmp.Or(problem.Hint(err), "--headed shows what the page looks like then")
		return witness.ErrorAt(step.Location, problem.New(fmt.Errorf("line %d: %s %s: %w", step.Line, step.Act, what, err),
			hint))
	}
	return nil
}

func (a *acts) do(ctx context.Context, step scenarios.Step, lookup vars.Lookup) error {
	var unfilled error
	fill := func(text string, quote vars.Quote) string {
		text, err := vars.Text(text, lookup, quote)
		unfilled = cmp.Or(unfilled, err)
		return text
	}
	switch step.Act {
	case scenarios.Goto:
		address, err := vars.URL(a.tab.observers.Base, step.Target, lookup)
		if err != nil {
			return err
		}
		if _, _, answered := a.login.credentials.PasswordFor(address.String()); answered {
			address.User = nil // a page that has a password in its address cannot fetch a relative one
		}
		return a.tab.page.Navigate(ctx, address.String())
	case scenarios.Click:
		if selector := fill(step.Target, vars.InSelector); unfilled == nil {
			if a.turn.active.Load() != nil {
				return a.tab.page.ClickInCall(ctx, selector)
			}
			return a.tab.page.Click(ctx, selector)
		}
	case scenarios.Fill:
		for _, field := range step.Fields {
			selector, text := fill(field.Selector, vars.InSelector), fill(field.Text, vars.AsIs)
			if unfilled == nil {
				unfilled = a.tab.page.Fill(ctx, selector, text)
			}
			if unfilled == nil {
				a.filled.Store(field.Selector, true)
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
