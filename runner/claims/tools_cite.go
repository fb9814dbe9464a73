package claims

import (
	"cmp"
	"slices"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// private are the kinds that repeat a claim's text or tell of its review.
var private = []record.Kind{record.KindAgentActed, record.KindRequestOpened, record.KindRemark, record.KindRetrieved, record.KindLapsed, record.KindDrafted, record.KindIssued}

// mayCite keeps a claim from resting on another as if that were evidence. Whether a quote matches tells what an entry
// holds, so it also keeps the caller from what it may not read.
func (r request) mayCite(cited agent.Cited) error {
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
func (r request) covers(entry record.Entry) (bool, error) {
	if entry.Run == "" {
		return true, nil
	}
	session := entry.Session
	for start, err := range r.live.Engine().Ledger().Entries(ledger.Query{Run: entry.Run, Kinds: []record.Kind{record.KindRunStarted}, Limit: 1}) {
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
