package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/gate"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

const (
	// Tools arrive one event each, so the list is recorded no more often than this.
	listInterval = 50 * time.Millisecond
	// A page that has had no tools for this long is asked why.
	noToolsPatience = 3 * time.Second
	// A page that has registered nothing more for this long is taken to be done.
	registrationGap = 150 * time.Millisecond
	diagnoseTimeout = 2 * time.Second
)

// Tools are the tools that a session's page offers, with an incident's command actions.
type Tools struct {
	scenario *scenarios.Scenario
	masker   *mask.Masker
	policy   *gate.Policy
	life     *lifetime
	log      *runLog
	tab      *Tab
	login    *Login

	// changed fires when the page's tools may have changed, and anyChanged, the engine's, when a new list is recorded.
	changed    wake.Signal
	anyChanged *wake.Signal
	changedAt  atomic.Int64

	mu sync.Mutex
	// missed is the tool that was last waited for in vain, for missFor.
	missed  string
	missFor time.Duration
	// appeared outlasts the tools themselves.
	appeared map[appeared]witness.Route

	listing sync.Mutex
	listed  record.ToolsListed
}

// all lists the command actions and the page's tools.
func (t *Tools) all() []browser.Tool {
	if t.tab.page == nil {
		return nil
	}
	if t.scenario.Incident == nil {
		return t.tab.page.Tools()
	}
	var tools []browser.Tool
	for _, tool := range t.tab.page.Tools() {
		if _, hidden := commandAction(t.scenario, tool.Name); !hidden {
			tools = append(tools, tool)
		}
	}
	for _, action := range t.scenario.Incident.Actions {
		if action.Command {
			tools = append(tools,
				browser.Tool{Tool: witness.Tool{Name: action.Name, Description: action.Description,
					Schema: noArguments, Origin: commandOrigin}})
		}
	}
	return tools
}

// OnPage lists the page's tools as it has registered them, whoever may call them.
func (t *Tools) OnPage() []browser.Tool { return t.tab.page.Tools() }

// find returns the registered tool of that name.
func (t *Tools) find(name string) (browser.Tool, bool) {
	for _, tool := range t.all() {
		if tool.Name == name {
			return tool, true
		}
	}
	return browser.Tool{}, false
}

// List lists the page's tools that actor may know of, each with the access that an agent has to it.
func (t *Tools) List(actor witness.Actor) []record.ListedTool {
	listed := []record.ListedTool{}
	if t.tab.usable() != nil && t.life.Err() == nil || t.tab.page == nil {
		return listed
	}
	for _, tool := range t.all() {
		rule := t.policy.For(witness.Agent, tool.Tool)
		if t.policy.KeptFromAgents(tool.Tool) {
			if actor.Role() == witness.Agent || actor.Role() == witness.Import {
				continue
			}
			rule.Access = witness.AccessOperator
		}
		listed = append(listed,
			record.ListedTool{Tool: t.shownTo(actor, tool.Tool), Access: rule.Access, Allowable: rule.Allowable})
	}
	return listed
}

// shownTo keeps from an agent the credentials that a page has put in a tool's description or schema.
func (t *Tools) shownTo(actor witness.Actor, tool witness.Tool) witness.Tool {
	if actor.Role() == witness.Agent {
		return t.masker.Tool(tool)
	}
	return tool
}

// Unlisted says why List leaves out some of the page's, or is empty.
func (t *Tools) Unlisted() string {
	if t.tab.usable() != nil {
		return ""
	}
	return t.tab.page.Unlisted()
}

// WhyNone says why the page offers no tools, and what to do about it.
func (t *Tools) WhyNone(ctx context.Context) string {
	if err := t.tab.usable(); err != nil {
		return problem.Sentence(err)
	}
	ctx, cancel := context.WithTimeout(ctx, diagnoseTimeout)
	defer cancel()
	if err := t.login.WhyLoggedOut(ctx); err != nil {
		return problem.Sentence(err)
	}
	if err := t.tab.page.WhyNoTools(ctx); err != nil {
		return problem.Sentence(err)
	}
	return "the page's tools are all kept for the operator"
}

// learnArguments comes before a call's intent is recorded.
func (t *Tools) learnArguments(call witness.ToolCall) {
	if t.tab.page == nil {
		return
	}
	if tool, registered := t.find(call.Tool); registered {
		t.masker.LearnArguments(tool.Schema, call.Arguments)
		t.tab.page.LearnArguments(t.life, tool, call.Arguments)
	}
}

// watch records the tool list as it changes.
func (t *Tools) watch() {
	for t.life.Err() == nil {
		changed := t.changed.Next()
		var stillEmpty <-chan time.Time
		if t.recordList() == 0 {
			patience := noToolsPatience
			if t.tab.page.Err() != nil {
				patience = 0
			}
			stillEmpty = time.After(patience)
		}
		select {
		case <-stillEmpty:
			if t.tab.page.AwaitStartup(t.life); t.recordList() == 0 {
				t.record(nil, t.WhyNone(t.life))
			}
			select {
			case <-changed:
			case <-t.life.Done():
			}
		case <-changed:
		case <-t.life.Done():
		}
		wake.Sleep(t.life, listInterval)
	}
}

// recordList records the tool list if it has changed, and returns its length.
func (t *Tools) recordList() int {
	t.note()
	tools := t.List(witness.Operator)
	t.record(tools, "")
	return len(tools)
}

func (t *Tools) record(tools []record.ListedTool, reason string) {
	t.listing.Lock()
	defer t.listing.Unlock()
	last := &t.listed
	if slices.EqualFunc(tools, last.Tools, sameListing) && (reason == "" || reason == last.Reason) {
		return
	}
	if last.AfterMS == 0 && len(tools) > 0 {
		last.AfterMS = float64(time.Since(t.tab.opened).Microseconds()) / 1000
	}
	last.Tools, last.Reason = tools, reason
	t.log.tell(witness.Page, *last)
	t.anyChanged.Fire()
}

func sameListing(a, b record.ListedTool) bool {
	return a.Name == b.Name && a.Description == b.Description && a.Origin == b.Origin && a.Hints == b.Hints &&
		a.Access == b.Access && a.Allowable == b.Allowable && value.Equal(a.Schema, b.Schema)
}
