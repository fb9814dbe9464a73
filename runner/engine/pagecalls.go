package engine

import (
	"context"
	"fmt"
	"sync/atomic"

	"crosscheck/runner/browser"
	"crosscheck/runner/gate"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

// At most this many of the page's own calls are followed at once.
const witnessedPageCalls = 16

// pageCalls records the calls that do not come through Crosscheck.
type pageCalls struct {
	scenario *scenarios.Scenario
	policy   *gate.Policy
	life     *lifetime
	history  *history
	log      *runLog
	tab      *Tab
	turn     *turn
	replies  *replyReader
	state    *State
	reporter *reporter

	// slots has an element for each call that is being followed.
	slots chan struct{}
	// missed says that a call has gone unrecorded.
	missed atomic.Bool
}

// started witnesses a call that the page, or an agent inside the browser, made. It cannot be gated.
func (p *pageCalls) started(call browser.PageCalled) {
	select {
	case p.slots <- struct{}{}:
	default:
		call.Invocation.Release() // a flood of them costs no more than the ones already followed
		if !p.missed.Swap(true) {
			p.reporter.overrun(fmt.Sprintf("the page made more than %d calls of its own at once, so some are not recorded",
				cap(p.slots)))
		}
		return
	}
	done := func() {
		call.Invocation.Release()
		<-p.slots
	}
	if !p.life.spawn(func() { defer done(); p.witness(call) }) {
		done()
	}
}

func (p *pageCalls) witness(made browser.PageCalled) {
	p.tab.observers.LearnCookies(p.life)
	entry, err := p.log.Record(witness.Page,
		record.CallStarted{ToolCall: witness.ToolCall{Tool: made.Tool.Name, Arguments: made.Arguments}})
	if err != nil {
		return
	}
	<-p.tab.ready
	before := p.history.lastSeen()
	waiting, cancel := context.WithTimeout(p.life, timeoutOf(p.scenario))
	defer cancel()
	answer, err := made.Invocation.Wait(waiting)
	if err != nil {
		answer = browser.Answer{Ending: browser.NoAnswer, Message: "no answer was seen"}
	}
	made.Invocation.Settle(p.life)
	call := judge.Call{ToolCall: witness.ToolCall{Tool: made.Tool.Name}, ReadOnly: made.Tool.Hints.ReadOnly}
	call.CallEnded = p.replies.interpret(made.Tool, answer)
	// While a call of ours holds the turn, what changes is counted as its doing.
	if p.tab.openErr == nil && p.turn.active.Load() == nil && p.turn.take(p.life) == nil {
		made.Invocation.LookBack(p.life)
		after := p.tab.observers.Read(context.WithoutCancel(p.life))
		p.state.see(after)
		p.turn.yield()
		call.Changes = before.Changes(after)
	}
	call.CallID, call.Effects = entry.ID(), made.Invocation.Effects()
	ended := call.CallEnded
	ended.Findings = call.EffectFindings()
	if p.policy.Declared(made.Tool) == witness.AccessDeny {
		ended.Findings = append(ended.Findings, witness.Finding{Class: witness.ForbiddenTool, Severity: witness.Warning,
			Tool: call.Tool, CallID: call.CallID,
			Message: "the page itself called " + call.Tool + ", which the scenario denies"})
	}
	ended.Findings = p.reporter.complete(ended.Findings)
	p.history.add(nil, ended.Findings)
	p.tab.observers.LearnCookies(p.life)
	p.log.tell(witness.Page, ended)
}
