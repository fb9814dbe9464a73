// The agent tools that read the queue, the policy and the credentials.

package claims

import (
	"cmp"
	"context"
	"slices"

	"crosscheck/runner/agent"
	"crosscheck/witness"
	"crosscheck/witness/claims"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
)

type summaryResult struct {
	// Scope is this site's.
	Scope         string               `json:"scope"`
	States        map[claims.State]int `json:"states"`
	Scopes        map[string]int       `json:"scopes"`
	Queue         int                  `json:"queue"`
	Drafts        int                  `json:"drafts"`
	PolicyVersion int                  `json:"policy_version"`
}

func summary(_ context.Context, r toolCall, _ struct{}) (summaryResult, error) {
	w, err := r.workspace()
	result := summaryResult{Scope: scopeOf(r.live), States: map[claims.State]int{}, Scopes: map[string]int{},
		Drafts: len(w.Drafts), PolicyVersion: w.Policy.Version}
	for _, claim := range w.Claims {
		result.States[claim.State]++
		result.Scopes[claim.Scope]++
		if claim.State.InQueue() {
			result.Queue++
		}
	}
	return result, err
}

// brief is a claim in a list.
type brief struct {
	ID         witness.EvidenceID `json:"claim_id"`
	State      claims.State       `json:"state"`
	Reason     string             `json:"reason,omitempty"`
	Scope      string             `json:"scope"`
	Statement  string             `json:"statement,omitempty"`
	ProposedBy witness.Actor      `json:"proposed_by"`
}

// mayReadText lets an author see what it has in the queue. All else comes only through the context, which makes
// a claim's checks anew and records who was given it.
func (r toolCall) mayReadText(claim claims.Standing) bool {
	return claim.By == r.Actor && claim.State.InQueue()
}

func (r toolCall) brief(claim claims.Standing) brief {
	b := brief{claim.ID, claim.State, claim.Reason, claim.Scope, "", claim.By}
	if r.mayReadText(claim) {
		b.Statement = claim.Statement
	}
	return b
}

type queueInput struct {
	Scope string `json:"scope,omitempty" jsonschema:"all scopes if left out"`
}

type queueResult struct {
	Untrusted string  `json:"untrusted"`
	Claims    []brief `json:"claims"`
	// Older counts the claims before these, which do not fit.
	Older int `json:"older_left_out,omitempty"`
}

func queue(_ context.Context, r toolCall, in queueInput) (queueResult, error) {
	w, err := r.workspace(in.Scope)
	var queued []brief
	for _, claim := range w.Claims {
		if claim.State.InQueue() && (in.Scope == "" || in.Scope == claim.Scope) {
			queued = append(queued, r.brief(claim))
		}
	}
	const fixedBytes = 100
	shown, room := latest(queued), agent.PageBytes
	for i, b := range slices.Backward(shown) {
		if room -= fixedBytes + len(b.Reason) + len(b.Scope) + len(b.Statement); room < 0 {
			shown = shown[i+1:]
			break
		}
	}
	return queueResult{unreviewed, shown, len(queued) - len(shown)}, err
}

type claimInput struct {
	ID witness.EvidenceID `json:"claim_id"`
}

type stateResult struct {
	brief
	Evidence []record.Citation `json:"evidence"`
	Tests    []claims.Test     `json:"checks"`
	Links    []claims.Link     `json:"links"`
	History  []claims.Event    `json:"history"`
	Next     string            `json:"next"`
}

func (r toolCall) stateOf(claim claims.Standing) stateResult {
	result := stateResult{brief: r.brief(claim), Evidence: report.List(slices.Clone(claim.Evidence)), Tests: claim.Tests,
		Links: report.List(claim.Links()), History: r.events(claim.History), Next: "agent: nothing more is needed"}
	for i := range result.History {
		result.History[i].Scope = claim.Scope
	}
	for i := range result.Evidence {
		if !r.mayReadText(claim) {
			result.Evidence[i].Quote = ""
		}
	}
	switch claim.State {
	case claims.NeedsReview:
		result.Next = "operator: review it in the console; agent: open_review draws attention to it"
	case claims.Blocked, claims.NeedsRevision:
		result.Next = "agent: propose_claim again, with revises set to " + string(claim.ID)
	}
	return result
}

// events leaves out other agents' prose, which nobody has admitted. An operator's notes stay.
func (r toolCall) events(all []claims.Event) []claims.Event {
	events := slices.Clone(latest(all))
	for i, event := range events {
		if event.Actor != r.Actor && event.Actor.Role() != witness.Operator {
			events[i].Text = ""
		}
	}
	return events
}

func reviewState(_ context.Context, r toolCall, in claimInput) (stateResult, error) {
	claim, err := r.claim(in.ID)
	return r.stateOf(claim), err
}

func runChecks(ctx context.Context, r toolCall, in claimInput) (stateResult, error) {
	if _, err := r.claim(in.ID); err != nil {
		return stateResult{}, err
	}
	if _, err := r.Check(in.ID); err != nil {
		return stateResult{}, err
	}
	return reviewState(ctx, r, in)
}

type lineageResult struct {
	Untrusted string        `json:"untrusted"`
	Claims    []brief       `json:"claims"`
	Links     []claims.Link `json:"links"`
}

func lineage(_ context.Context, r toolCall, in claimInput) (lineageResult, error) {
	w, err := r.workspace()
	if _, found := w.Claims.Of(in.ID); !found {
		return lineageResult{}, cmp.Or(err, noSuchClaim(in.ID))
	}
	family, links := w.Claims.Lineage(in.ID)
	result := lineageResult{Untrusted: unreviewed, Links: latest(links)}
	for _, id := range family[:min(len(family), mostListed)] {
		if claim, found := w.Claims.Of(id); found {
			result.Claims = append(result.Claims, r.brief(claim))
		}
	}
	return result, err
}

type activityResult struct {
	Events []claims.Event `json:"events"`
}

func activity(_ context.Context, r toolCall, _ struct{}) (activityResult, error) {
	w, err := r.workspace()
	return activityResult{r.events(w.Activity)}, err
}

func policy(_ context.Context, r toolCall, _ struct{}) (record.ReviewPolicy, error) {
	w, err := r.Workspace()
	return w.Policy, err
}

type accessResult struct {
	You         witness.Actor      `json:"you"`
	Credentials []agent.Credential `json:"credentials"`
}

func access(_ context.Context, r toolCall, _ struct{}) (accessResult, error) {
	all, err := r.Credentials()
	return accessResult{r.Actor, latest(all)}, err
}
