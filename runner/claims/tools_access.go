// Which claims and ledger entries an agent may read or cite.

package claims

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/claims"
	"crosscheck/witness/record"
)

// private are the kinds that repeat a claim's text or tell of its review.
var private = []record.Kind{record.KindAgentActed, record.KindRequestOpened, record.KindRemark,
	record.KindRetrieved, record.KindLapsed, record.KindDrafted, record.KindIssued}

// mayCite keeps a claim from resting on another as if that were evidence. Whether a quote matches tells what an entry
// holds, so it also keeps the caller from what it may not read.
func (r toolCall) mayCite(cited agent.Cited) error {
	entry, err := r.Evidence(cited.ID)
	switch {
	case err != nil:
		return nil //nolint:nilerr // the claim is entered as blocked
	case entry.Kind == record.KindClaim:
		return engine.Refuse(witness.CodeBadEvidence, "%s is a claim, not evidence; name it under depends_on", cited.ID)
	case entry.Actor == r.Actor:
		return nil
	case cited.Quote != "" && slices.Contains(private, entry.Kind):
		return engine.Refuse(witness.CodeBadEvidence, "%s is not yours to quote", cited.ID)
	}
	covered, err := r.covers(entry)
	if err == nil && !covered {
		return engine.Refuse(witness.CodeBadEvidence, "%s is from a session that your credential does not cover", cited.ID)
	}
	return err
}

// covers reports whether an entry is of the caller's session, its forks or its own runs, or else of a session that
// none of the credentials in its name is kept from.
func (r toolCall) covers(entry record.Entry) (bool, error) {
	if entry.Run == "" {
		return true, nil
	}
	session := entry.Session
	for start, err := range r.live.Engine().Ledger().Entries(ledger.Query{Run: entry.Run,
		Kinds: []record.Kind{record.KindRunStarted}, Limit: 1}) {
		if err != nil || start.Actor == r.Actor {
			return err == nil, err
		}
		started, _ := record.Decode[record.RunStarted](start)
		session = cmp.Or(started.Parent, session)
	}
	all, err := r.Credentials()
	return session == r.Session || !slices.ContainsFunc(all, func(c agent.Credential) bool {
		return c.Actor() == r.Actor && c.Valid(time.Now()) && len(c.Sessions) > 0 && !slices.Contains(c.Sessions, session)
	}), err
}

func (r toolCall) mayRead(scope string) bool {
	return len(r.Scopes) == 0 || slices.Contains(r.Scopes, scope)
}

func (r toolCall) checkScope(scope string) error {
	if r.mayRead(scope) {
		return nil
	}
	return engine.Refuse(witness.CodeForbiddenScope, "your credential does not cover that scope; it covers %s",
		strings.Join(r.Scopes, ", "))
}

// unnamed stands for a scope whose name is so far only another agent's prose.
const unnamed = "(not admitted)"

// workspace is the workspace without what the caller may not read. Named are scopes that it has just spelled out itself.
func (r toolCall) workspace(named ...string) (Workspace, error) {
	w, err := r.Workspace()
	w.Claims = slices.DeleteFunc(w.Claims, func(c claims.Standing) bool { return !r.mayRead(c.Scope) })
	w.Activity = slices.DeleteFunc(w.Activity, func(e claims.Event) bool { return e.Scope != "" && !r.mayRead(e.Scope) })
	known := map[string]bool{"": true, scopeOf(r.live): true}
	for _, scope := range slices.Concat(named, r.Scopes) {
		known[scope] = true
	}
	for _, claim := range w.Claims {
		known[claim.Scope] = known[claim.Scope] || claim.By == r.Actor || claim.State == claims.Admitted
	}
	for i, claim := range w.Claims {
		if !known[claim.Scope] {
			w.Claims[i].Scope = unnamed
		}
	}
	for i, event := range w.Activity {
		if !known[event.Scope] && event.Actor != r.Actor {
			w.Activity[i].Scope = unnamed
		}
	}
	return w, err
}

func (r toolCall) claim(id witness.EvidenceID) (claims.Standing, error) {
	w, err := r.workspace()
	claim, found := w.Claims.Of(id)
	if err == nil && !found {
		err = noSuchClaim(id)
	}
	return claim, err
}
