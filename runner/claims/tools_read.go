package claims

import (
	"cmp"
	"context"
	"slices"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/claims"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
)

const mostListed = 100

// A page of the context takes at most half of a result, so that nothing beside it can have it cut.
const (
	contextBytes = agent.PageBytes * 3 / 5
	// A snapshot has much else to hold.
	snapshotContextBytes = contextBytes / 2
)

type contextInput struct {
	Scope  string             `json:"scope,omitempty" jsonschema:"this site's scope if left out"`
	Task   string             `json:"task,omitempty" jsonschema:"what you need it for; it goes into the activity log"`
	Cursor witness.EvidenceID `json:"cursor,omitempty" jsonschema:"the next_cursor of an earlier context of this scope, for more claims"`
}

func currentContext(ctx context.Context, r request, in contextInput, bytes int) (claims.Context, error) {
	if _, isID := record.SeqOf(in.Cursor); in.Cursor != "" && !isID {
		return claims.Context{}, engine.Refuse(witness.CodeInvalidArguments, "the cursor is not the next_cursor of an earlier context")
	}
	scope := cmp.Or(in.Scope, ScopeOf(r.live))
	if err := r.checkScope(scope); err != nil {
		return claims.Context{}, err
	}
	served, err := r.Context(ctx, r.Actor, r.live, scope, in.Task, claims.Page{From: in.Cursor, Bytes: bytes})
	served.Withheld = latest(served.Withheld)
	return served, err
}

type contextResult struct {
	claims.Context
	// Scopes, for a scope with no claim at all, are those to ask for instead.
	Scopes []string `json:"readable_scopes,omitempty"`
	Next   string   `json:"next,omitempty"`
}

func getContext(ctx context.Context, r request, in contextInput) (contextResult, error) {
	served, err := currentContext(ctx, r, in, contextBytes)
	result := contextResult{Context: served}
	if served.NextCursor != "" {
		result.Next = "agent: there are more claims; ask again with next_cursor as cursor"
	}
	if err != nil || in.Cursor != "" || len(served.Claims)+len(served.Withheld) > 0 {
		return result, err
	}
	w, err := r.Workspace()
	// Only an admitted claim's scope is named: any other is an agent's own text.
	scopes := append([]string{ScopeOf(r.live)}, r.Scopes...)
	for _, claim := range w.Claims {
		if claim.Current() {
			scopes = append(scopes, claim.Scope)
		}
	}
	slices.Sort(scopes)
	result.Scopes = latest(slices.DeleteFunc(slices.Compact(scopes), func(scope string) bool { return !r.mayRead(scope) }))
	if !slices.Contains(result.Scopes, served.Scope) {
		result.Next = "agent: no claim has that scope; ask for one of readable_scopes"
	}
	return result, err
}

func latest[T any](items []T) []T { return report.List(items[max(0, len(items)-mostListed):]) }

type summaryResult struct {
	// Scope is this site's.
	Scope         string               `json:"scope"`
	States        map[claims.State]int `json:"states"`
	Scopes        map[string]int       `json:"scopes"`
	Queue         int                  `json:"queue"`
	Drafts        int                  `json:"drafts"`
	PolicyVersion int                  `json:"policy_version"`
}

func summary(_ context.Context, r request, _ struct{}) (summaryResult, error) {
	w, err := r.workspace()
	result := summaryResult{Scope: ScopeOf(r.live), States: map[claims.State]int{}, Scopes: map[string]int{},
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
func (r request) mayReadText(claim claims.Standing) bool {
	return claim.By == r.Actor && claim.State.InQueue()
}

func (r request) brief(claim claims.Standing) brief {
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

func queue(_ context.Context, r request, in queueInput) (queueResult, error) {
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

func (r request) stateOf(claim claims.Standing) stateResult {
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
func (r request) events(all []claims.Event) []claims.Event {
	events := slices.Clone(latest(all))
	for i, event := range events {
		if event.Actor != r.Actor && event.Actor.Role() != witness.Operator {
			events[i].Text = ""
		}
	}
	return events
}

func reviewState(_ context.Context, r request, in claimInput) (stateResult, error) {
	claim, err := r.claim(in.ID)
	return r.stateOf(claim), err
}

func runChecks(ctx context.Context, r request, in claimInput) (stateResult, error) {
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

func lineage(_ context.Context, r request, in claimInput) (lineageResult, error) {
	w, err := r.workspace()
	if _, found := w.Claims.Of(in.ID); !found {
		return lineageResult{}, cmp.Or(err, NoSuchClaim(in.ID))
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

func activity(_ context.Context, r request, _ struct{}) (activityResult, error) {
	w, err := r.workspace()
	return activityResult{r.events(w.Activity)}, err
}

func policy(_ context.Context, r request, _ struct{}) (record.ReviewPolicy, error) {
	w, err := r.Workspace()
	return w.Policy, err
}

type accessResult struct {
	You         witness.Actor      `json:"you"`
	Credentials []agent.Credential `json:"credentials"`
}

func access(_ context.Context, r request, _ struct{}) (accessResult, error) {
	all, err := r.Credentials()
	return accessResult{r.Actor, latest(all)}, err
}
