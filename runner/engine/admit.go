package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// How long a tool that is not registered yet is waited for. A scenario's timeout can lengthen a step's wait.
const (
	stepToolWait = 5 * time.Second
	liveToolWait = 2 * time.Second
)

// Refusal is why a call is not sent.
type Refusal struct {
	Code    witness.Code
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Refuse formats a Refusal.
func Refuse(code witness.Code, format string, args ...any) *Refusal {
	return &Refusal{code, fmt.Sprintf(format, args...)}
}

func (r *Refusal) status() witness.Status {
	if r.Code == witness.CodeUnknownTool || r.Code == witness.CodeInvalidArguments {
		return witness.StatusRejected
	}
	return witness.StatusDenied
}

func notSent(tool string, err error) *Refusal {
	switch {
	case errors.Is(err, context.Canceled):
		return Refuse(witness.CodeCanceled, "%s was cancelled before it was sent", tool)
	case errors.Is(err, gate.ErrBusy):
		return Refuse(witness.CodeBusy, "%s was not sent: %v", tool, err)
	default:
		return Refuse(witness.CodeUnavailable, "%s was not sent: %s", tool, problem.Sentence(err))
	}
}

var errEnded = errors.New("the session has ended")

// usable says why the session takes no calls, if it takes none.
func (s *Session) usable() error {
	<-s.ready
	switch {
	case s.openErr != nil:
		return s.openErr
	case s.life.Err() != nil:
		return errEnded
	case s.page.Err() != nil && s.attended:
		return problem.New(s.page.Err(), "the operator can press R to reset the session")
	default:
		return s.page.Err()
	}
}

// admit is the preflight and the gate's rule for a call of a registered tool.
func (s *Session) admit(call Intent, tool browser.Tool) (gate.Rule, *Refusal) {
	rule := s.policy.For(call.Actor, tool.Tool)
	if rule.Access == witness.AccessDeny {
		return rule, Refuse(witness.CodeForbidden, "%s is forbidden: %s", call.Tool, rule.Reason)
	}
	if call.Step.SkipPreflight || call.checkedFor != 0 && call.checkedFor == tool.Registration {
		return rule, nil
	}
	if err := s.surface.schema(tool).Check(call.Arguments); err != nil {
		return rule, Refuse(witness.CodeInvalidArguments, "%s: %v", call.Tool, err)
	}
	return rule, nil
}

// Preflight checks a call ahead of its time, if its tool is registered already. A rejection is recorded as its result.
func (s *Session) Preflight(call Intent) (rejected bool, err error) {
	tool, registered := s.tool(call.Tool)
	if !registered {
		return false, nil
	}
	_, refusal := s.admit(call, tool)
	if refusal == nil || refusal.Code != witness.CodeInvalidArguments {
		return false, nil
	}
	s.learnArguments(call.ToolCall)
	c, err := s.recordIntent(call, true)
	if err != nil {
		return true, err
	}
	s.refuse(c, refusal)
	c.cancel()
	_, err = c.Answer(context.Background())
	return true, err
}

// AwaitTool waits, as a step does, for a tool to be registered. The name "" stands for any tool.
func (s *Session) AwaitTool(ctx context.Context, name string) bool {
	_, refusal := s.awaitTool(ctx, Intent{Actor: witness.Step, ToolCall: witness.ToolCall{Tool: name}})
	return refusal == nil
}

func (s *Session) awaitTool(ctx context.Context, call Intent) (browser.Tool, *Refusal) {
	unseen := witness.Tool{Name: call.Tool}
	if rule := s.policy.For(call.Actor, unseen); rule.Access == witness.AccessDeny {
		return browser.Tool{}, Refuse(witness.CodeForbidden, "%s is forbidden: %s", call.Tool, rule.Reason)
	}
	if _, isCommand := s.commandAction(call.Tool); isCommand {
		tool, _ := s.tool(call.Tool)
		return tool, nil
	}
	patience := max(stepToolWait, s.Scenario.Timeout)
	if role := call.Actor.Role(); call.Step.Call == "" && (role == witness.Agent || role == witness.Operator) {
		patience = liveToolWait
	}
	// A tool that has just been waited for in vain is not waited for twice.
	patience -= s.surface.missedFor(call.Tool)
	waiting, cancel := context.WithTimeout(ctx, max(patience, time.Millisecond))
	defer cancel()
	tool, err := s.page.WaitTool(waiting, call.Tool)
	switch {
	case err == nil:
		return tool, nil
	case ctx.Err() != nil:
		return tool, notSent(call.Tool, ctx.Err())
	case s.usable() != nil:
		return tool, notSent(call.Tool, s.usable())
	}
	// A page may be slow to start, or have registered the tool though it never finishes loading.
	s.page.AwaitStartup(ctx)
	if tool, registered := s.tool(call.Tool); registered {
		return tool, nil
	}
	s.surface.miss(call.Tool, patience)
	return tool, s.missing(ctx, call)
}

func (s *Session) missing(ctx context.Context, call Intent) *Refusal {
	if err := s.whyLoginLacksTool(ctx); err != nil {
		return Refuse(witness.CodeUnavailable, "there is no tool %s: %s", call.Tool, problem.Sentence(err))
	}
	var names []string
	for _, tool := range s.Tools(call.Actor) {
		names = append(names, tool.Name)
	}
	if len(names) == 0 {
		return Refuse(witness.CodeUnknownTool, "there is no tool %s: %s", call.Tool, s.WhyNoTools(ctx))
	}
	if reason := s.page.Unlisted(); reason != "" {
		return Refuse(witness.CodeUnknownTool, "there is no tool %s in the list: %s; %s", call.Tool, reason, fewerTools)
	}
	const mostNames = 12
	return Refuse(witness.CodeUnknownTool, "there is no tool %s; the nearest is %s (the page has %s)%s",
		call.Tool, problem.Nearest(call.Tool, names), strings.Join(names[:min(len(names), mostNames)], ", "), s.page.ScriptsNote())
}

// binding is all that an approval rests on, besides the call's own arguments, which never change.
type binding struct {
	// registration stands for the origin, the document and the tool.
	registration uint64
	state        witness.Observation
	writes       int64
}

func (s *Session) bind(tool browser.Tool, state witness.Observation) binding {
	stable := state.Stable()
	for i, reading := range stable {
		// A title may count down or count messages, and no scenario can mark it volatile.
		if reading.Name == check.PageRoot && reading.Unavailable == "" {
			stable[i].Value = reading.Value.With("title", value.Value{})
		}
	}
	return binding{tool.Registration, stable, s.writes.Load()}
}

// voidedBy says what has changed since b was approved, or "" when the approval stands.
func (b binding) voidedBy(now binding) string {
	changes := b.state.Changes(now.state)
	switch {
	case b.registration != now.registration:
		return "the page or its tool was replaced"
	case len(changes) > 0:
		return changes[0].Path + " changed"
	case !b.state.Same(now.state):
		return "what can be observed changed"
	case b.writes != now.writes:
		return "another call ran"
	default:
		return ""
	}
}

func askedAgain(voided string) string {
	return record.AskedAgain + voided + " after it was first asked"
}

// ask puts a call to the operator and, if it is approved, returns what the approval is bound to.
func (s *Session) ask(c *Call, tool browser.Tool, rule gate.Rule) (*binding, *Refusal) {
	c.setStatus(witness.StatusPending)
	if err := s.takeTurn(c.ctx); err != nil {
		return nil, notSent(tool.Name, err)
	}
	state := s.observers.Read(c.ctx)
	bound := s.bind(tool, state)
	s.yieldTurn()
	if c.ctx.Err() != nil {
		return nil, notSent(tool.Name, c.ctx.Err())
	}
	s.see(state)
	question := s.question(c, record.RequestOpened{About: record.RequestCall, Origin: tool.Origin,
		Calls: []witness.ToolCall{s.shown(c.intent.ToolCall)}, Reason: rule.Reason}, state)
	question.Allowable = rule.Allowable
	ruling, err := s.gate.Ask(c.ctx, question)
	if err != nil {
		return nil, notSent(tool.Name, err)
	}
	if ruling.Decision != record.Approved {
		return nil, refusalOf(ruling, tool.Name, rule)
	}
	c.approve()
	if ruling.Allow {
		s.allow(ruling.By, tool.Tool)
	}
	return &bound, nil
}

func (s *Session) question(c *Call, opened record.RequestOpened, state witness.Observation) gate.Question {
	question := gate.Question{RequestOpened: opened, Scope: s.Scope, Actor: witness.Page, State: state}
	if c != nil {
		question.CallID, question.Actor, question.Scripted = c.ID, c.intent.Actor, c.intent.Scripted
		c.mu.Lock()
		c.asked = true
		c.mu.Unlock()
	}
	return question
}

func refusalOf(ruling gate.Ruling, tool string, rule gate.Rule) *Refusal {
	switch ruling.Decision {
	case record.Denied:
		return Refuse(witness.CodeDenied, "%s was %s", tool, ruling.Denial())
	case record.Expired:
		return Refuse(witness.CodeExpired, "%s was not sent: no operator answered in time", tool)
	case record.Unasked:
		refusal := Refuse(witness.CodeNobodyToAsk, "%s was not sent: %s, and there is nobody to ask", tool, rule.Reason)
		if rule.Allowable {
			refusal.Message += "; --allow " + tool + " would let it run"
		}
		return refusal
	default:
		return notSent(tool, context.Canceled)
	}
}
