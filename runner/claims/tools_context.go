// The agent tool get_current_context, which gives the admitted claims.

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

func currentContext(ctx context.Context, r toolCall, in contextInput, bytes int) (claims.Context, error) {
	if _, isID := record.SeqOf(in.Cursor); in.Cursor != "" && !isID {
		return claims.Context{}, engine.Refuse(witness.CodeInvalidArguments,
			"the cursor is not the next_cursor of an earlier context")
	}
	scope := cmp.Or(in.Scope, scopeOf(r.live))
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

func getContext(ctx context.Context, r toolCall, in contextInput) (contextResult, error) {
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
	scopes := append([]string{scopeOf(r.live)}, r.Scopes...)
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

// ContextFor returns what gives an agent the context of its session's scope, or nil where it may not read that.
func ContextFor(service *Service) func(context.Context, agent.Caller, *engine.Session) (*claims.Context, error) {
	return func(ctx context.Context, caller agent.Caller, live *engine.Session) (*claims.Context, error) {
		r := toolCall{service, caller, live}
		if !r.mayRead(scopeOf(live)) {
			return nil, nil
		}
		served, err := currentContext(ctx, r, contextInput{Task: "incident_snapshot"}, snapshotContextBytes)
		return &served, err
	}
}
