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

func submit(_ context.Context, r request, in submitInput) (submitResult, error) {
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

func propose(_ context.Context, r request, in proposeInput) (stateResult, error) {
	claim := record.Claim{Statement: in.Statement, Scope: in.Scope, DependsOn: in.DependsOn, Contradicts: in.Contradicts,
		Supersedes: in.Supersedes, Revises: in.Revises, Check: in.Check}
	if err := r.checkScope(in.Scope); err != nil {
		return stateResult{}, err
	}
	if in.Expires != "" && claim.Expires.UnmarshalText([]byte(in.Expires)) != nil {
		return stateResult{}, engine.Refuse(witness.CodeInvalidArguments, "expires must be a time such as %s", time.Now().Format(time.RFC3339))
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

func openReview(ctx context.Context, r request, in noteInput) (stateResult, error) {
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

func respond(ctx context.Context, r request, in respondInput) (stateResult, error) {
	if _, err := r.claim(in.ID); err != nil {
		return stateResult{}, err
	}
	if err := r.Remark(r.Actor, record.Remark{ClaimID: in.ID, About: record.RemarkResponse, Text: in.Response}); err != nil {
		return stateResult{}, err
	}
	return reviewState(ctx, r, in.claimInput)
}

type policyInput struct {
	BaseVersion   *int    `json:"base_version,omitempty" jsonschema:"the version that you read; the present one if left out"`
	MinEvidence   *int    `json:"min_evidence,omitempty"`
	Witnessed     *bool   `json:"require_witnessed,omitempty"`
	MaxLifeDays   *int    `json:"max_life_days,omitempty"`
	ModelURL      *string `json:"model_url,omitempty"`
	Model         *string `json:"model,omitempty"`
	RetentionDays *int    `json:"retention_days,omitempty"`
	BackupHours   *int    `json:"backup_hours,omitempty"`
	Reason        string  `json:"reason,omitempty"`
}

type draftResult struct {
	ID     witness.EvidenceID `json:"draft_id"`
	Status string             `json:"status"`
	Diff   []string           `json:"diff"`
	Next   string             `json:"next"`
}

func drafted(id witness.EvidenceID, diff []string) draftResult {
	return draftResult{id, "draft", diff, "operator: read the draft in the console's Admin tab, and activate it by typed code"}
}

func set[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

func draftPolicy(_ context.Context, r request, in policyInput) (draftResult, error) {
	w, err := r.Workspace()
	if err != nil {
		return draftResult{}, err
	}
	next := w.Policy
	set(&next.Version, in.BaseVersion)
	set(&next.MinEvidence, in.MinEvidence)
	set(&next.Witnessed, in.Witnessed)
	set(&next.MaxLifeDays, in.MaxLifeDays)
	set(&next.ModelURL, in.ModelURL)
	set(&next.Model, in.Model)
	set(&next.RetentionDays, in.RetentionDays)
	set(&next.BackupHours, in.BackupHours)
	diff := PolicyDiff(w.Policy, next)
	if len(diff) == 0 {
		return draftResult{}, engine.Refuse(witness.CodeInvalidArguments, "that would change nothing")
	}
	id, err := r.Draft(r.Actor, record.Drafted{BaseVersion: next.Version, Policy: &next, Reason: in.Reason})
	return drafted(id, diff), err
}

type credentialInput struct {
	Agent    string   `json:"agent" jsonschema:"the agent's name in the ledger"`
	Toolsets []string `json:"toolsets" jsonschema:"of page, incident, eval and claims"`
	Sessions []string `json:"sessions,omitempty" jsonschema:"all if left out"`
	Scopes   []string `json:"scopes,omitempty" jsonschema:"the claim scopes that it covers; all if left out"`
	Hours    uint16   `json:"hours,omitempty" jsonschema:"how long it lasts; a week if left out"`
	Reason   string   `json:"reason,omitempty"`
}

func draftCredential(_ context.Context, r request, in credentialInput) (draftResult, error) {
	w, err := r.Workspace()
	if err != nil {
		return draftResult{}, err
	}
	grant := record.Grant{Agent: in.Agent, Toolsets: in.Toolsets, Sessions: in.Sessions, Scopes: in.Scopes,
		LifetimeSeconds: int64(in.Hours) * int64(time.Hour.Seconds())}
	id, err := r.Draft(r.Actor, record.Drafted{BaseVersion: w.Policy.Version, Grant: &grant, Reason: in.Reason})
	return drafted(id, agent.DescribeGrant(grant)), err
}
