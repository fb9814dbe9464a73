package engine

import (
	"context"
	"strings"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/problem"
)

// How long a tool that is not registered yet is waited for. A scenario's timeout can lengthen a step's wait.
const (
	stepToolWait = 5 * time.Second
	liveToolWait = 2 * time.Second
)

// AwaitOnPage waits for the page to register a tool, for as long as ctx lasts. The name "" stands for any tool.
func (t *Tools) AwaitOnPage(ctx context.Context, name string) (browser.Tool, error) {
	return t.tab.page.WaitTool(ctx, name)
}

// Await waits, as a step does, for a tool to be registered. The name "" stands for any tool.
func (t *Tools) Await(ctx context.Context, name string) bool {
	_, refusal := t.awaitFor(ctx, Intent{Actor: witness.Step, ToolCall: witness.ToolCall{Tool: name}})
	return refusal == nil
}

func (t *Tools) awaitFor(ctx context.Context, call Intent) (browser.Tool, *Refusal) {
	unseen := witness.Tool{Name: call.Tool}
	if rule := t.policy.For(call.Actor, unseen); rule.Access == witness.AccessDeny {
		return browser.Tool{}, Refuse(witness.CodeForbidden, "%s is forbidden: %s", call.Tool, rule.Reason)
	}
	if _, isCommand := commandAction(t.scenario, call.Tool); isCommand {
		tool, _ := t.find(call.Tool)
		return tool, nil
	}
	patience := max(stepToolWait, t.scenario.Timeout)
	if role := call.Actor.Role(); call.Step.Call == "" && (role == witness.Agent || role == witness.Operator) {
		patience = liveToolWait
	}
	// A tool that has just been waited for in vain is not waited for twice.
	patience -= t.missedFor(call.Tool)
	waiting, cancel := context.WithTimeout(ctx, max(patience, time.Millisecond))
	defer cancel()
	tool, err := t.tab.page.WaitTool(waiting, call.Tool)
	switch {
	case err == nil:
		return tool, nil
	case ctx.Err() != nil:
		return tool, notSent(call.Tool, ctx.Err())
	case t.tab.usable() != nil:
		return tool, notSent(call.Tool, t.tab.usable())
	}
	// A page may be slow to start, or have registered the tool though it never finishes loading.
	t.tab.page.AwaitStartup(ctx)
	if tool, registered := t.find(call.Tool); registered {
		return tool, nil
	}
	t.miss(call.Tool, patience)
	return tool, t.missing(ctx, call)
}

func (t *Tools) miss(name string, waited time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.missed, t.missFor = name, waited
}

// missedFor returns, once, how long name has just been waited for in vain.
func (t *Tools) missedFor(name string) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	waited := t.missFor
	t.missFor = 0
	if name != t.missed {
		return 0
	}
	return waited
}

// missing is the refusal of a call whose tool is not there, with the likeliest cause.
func (t *Tools) missing(ctx context.Context, call Intent) *Refusal {
	if err := t.login.whyLacksTool(ctx); err != nil {
		return Refuse(witness.CodeUnavailable, "there is no tool %s: %s", call.Tool, problem.Sentence(err))
	}
	var names []string
	for _, tool := range t.List(call.Actor) {
		names = append(names, tool.Name)
	}
	if len(names) == 0 {
		return Refuse(witness.CodeUnknownTool, "there is no tool %s: %s", call.Tool, t.WhyNone(ctx))
	}
	if reason := t.tab.page.Unlisted(); reason != "" {
		return Refuse(witness.CodeUnknownTool, "there is no tool %s in the list: %s; %s", call.Tool, reason, fewerTools)
	}
	const mostNames = 12
	return Refuse(witness.CodeUnknownTool, "there is no tool %s; the nearest is %s (the page has %s)%s",
		call.Tool, problem.Nearest(call.Tool, names), strings.Join(names[:min(len(names), mostNames)], ", "),
		t.tab.page.ScriptsNote())
}

// AwaitFirst gives a page that has only just opened the time to register its tools.
func (t *Tools) AwaitFirst(ctx context.Context) {
	if t.tab.usable() != nil {
		return
	}
	until := t.tab.opened.Add(noToolsPatience)
	waiting, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	if _, err := t.tab.page.WaitTool(waiting, ""); err != nil {
		if t.tab.page.AwaitStartup(ctx); len(t.tab.page.Tools()) == 0 {
			return
		}
		until = time.Now().Add(noToolsPatience)
	}
	ctx, cancel = context.WithDeadline(ctx, until)
	defer cancel()
	t.changedAt.CompareAndSwap(0, time.Now().UnixNano())
	t.awaitRegistrations(ctx)
}

// awaitRegistrations waits for a pause: tools come one by one, and nothing says which is the last.
func (t *Tools) awaitRegistrations(ctx context.Context) {
	for {
		left := registrationGap - time.Since(time.Unix(0, t.changedAt.Load()))
		if left <= 0 || !wake.Sleep(ctx, left) {
			return
		}
	}
}

// settleSurface waits until the page has stopped registering, since a tool that is replaced is missing for a moment.
func (t *Tools) settleSurface(ctx context.Context) judge.Surface {
	if t.scenario.Policies.StableTools {
		ctx, cancel := context.WithTimeout(ctx, noToolsPatience)
		defer cancel()
		t.awaitRegistrations(ctx)
	}
	return t.surfaceNow()
}

// surfaceNow is the page's tools, where a policy compares them.
func (t *Tools) surfaceNow() judge.Surface {
	if !t.scenario.Policies.StableTools {
		return judge.Surface{}
	}
	surface := judge.Surface{Document: t.tab.page.Document()}
	for _, tool := range t.tab.page.Tools() {
		surface.Tools = append(surface.Tools, tool.Tool)
	}
	if surface.Unseen = t.tab.page.Unlisted(); t.tab.page.Err() != nil {
		surface.Unseen = t.tab.page.Err().Error()
	}
	return surface
}
