package incident

import (
	"cmp"
	"context"
	"fmt"
	"time"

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
		state.Next = fmt.Sprintf("operator: press a in the console to review the proposal; agent: call wait_for_call with call_id %s", p.ProposalID)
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

func stage(ctx context.Context, r request, in stageInput) (*proposalState, error) {
	if in.Revision != nil {
		if err := r.CheckRevision(*in.Revision); err != nil {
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

// Proposals lets wait_for_call wait for a proposal.
func Proposals(responders *Service) pagetools.Waiter {
	return func(ctx context.Context, caller agent.Caller, id witness.EvidenceID) (value.Value, bool) {
		responder, err := responders.Of(caller.Session)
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

type handoffInput struct {
	Revision  int                  `json:"revision" jsonschema:"the incident revision that you saw"`
	Summary   string               `json:"summary" jsonschema:"what is known, and what has been done"`
	NextSteps string               `json:"next_steps,omitempty" jsonschema:"what to do next, as one text"`
	Evidence  []witness.EvidenceID `json:"evidence,omitempty" jsonschema:"call_id or evidence_id values of earlier results"`
}

func handOff(_ context.Context, r request, in handoffInput) (*incidentState, error) {
	written, err := r.HandOff(r.Actor, in.Revision, record.Handoff{Summary: in.Summary, Next: in.NextSteps, Evidence: in.Evidence})
	return stateOf(written), err
}

type handoffResult struct {
	*incidentState
	Untrusted string          `json:"untrusted,omitempty"`
	Handoff   *record.Handoff `json:"handoff"`
	Cited     []cited         `json:"cited,omitempty"`
}

// cited is what the ledger itself says of a handoff's evidence.
type cited struct {
	ID    witness.EvidenceID `json:"id"`
	Kind  record.Kind        `json:"kind"`
	Actor witness.Actor      `json:"actor"`
	Time  time.Time          `json:"time"`
}

func readHandoff(_ context.Context, r request, _ struct{}) (handoffResult, error) {
	current, err := r.Current()
	result := handoffResult{incidentState: stateOf(current), Handoff: current.Handoff}
	if err != nil || current.Handoff == nil {
		return result, err
	}
	result.Untrusted = "The handoff: " + untrusted
	for _, id := range current.Handoff.Evidence {
		if entry, err := r.Live().Engine().Entry(id); err == nil {
			result.Cited = append(result.Cited, cited{id, entry.Kind, entry.Actor, entry.Time})
		}
	}
	return result, nil
}

type verifyResult struct {
	ID witness.EvidenceID `json:"receipt"`
	record.Receipt
	Revision int `json:"revision"`
}

func verify(ctx context.Context, r request, _ struct{}) (verifyResult, error) {
	receipt, id, err := r.Verify(ctx, r.Actor)
	if err != nil {
		return verifyResult{}, err
	}
	current, err := r.Current()
	return verifyResult{id, receipt, current.Revision}, err
}

type resolveInput struct {
	Revision int                `json:"revision" jsonschema:"the incident revision that you saw"`
	Receipt  witness.EvidenceID `json:"receipt,omitempty" jsonschema:"the receipt from run_verification"`
	Summary  string             `json:"summary" jsonschema:"the cause and the fix"`
}

type resolveResult struct {
	*incidentState
	Status witness.Status `json:"status"`
	Next   string         `json:"next,omitempty"`
}

func resolve(ctx context.Context, r request, in resolveInput) (resolveResult, error) {
	written, err := r.Resolve(ctx, r.Actor, in.Revision, record.Resolution{Receipt: in.Receipt, Summary: in.Summary})
	if written.Status != record.IncidentResolved {
		return resolveResult{stateOf(written), witness.StatusPending, "operator: press a in the console to sign off; agent: read incident_snapshot later"}, err
	}
	return resolveResult{incidentState: stateOf(written), Status: witness.StatusOK}, err
}
