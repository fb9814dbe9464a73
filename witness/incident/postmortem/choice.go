package postmortem

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

// Incidents lists the incidents that a run touched, in the order that it came to them.
func Incidents(entries []record.Entry, run string) (ids []record.IncidentID) {
	for _, state := range all[record.Incident](entries) {
		if state.Run == run && !slices.Contains(ids, state.is.ID) {
			ids = append(ids, state.is.ID)
		}
	}
	return ids
}

// Leading returns the run's latest incident in which anything was done, or else its latest, or else "".
func Leading(entries []record.Entry, run string) record.IncidentID {
	ids := Incidents(entries, run)
	for _, id := range slices.Backward(ids) {
		if slices.ContainsFunc(about(id, entries), isActivity) {
			return id
		}
	}
	id, _ := last(ids)
	return id
}

// isActivity tells work on an incident from opening it and looking at it.
func isActivity(e record.Entry) bool {
	if state, ok := record.Decode[record.Incident](e); ok {
		return state.Event != record.EventOpened && state.Event != record.EventResumed && state.Event != record.EventPolicy
	}
	if e.Kind == record.KindCallStarted {
		return e.Actor.Role() != witness.Page && e.Actor.Role() != witness.System
	}
	return e.Kind == record.KindOperatorNote || e.Kind == record.KindForkOpened ||
		e.Kind == record.KindProposalStaged || e.Kind == record.KindReceipt
}
