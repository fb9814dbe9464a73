package incident

import (
	"context"
	"errors"
	"slices"
	"strings"

	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// mostNotes is how many of an incident's notes an agent, or a console after a restart, is given.
const mostNotes = 50

// AddNote adds a note to the timeline of the incident that was on screen.
func (c Controls) AddNote(ctx context.Context, session string, incident record.IncidentID, text string) error {
	return c.in(session, func(r *Responder) error { return r.addNote(ctx, c.Operator, incident, text) })
}

func (r *Responder) addNote(ctx context.Context, operator witness.Actor, id record.IncidentID, text string) error {
	if text = strings.TrimSpace(text); text == "" {
		return problem.New(errors.New("the note is empty"), "type what you saw or did")
	}
	if err := checkProse(text); err != nil {
		return err
	}
	incident, err := r.Current()
	if err != nil {
		return err
	}
	if id == "" || incident.ID != id {
		return problem.New(errors.New("that is not the site's latest incident"),
			"look at the incident that is open now, and add the note again")
	}
	note := record.OperatorNote{Incident: id, Text: text}
	// A clock that is down must not cost the operator their note.
	if now, err := r.signals.Now(ctx); err == nil {
		note.At = now
	}
	_, err = r.live.Record(operator, note)
	return err
}

// Notes returns an incident's latest notes, from all its runs, oldest first.
func (r *Responder) Notes(id record.IncidentID) (notes []record.SignedNote, err error) {
	for entry, err := range r.live.Engine().Ledger().Entries(ledger.Query{Kinds: []record.Kind{record.KindOperatorNote},
		Newest: true}) {
		if err != nil {
			return nil, err
		}
		if note, ok := record.Decode[record.OperatorNote](entry); ok && note.Incident == id {
			notes = append(notes, record.SignedNote{OperatorNote: note, ID: entry.ID(), By: entry.Actor})
		}
		if len(notes) == mostNotes {
			break
		}
	}
	slices.Reverse(notes)
	return notes, nil
}
