package incident

import (
	"slices"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/witness/incident/postmortem"
	"crosscheck/witness/record"
)

// Incidents lists the site's incidents as each last stood, the newest first.
func (r *Responder) Incidents() (incidents []record.Incident, err error) {
	seen := map[record.IncidentID]bool{}
	for entry, err := range r.live.Engine().Ledger().Entries(ledger.Query{Kinds: []record.Kind{record.KindIncident},
		Newest: true}) {
		if err != nil {
			return nil, err
		}
		if state, ok := record.Decode[record.Incident](entry); ok && state.Key == r.state.key && !seen[state.ID] {
			seen[state.ID], incidents = true, append(incidents, state)
		}
	}
	slices.SortStableFunc(incidents, func(a, b record.Incident) int { return b.Opened.Compare(a.Opened) })
	return incidents, nil
}

// Archive is what any console may read of incidents, beside the entries that it follows.
type Archive struct {
	*Service
	Ledger *ledger.Ledger
}

// Incidents lists the incidents of a session's site, the newest first.
func (a Archive) Incidents(session string) ([]record.Incident, error) {
	responder, err := a.Of(session)
	if err != nil {
		return nil, err
	}
	return responder.Incidents()
}

// PostMortem tells of one incident, in Markdown.
func (a Archive) PostMortem(id record.IncidentID) (string, error) {
	run, err := history.RunOf(a.Ledger, id)
	if err != nil {
		return "", err
	}
	entries, err := history.OfIncident(a.Ledger, run, id)
	if err != nil {
		return "", err
	}
	return postmortem.Of(entries, run, id), nil
}
