package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"crosscheck/data/history"
	"crosscheck/runner/browser"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/evals/steps"
	"crosscheck/runner/network"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/explore"
	"crosscheck/witness/judge"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

const (
	// toolWait is how long a tool that should be there is waited for, and toolsQuiet how long the tools of a page that is
	// seen for the first time must stay the same.
	toolWait   = 1500 * time.Millisecond
	toolsQuiet = 400 * time.Millisecond
	// retryWait is how long a tool that said ok may take to send a failed write again.
	retryWait = 3 * time.Second
)

// player makes one sequence in one fresh context.
type player struct {
	*explorer
	sequence explore.Sequence
	// session is where calls go: live, or a sealed fork of it from the first call that needs one.
	live, session *engine.Session
	// skipReads leaves out the calls that only read state, which a recording would take for steps.
	skipReads bool
	// fetched are the observers of what the page fetched as it loaded.
	fetched []fetchedSource
	trace   explore.Trace
}

// play makes a sequence. With record, it reads no state, and hands record the session before it ends.
// It returns the session, which has ended, and what was seen up to any error.
func (x *explorer) play(ctx context.Context, sequence explore.Sequence,
	record func(*engine.Session) error) (explore.Trace, *engine.Session, error) {
	p := &player{explorer: x, sequence: sequence, skipReads: record != nil}
	var failure error
	options := steps.Options{Actor: x.Actor, Hooks: x.hooks(), Started: func(ctx context.Context, s *engine.Session) error {
		p.live, p.session = s, s
		defer p.closeFork()
		if failure = p.makeAll(ctx); failure == nil && record != nil {
			failure = record(s)
		}
		return failure
	}}
	if sequence.Number > 0 {
		options.Label = fmt.Sprint("sequence ", sequence.Number)
	}
	id, err := steps.Run(ctx, x.engine, x.scenario, options)
	if p.trace.Run = id; err == nil && p.live == nil {
		err = x.whyNotOpened(id)
	}
	return p.trace, p.live, cmp.Or(err, failure)
}

func (x *explorer) whyNotOpened(id string) error {
	run, err := history.Run(x.db, id)
	if err != nil {
		return err
	}
	cause, _ := witness.Primary(run.Findings)
	return problem.New(fmt.Errorf("%s", cmp.Or(cause.Message, "the site could not be opened")), cause.Hint)
}

// hooks hold a session to the origins that are authorized, and note the writes that were kept from leaving.
func (x *explorer) hooks() engine.Hooks {
	return engine.Hooks{Bounds: network.WriteOnlyTo(x.Authorize), Loaded: steps.InBounds, Closing: func(s *engine.Session) {
		x.mu.Lock()
		defer x.mu.Unlock()
		for _, stop := range s.Tab().Stops() {
			if to := origin.Of(stop.URL); !slices.Contains(x.document.Blocked, to) {
				x.document.Blocked = append(x.document.Blocked, to)
			}
		}
	}}
}

func (p *player) makeAll(ctx context.Context) (err error) {
	if err := steps.InBounds(ctx, p.live); err != nil {
		return err
	}
	p.awaitUsualTools(ctx)
	p.trace.Today = p.live.Variables().Today()
	p.findFetched(ctx)
	if p.trace.Start, err = p.look(ctx, explore.State{}); err != nil {
		return err
	}
	for i, move := range p.sequence.Moves {
		before := p.trace.Now()
		if _, registered := before.Tool(move.Tool); !registered &&
			(move.Kind == explore.Replay || i == 0 || p.sequence.Moves[i-1].Tool != move.Tool) {
			if !p.awaitTool(ctx, move.Tool) {
				break
			}
			if before, err = p.lookAgain(ctx); err != nil {
				return err
			}
		}
		step, made := p.planner.Step(p.sequence, i, p.trace)
		if !made {
			continue
		}
		if p.sequence.Careful && i == len(p.sequence.Moves)-1 {
			wake.Sleep(ctx, p.sequence.Pause)
			again, err := p.look(ctx, before)
			if err != nil {
				return err
			}
			before = p.planner.Steady(before, again)
		}
		if err := p.take(ctx, step, before); err != nil {
			if errors.Is(err, errEndSequence) {
				return nil
			}
			return err
		}
	}
	return ctx.Err()
}

// awaitUsualTools waits until the page has registered what it did the first time, or that first time until it stops.
func (p *player) awaitUsualTools(ctx context.Context) {
	waiting, cancel := context.WithTimeout(ctx, toolWait)
	defer cancel()
	for _, tool := range p.usual {
		_, _ = p.live.Tools().AwaitOnPage(waiting, tool.Name) // a server may have come to offer others
	}
	for count := 0; p.usual == nil && count != len(p.live.Tools().OnPage()) &&
		waiting.Err() == nil; wake.Sleep(waiting, toolsQuiet) {
		count = len(p.live.Tools().OnPage())
	}
}

func (p *player) awaitTool(ctx context.Context, name string) bool {
	waiting, cancel := context.WithTimeout(ctx, toolWait)
	defer cancel()
	_, err := p.session.Tools().AwaitOnPage(waiting, name)
	return err == nil
}

// lookAgain replaces the latest state, for a page that was still loading when it was read.
func (p *player) lookAgain(ctx context.Context) (explore.State, error) {
	state, err := p.look(ctx, p.trace.Now())
	if calls := p.trace.Calls; len(calls) > 0 {
		calls[len(calls)-1].After = state
	} else {
		p.trace.Start = state
	}
	return state, err
}

// errEndSequence ends a sequence early and without failure, as when its page has left the site or its tool is denied.
var errEndSequence = errors.New("the page has left the site")

// take makes a step, and reads all that the oracles need of it.
func (p *player) take(ctx context.Context, step explore.Step, before explore.State) (err error) {
	tool, _ := before.Tool(step.Tool)
	if p.access(tool.Name) == witness.AccessDeny {
		return errEndSequence
	}
	if p.needsFork(tool) && p.session == p.live {
		err := p.openFork(ctx)
		if p.refuses(tool.Name, err) {
			return errEndSequence
		}
		if err != nil {
			return err
		}
		if before, err = p.look(ctx, before); err != nil {
			return err
		}
		if _, registered := before.Tool(step.Tool); !registered {
			return errEndSequence
		}
	}
	call, err := p.call(ctx, step)
	if p.refuses(tool.Name, p.live.Tab().Err()) {
		return errEndSequence
	}
	if err != nil {
		return err
	}
	if p.session == p.live && steps.InBounds(ctx, p.live) != nil {
		p.trace.Calls = append(p.trace.Calls,
			explore.Call{Step: step, Status: witness.StatusUnknown, Before: before, After: before,
				Message: "it led to a page that is not authorized"})
		return errEndSequence
	}
	if len(p.session.Tools().OnPage()) == 0 {
		p.awaitTool(ctx, "")
	}
	if call.After, err = p.look(ctx, before); err != nil {
		return err
	}
	call.Before = before
	p.trace.Calls = append(p.trace.Calls, call)
	made := &p.trace.Calls[len(p.trace.Calls)-1]
	if p.skipReads {
		return nil
	}
	for _, lookup := range p.planner.Lookups(p.trace) {
		if reading, read := p.ask(ctx, call.After, lookup); read {
			made.Lookups = append(made.Lookups, reading)
		}
	}
	// Only an operator's exploring opens addresses, as only an operator's scenario can.
	if restoration, found := p.planner.Restoration(p.trace); found && p.Caller == "" {
		made.Restored = p.restore(ctx, restoration, call.After)
		return errEndSequence
	}
	return nil
}

// refuses reports whether err says that a tool cannot be tried in a connected browser, and keeps that for the report.
func (x *explorer) refuses(tool string, err error) bool {
	if !errors.Is(err, browser.ErrConnected) {
		return false
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.refused == nil {
		x.refused = map[string]error{}
	}
	x.refused[tool] = err
	return true
}

func (p *player) call(ctx context.Context, step explore.Step) (call explore.Call, err error) {
	var injection *browser.Injection
	if step.FailWrite > 0 {
		if injection, err = p.session.Tab().Faults().Arm(ctx,
			browser.Fault{Tool: step.Tool, Harm: browser.FailRequest, Skip: step.FailWrite - 1}); err != nil {
			return call, err
		}
		defer injection.Disarm()
	}
	result, err := p.make(ctx, witness.ToolCall{Tool: step.Tool, Arguments: step.Args}, true)
	call = explore.Call{Step: step, Status: result.Status, Code: result.Code, Message: result.Message,
		Reply:   bounded(result.Reply),
		Effects: result.Effects, Findings: result.Findings, Sealed: p.session != p.live,
		Asked: result.Status == witness.StatusAwaitingSubmit || result.Declined != judge.NotDeclined}
	if injection != nil && err == nil && result.Status == witness.StatusOK {
		if p.sequence.Careful {
			wake.Sleep(ctx, retryWait)
		}
		writes := injection.Writes()
		call.Retried = len(writes) > step.FailWrite && slices.ContainsFunc(writes[step.FailWrite:],
			func(later network.Outgoing) bool {
				return later.URL == writes[step.FailWrite-1].URL
			})
	}
	return call, cmp.Or(err, ctx.Err())
}

// make sends a call along the one call path. A refusal is no fault of the run's.
func (p *player) make(ctx context.Context, call witness.ToolCall, atRest bool) (judge.Call, error) {
	return p.session.Make(ctx,
		engine.Intent{Actor: p.caller(), ToolCall: call, AtRest: atRest, Step: scenarios.Step{Call: call.Tool, Optional: true}})
}

func (x *explorer) caller() witness.Actor { return cmp.Or(x.Caller, witness.Step) }

func (x *explorer) access(tool string) witness.Access {
	own, shared := x.scenario.Tools[tool].Access, x.scenario.Tools[witness.BaseName(tool)].Access
	if own == "" || shared == witness.AccessDeny {
		return shared
	}
	return own
}

// needsFork reports whether the page or the scenario wants a person to approve a tool's calls.
func (x *explorer) needsFork(tool witness.Tool) bool {
	access := x.access(tool.Name)
	return tool.Hints.Consequential || access == witness.AccessConfirm || access == witness.AccessOperator ||
		tool.Form && !tool.Hints.Autosubmit || x.planner.Asks(tool.Name)
}

// restore opens a link or imports an export, and returns the state that it gives, or nil if it could not.
func (p *player) restore(ctx context.Context, r explore.Restoration, before explore.State) *explore.State {
	for _, address := range r.Open {
		if p.session.Perform(ctx,
			scenarios.Step{Act: scenarios.Goto, Target: scenarios.Literal(value.Text(address)).Str()}) != nil {
			return nil
		}
	}
	for _, tool := range before.Tools {
		if !p.awaitTool(ctx, tool.Name) {
			return nil
		}
	}
	if tool, imports := before.Tool(r.Import.Tool); imports {
		if !p.isFree(tool) {
			return nil
		}
		if result, err := p.make(ctx, r.Import, true); err != nil || result.Status != witness.StatusOK {
			return nil
		}
	}
	// A page may apply its address a moment after it has loaded.
	wake.Sleep(ctx, toolsQuiet)
	state, err := p.look(ctx, before)
	if err != nil {
		return nil
	}
	return &state
}

// isFree reports whether a tool may be called where the sequence now is, with nothing further done.
func (p *player) isFree(tool witness.Tool) bool {
	return p.access(tool.Name) != witness.AccessDeny && (p.session != p.live || !p.needsFork(tool))
}
