package engine

import (
	"context"
	"slices"

	"crosscheck/runner/browser"
	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

// grant is a proposal's approval, as one of its calls carries it.
type grant struct {
	// bound is set for the first call. The state is checked once, since each call changes it for the next.
	bound *binding
	// tool is what the operator was shown, or nil for a tool that an earlier call has yet to bring.
	tool   *witness.Tool
	origin string
}

// covers reports whether the approval was for this tool.
func (g *grant) covers(tool browser.Tool) bool {
	if g.tool == nil {
		return tool.Origin == g.origin
	}
	return sameListing(record.ListedTool{Tool: *g.tool}, record.ListedTool{Tool: tool.Tool})
}

// Proposable refuses calls that could never be applied: denied tools, a missing first tool, or bad arguments.
func (s *Session) Proposable(calls []witness.ToolCall) error {
	if err := s.usable(); err != nil {
		return err
	}
	for i, call := range calls {
		tool, registered := s.tool(call.Tool)
		if !registered && i == 0 {
			return s.missing(s.life, Intent{Actor: witness.Agent, ToolCall: call})
		}
		tool.Name = call.Tool
		if _, refusal := s.admit(Intent{Actor: witness.Operator, ToolCall: call}, tool); refusal != nil {
			return refusal
		}
	}
	return nil
}

// Propose asks for one approval of an ordered list of calls, and then makes them as the operator who gave it.
// It stops at the first that is not ok. Once they are approved, ctx no longer matters.
func (s *Session) Propose(ctx context.Context, actor witness.Actor, calls []witness.ToolCall, message string) ([]judge.Call, *Refusal) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	operator, grants, refusal := s.approveAll(ctx, actor, calls, message)
	if refusal != nil {
		return nil, refusal
	}
	var results []judge.Call
	for i, call := range calls {
		result, err := s.Make(context.Background(), Intent{Actor: operator, ToolCall: call, grant: &grants[i]})
		if err != nil {
			return results, notSent(call.Tool, err)
		}
		if results = append(results, result); result.Status != witness.StatusOK {
			break
		}
	}
	return results, nil
}

const theProposal = "the proposal"

func (s *Session) approveAll(ctx context.Context, actor witness.Actor, calls []witness.ToolCall, message string) (witness.Actor, []grant, *Refusal) {
	opened := record.RequestOpened{About: record.RequestProposal, Message: message, Reason: "only the operator applies a proposal"}
	for _, call := range calls {
		opened.Calls = append(opened.Calls, s.shown(call))
	}
	var operator witness.Actor
	var approved []grant
	for {
		grants, state, err := s.grantsFor(ctx, calls)
		if err != nil {
			return "", nil, notSent(theProposal, err)
		}
		if approved != nil {
			voided := approved[0].bound.voidedBy(*grants[0].bound)
			if voided == "" && !slices.EqualFunc(approved, grants, sameTool) {
				voided = "one of its tools was replaced"
			}
			if voided == "" {
				return operator, approved, nil
			}
			opened.Reason = askedAgain(voided)
		}
		opened.Origin = grants[0].origin
		var refusal *Refusal
		if operator, refusal = s.askOperator(ctx, actor, opened, state, theProposal); refusal != nil {
			return "", nil, refusal
		}
		approved = grants
	}
}

func sameTool(a, b grant) bool {
	return (a.tool == nil) == (b.tool == nil) && (a.tool == nil || a.covers(browser.Tool{Tool: *b.tool}))
}

func (s *Session) grantsFor(ctx context.Context, calls []witness.ToolCall) (grants []grant, state witness.Observation, err error) {
	err = s.inTurn(ctx, func() error {
		state = s.observers.Read(ctx)
		first, _ := s.tool(calls[0].Tool)
		for _, call := range calls {
			g := grant{origin: first.Origin}
			if tool, registered := s.tool(call.Tool); registered {
				g.tool = &tool.Tool
			}
			grants = append(grants, g)
		}
		grants[0].bound = new(s.bind(first, state))
		return ctx.Err()
	})
	return grants, state, err
}

// Ask puts a question that sends no call to the operator, and returns who approved it.
func (s *Session) Ask(ctx context.Context, actor witness.Actor, opened record.RequestOpened, subject string) (witness.Actor, error) {
	opened.Origin = s.URL()
	operator, refusal := s.askOperator(ctx, actor, opened, s.history.lastSeen(), subject)
	if refusal != nil {
		return "", refusal
	}
	return operator, nil
}

func (s *Session) askOperator(ctx context.Context, actor witness.Actor, opened record.RequestOpened, state witness.Observation, subject string) (witness.Actor, *Refusal) {
	ruling, err := s.gate.Ask(ctx, gate.Question{RequestOpened: opened, Scope: s.Scope, Actor: actor, State: state})
	if err != nil {
		return "", notSent(subject, err)
	}
	if ruling.Decision != record.Approved {
		return "", refusalOf(ruling, subject, gate.Rule{Reason: opened.Reason})
	}
	return ruling.By, nil
}
