// The agent tools that hand an incident off, verify its recovery and resolve it.

package incident

import (
	"context"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

type handoffInput struct {
	Revision  int                  `json:"revision" jsonschema:"the incident revision that you saw"`
	Summary   string               `json:"summary" jsonschema:"what is known, and what has been done"`
	NextSteps string               `json:"next_steps,omitempty" jsonschema:"what to do next, as one text"`
	Evidence  []witness.EvidenceID `json:"evidence,omitempty" jsonschema:"call_id or evidence_id values of earlier results"`
}

func handOff(_ context.Context, r toolCall, in handoffInput) (*incidentState, error) {
	written, err := r.HandOff(r.Actor, in.Revision,
		record.Handoff{Summary: in.Summary, Next: in.NextSteps, Evidence: in.Evidence})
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

func readHandoff(_ context.Context, r toolCall, _ struct{}) (handoffResult, error) {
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

func verify(ctx context.Context, r toolCall, _ struct{}) (verifyResult, error) {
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

func resolve(ctx context.Context, r toolCall, in resolveInput) (resolveResult, error) {
	written, err := r.Resolve(ctx, r.Actor, in.Revision, record.Resolution{Receipt: in.Receipt, Summary: in.Summary})
	if written.Status != record.IncidentResolved {
		return resolveResult{stateOf(written), witness.StatusPending,
			"operator: press a in the console to sign off; agent: read incident_snapshot later"}, err
	}
	return resolveResult{incidentState: stateOf(written), Status: witness.StatusOK}, err
}
