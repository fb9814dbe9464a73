// The agent tool mitigation_stage, and the wait for its proposal.

package incident

import (
	"cmp"
	"context"
	"fmt"

	"crosscheck/runner/agent"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

type stageInput struct {
	Fork      string               `json:"fork,omitempty" jsonschema:"the fork whose actions to propose"`
	Calls     []callInput          `json:"calls,omitempty" jsonschema:"in place of fork, where there is no twin; marked not rehearsed"`
	Rationale string               `json:"rationale" jsonschema:"why this fix, for the operator"`
	Evidence  []witness.EvidenceID `json:"evidence,omitempty" jsonschema:"call_id or evidence_id values of earlier results"`
	Revision  *int                 `json:"revision,omitempty" jsonschema:"the incident revision that you saw"`
}

type proposalState struct {
	CallID witness.EvidenceID `json:"call_id"`
	record.ProposalEnded
	record.ProposalStaged
	Rehearsed bool `json:"rehearsed"`
	// Recovered and Findings say what the live site then did, once it has been watched.
	Recovered       *bool             `json:"recovered,omitempty"`
	RecoverySeconds *float64          `json:"recovery_seconds,omitempty"`
	Findings        []witness.Finding `json:"findings"`
	Next            string            `json:"next,omitempty"`
}

func describe(p *board.Proposal) *proposalState {
	if p == nil {
		return nil
	}
	state := &proposalState{CallID: p.ProposalID, ProposalEnded: p.ProposalEnded, ProposalStaged: p.ProposalStaged,
		Rehearsed: p.Rehearsed(), Findings: []witness.Finding{}}
	if p.Watched != nil {
		state.Recovered, state.RecoverySeconds = new(p.Watched.Observed.Recovered), p.Watched.Observed.RecoverySeconds
		if p.Watched.Finding != nil {
			state.Findings = append(state.Findings, *p.Watched.Finding)
		}
	}
	switch {
	case p.Status == record.ProposalPending:
		state.Next = fmt.Sprintf(
			"operator: press a in the console to review the proposal; agent: call wait_for_call with call_id %s", p.ProposalID)
	case p.Status == record.ProposalUnknown:
		state.Next = "agent: it may have been applied; read the site's state, or call run_verification, before staging it again"
	case p.Code == witness.CodeNobodyToAsk:
		state.Next = "operator: only a person at a console can apply a proposal; open one with crosscheck TARGET"
	}
	return state
}

func proposalIn(responder *Responder, id witness.EvidenceID) (state *proposalState) {
	responder.Live().View(func(run *board.Run) { state = describe(run.ProposalWithID(id)) })
	return state
}

func stage(ctx context.Context, r toolCall, in stageInput) (*proposalState, error) {
	if in.Revision != nil {
		if err := r.refuseStale(*in.Revision); err != nil {
			return nil, err
		}
	}
	staged := record.ProposalStaged{Fork: in.Fork, Rationale: in.Rationale, Evidence: in.Evidence}
	for _, call := range in.Calls {
		staged.Calls = append(staged.Calls, witness.ToolCall(call))
	}
	id, err := r.Stage(r.Actor, staged)
	if err != nil {
		return nil, err
	}
	if !r.Live().Attended() {
		r.AwaitProposal(ctx, id) // with nobody to ask, it ends at once
	}
	return proposalIn(r.Responder, id), nil
}

// ProposalWaiter lets wait_for_call wait for a proposal.
func ProposalWaiter(service *Service) pagetools.Waiter {
	return func(ctx context.Context, caller agent.Caller, id witness.EvidenceID) (value.Value, bool) {
		responder, err := service.Of(caller.Session)
		if err != nil || proposalIn(responder, id) == nil {
			return value.Value{}, false
		}
		responder.AwaitProposal(ctx, id)
		state := proposalIn(responder, id)
		state.Next = cmp.Or(state.Next, responder.Live().Engine().Next(caller.Session).String())
		result, err := value.From(state)
		return result, err == nil
	}
}
