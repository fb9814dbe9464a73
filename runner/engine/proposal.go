package engine

import (
	"context"
	"slices"

	"crosscheck/runner/browser"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

// Proposals are lists of calls that the operator approves as one.
type Proposals struct {
	scenario  *scenarios.Scenario
	life      *lifetime
	tab       *Tab
	turn      *turn
	tools     *Tools
	access    *access
	approvals *Approvals

	makeCall func(context.Context, Intent) (judge.Call, error)
}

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

// Check refuses calls that could never be applied: denied tools, a missing first tool, or bad arguments.
func (p *Proposals) Check(calls []witness.ToolCall) error {
	if err := p.tab.usable(); err != nil {
		return err
	}
	for i, call := range calls {
		tool, registered := p.tools.find(call.Tool)
		if !registered && i == 0 {
			return p.tools.missing(p.life, Intent{Actor: witness.Agent, ToolCall: call})
		}
		tool.Name = call.Tool
		if _, refusal := p.access.admit(Intent{Actor: witness.Operator, ToolCall: call}, tool); refusal != nil {
			return refusal
		}
	}
	return nil
}

// Propose asks for one approval of an ordered list of calls, and then makes them as the operator who gave it.
// It stops at the first that is not ok. Once they are approved, ctx no longer matters.
func (p *Proposals) Propose(ctx context.Context, actor witness.Actor, calls []witness.ToolCall,
	message string) ([]judge.Call, *Refusal) {
	ctx, cancel := p.life.limit(ctx)
	defer cancel()
	operator, grants, refusal := p.approveAll(ctx, actor, calls, message)
	if refusal != nil {
		return nil, refusal
	}
	var results []judge.Call
	for i, call := range calls {
		result, err := p.makeCall(context.Background(), Intent{Actor: operator, ToolCall: call, grant: &grants[i]})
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

func (p *Proposals) approveAll(ctx context.Context, actor witness.Actor, calls []witness.ToolCall,
	message string) (witness.Actor, []grant, *Refusal) {
	opened := record.RequestOpened{About: record.RequestProposal, Message: message,
		Reason: "only the operator applies a proposal"}
	for _, call := range calls {
		opened.Calls = append(opened.Calls, shownCall(p.scenario, call))
	}
	var operator witness.Actor
	var approved []grant
	for {
		grants, state, err := p.grantsFor(ctx, calls)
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
		if operator, refusal = p.approvals.askOperator(ctx, actor, opened, state, theProposal); refusal != nil {
			return "", nil, refusal
		}
		approved = grants
	}
}

func sameTool(a, b grant) bool {
	return (a.tool == nil) == (b.tool == nil) && (a.tool == nil || a.covers(browser.Tool{Tool: *b.tool}))
}

func (p *Proposals) grantsFor(ctx context.Context,
	calls []witness.ToolCall) (grants []grant, state witness.Observation, err error) {
	err = p.turn.run(ctx, func() error {
		state = p.tab.observers.Read(ctx)
		first, _ := p.tools.find(calls[0].Tool)
		for _, call := range calls {
			g := grant{origin: first.Origin}
			if tool, registered := p.tools.find(call.Tool); registered {
				g.tool = &tool.Tool
			}
			grants = append(grants, g)
		}
		grants[0].bound = new(p.approvals.bind(first, state))
		return ctx.Err()
	})
	return grants, state, err
}
