package upkeep

import (
	"errors"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// holds follows what still depends on runs.
type holds struct {
	store *ledger.Ledger
	// seq is the last entry that was read.
	seq int64
	// latest and decided give each site's run with its last incident entry, and with the last that was no mere resuming.
	latest, decided map[record.IncidentKey]string
	// working gives the incident that each run is on.
	working map[string]record.IncidentID
	// cited gives the runs that each incident cites, and claimed those that claims do.
	cited    map[record.IncidentID][]string
	resolved map[record.IncidentID]bool
	claimed  []string
	// reasons says why each held run is held.
	reasons map[string]string
}

func newHolds(store *ledger.Ledger) *holds {
	return &holds{store: store, latest: map[record.IncidentKey]string{}, decided: map[record.IncidentKey]string{},
		working: map[string]record.IncidentID{}, cited: map[record.IncidentID][]string{}, resolved: map[record.IncidentID]bool{}}
}

// catchUp reads what was appended since the last call.
func (h *holds) catchUp() error {
	known := h.seq
	for e, err := range h.store.Entries(ledger.Query{After: h.seq,
		Kinds: []record.Kind{record.KindIncident, record.KindProposalStaged, record.KindClaim}}) {
		if err == nil {
			err = h.apply(e)
		}
		if err != nil {
			return err
		}
		h.seq = e.Seq
	}
	if h.seq > known {
		h.explain()
	}
	return nil
}

func (h *holds) apply(e record.Entry) (err error) {
	var evidence []witness.EvidenceID
	if claim, ok := record.Decode[record.Claim](e); ok {
		for _, citation := range claim.Evidence {
			evidence = append(evidence, citation.ID)
		}
		h.claimed, err = h.appendRuns(h.claimed, evidence)
		return err
	}
	if incident, ok := record.Decode[record.Incident](e); ok {
		h.latest[incident.Key], h.working[e.Run] = e.Run, incident.ID
		if incident.Event != record.EventResumed {
			h.decided[incident.Key], h.resolved[incident.ID] = e.Run, incident.Status == record.IncidentResolved
		}
	}
	if id := h.working[e.Run]; id != "" {
		h.cited[id], err = h.appendRuns(h.cited[id], history.Citations(e))
	}
	return err
}

func (h *holds) appendRuns(runs []string, evidence []witness.EvidenceID) ([]string, error) {
	for _, id := range evidence {
		seq, ok := record.SeqOf(id)
		if !ok {
			continue
		}
		cited, err := h.store.Entry(seq)
		if err == nil {
			runs = append(runs, cited.Run)
		} else if !errors.Is(err, ledger.ErrNoEntry) {
			return runs, err
		}
	}
	return runs, nil
}

func (h *holds) explain() {
	h.reasons = map[string]string{}
	for _, run := range h.claimed {
		h.reasons[run] = "a claim cites it"
	}
	for id, runs := range h.cited {
		for _, run := range runs {
			if !h.resolved[id] {
				h.reasons[run] = "an unresolved incident cites it"
			}
		}
	}
	for _, sites := range []map[record.IncidentKey]string{h.latest, h.decided} {
		for _, run := range sites {
			h.reasons[run] = "it holds a site's latest incident"
		}
	}
}
