// The agent tools that draft a change of the policy or a credential, for an operator to activate.

package claims

import (
	"context"
	"time"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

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

func draftPolicy(_ context.Context, r toolCall, in policyInput) (draftResult, error) {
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

func draftCredential(_ context.Context, r toolCall, in credentialInput) (draftResult, error) {
	w, err := r.Workspace()
	if err != nil {
		return draftResult{}, err
	}
	grant := record.Grant{Agent: in.Agent, Toolsets: in.Toolsets, Sessions: in.Sessions, Scopes: in.Scopes,
		LifetimeSeconds: int64(in.Hours) * int64(time.Hour.Seconds())}
	id, err := r.Draft(r.Actor, record.Drafted{BaseVersion: w.Policy.Version, Grant: &grant, Reason: in.Reason})
	return drafted(id, agent.DescribeGrant(grant)), err
}
