package board

import (
	"slices"

	"crosscheck/witness/record"
)

func (r *Run) addNote(e record.Entry, p record.OperatorNote) {
	if r.Incident == nil || r.Incident.ID != p.Incident {
		return
	}
	if r.Timeline = append(r.Timeline, record.SignedNote{OperatorNote: p, ID: e.ID(), By: e.Actor}); r.bounded {
		r.Timeline = tail(r.Timeline, keptNotes)
	}
}

// resumeNotes takes up the notes of an incident's other runs, and drops those of the incident before it.
func (r *Run) resumeNotes(_ record.Entry, p record.Incident) {
	if p.Event == record.EventResumed {
		r.Timeline = slices.Clone(p.Notes)
	}
	r.Timeline = slices.DeleteFunc(r.Timeline, func(note record.SignedNote) bool { return note.Incident != p.ID })
}
