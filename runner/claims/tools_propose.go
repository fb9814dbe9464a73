// The agent tools that submit evidence, propose a claim and comment on one.

package claims

import (
	"context"
	"time"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/claims"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

type submitInput struct {
	Text   string `json:"text"`
	Source string `json:"source" jsonschema:"where the text comes from"`
}

type submitResult struct {
	// The call's id is the evidence's too, so that either can be cited.
	CallID    witness.EvidenceID `json:"call_id"`
	ID        witness.EvidenceID `json:"evidence_id"`
	Digest    record.Digest      `json:"digest"`
	Witnessed bool               `json:"witnessed"`
	Next      string             `json:"next"`
}

func submit(_ context.Context, r toolCall, in submitInput) (submitResult, error) {
	cited, err := r.Submit(r.Actor, record.Submitted(in))
	return submitResult{cited.ID, cited.ID, cited.Digest, cited.Witnessed, "agent: cite it in propose_claim"}, err
}

type proposeInput struct {
	Statement   string               `json:"statement" jsonschema:"one fact, in a sentence or two"`
	Scope       string               `json:"scope" jsonschema:"whom it is for; get_workspace_summary names this site's scope"`
	Evidence    []agent.Cited        `json:"evidence" jsonschema:"ids of ledger entries or submitted texts, each alone or with a quote from it"`
	Expires     string               `json:"expires,omitempty" jsonschema:"an RFC 3339 time"`
	DependsOn   []witness.EvidenceID `json:"depends_on,omitempty"`
	Contradicts []witness.EvidenceID `json:"contradicts,omitempty"`
	Supersedes  []witness.EvidenceID `json:"supersedes,omitempty"`
	Revises     witness.EvidenceID   `json:"revises,omitempty" jsonschema:"the claim that this is a new wording of"`
	Check       value.Value          `json:"check,omitempty" jsonschema:"a check on observed state, such as {path: service.cache, equals: enabled}; the claim returns to review when it fails"`
}

func propose(_ context.Context, r toolCall, in proposeInput) (stateResult, error) {
	claim := record.Claim{Statement: in.Statement, Scope: in.Scope, DependsOn: in.DependsOn, Contradicts: in.Contradicts,
		Supersedes: in.Supersedes, Revises: in.Revises, Check: in.Check}
	if err := r.checkScope(in.Scope); err != nil {
		return stateResult{}, err
	}
	if in.Expires != "" && claim.Expires.UnmarshalText([]byte(in.Expires)) != nil {
		return stateResult{}, engine.Refuse(witness.CodeInvalidArguments, "expires must be a time such as %s",
			time.Now().Format(time.RFC3339))
	}
	for _, link := range (claims.Claim{Claim: claim}).Links() {
		if _, err := r.claim(link.To); err != nil {
			return stateResult{}, err
		}
	}
	for _, cited := range in.Evidence {
		if err := r.mayCite(cited); err != nil {
			return stateResult{}, err
		}
		claim.Evidence = append(claim.Evidence, record.Citation{ID: cited.ID, Quote: cited.Quote})
	}
	proposed, err := r.Propose(r.Actor, r.live, claim)
	return r.stateOf(proposed), err
}

type noteInput struct {
	claimInput
	Note string `json:"note,omitempty"`
}

func openReview(ctx context.Context, r toolCall, in noteInput) (stateResult, error) {
	if _, err := r.claim(in.ID); err != nil {
		return stateResult{}, err
	}
	if err := r.Flag(r.Actor, r.live, in.ID, in.Note); err != nil {
		return stateResult{}, err
	}
	return reviewState(ctx, r, in.claimInput)
}

type respondInput struct {
	claimInput
	Response string `json:"response"`
}

func respond(ctx context.Context, r toolCall, in respondInput) (stateResult, error) {
	if _, err := r.claim(in.ID); err != nil {
		return stateResult{}, err
	}
	if err := r.Remark(r.Actor, record.Remark{ClaimID: in.ID, About: record.RemarkResponse, Text: in.Response}); err != nil {
		return stateResult{}, err
	}
	return reviewState(ctx, r, in.claimInput)
}
