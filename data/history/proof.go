package history

import (
	"fmt"
	"slices"
	"time"

	"crosscheck/data/bundle"
	"crosscheck/data/ledger"
	"crosscheck/witness/incident/postmortem"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// PostMortem names a proof's attachment.
const PostMortem = "post-mortem.md"

// Proof signs the entries related to a run, with the post-mortem of one of its incidents, by default the
// leading one. Of the signals it holds only that incident's. It refuses a ledger that is not intact.
func Proof(store *ledger.Ledger, id string, incident record.IncidentID, now time.Time) (*bundle.Signed, error) {
	entries, err := OfIncident(store, id, incident)
	if err != nil {
		return nil, err
	}
	if known := postmortem.Incidents(entries, id); incident != "" && !slices.Contains(known, incident) {
		return nil, problem.New(fmt.Errorf("run %s has no incident %q", id, incident),
			"leave out the run, or export it without --incident to see its incidents")
	}
	proof := bundle.Bundle{Header: bundle.Header{Use: bundle.Proof, Subject: id, Created: now.Truncate(time.Second)}}
	if proof.Chain, err = store.Excerpt(entries); err != nil {
		return nil, err
	}
	proof.Attachments = []bundle.Attachment{{Name: PostMortem, Text: postmortem.Of(proof.Entries(), id, incident)}}
	key, err := store.Key()
	if err != nil {
		return nil, err
	}
	return bundle.Sign(proof, key)
}

// RunOf returns the latest run that touched an incident.
func RunOf(store *ledger.Ledger, incident record.IncidentID) (string, error) {
	for e, err := range store.Entries(ledger.Query{Kinds: []record.Kind{record.KindIncident}, Newest: true}) {
		if err != nil || e.Run != "" && incidentOf(e) == incident {
			return e.Run, err
		}
	}
	return "", problem.New(fmt.Errorf("the ledger has no incident %q, or its runs were pruned", incident),
		"`crosscheck export RUN` names a run's incidents")
}
