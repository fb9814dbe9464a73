// Package postmortem writes the account of a run or an incident in Markdown, from ledger entries alone.
package postmortem

import (
	"slices"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/board"
	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
)

// Of returns the account of one of a run's incidents, by default the Leading one, or, if it has none, of its calls and findings.
// The entries are in ledger order, as history.Related gives them.
func Of(entries []record.Entry, run string, incident record.IncidentID) string {
	w := &writer{board: board.New()}
	if incident == "" {
		incident = Leading(entries, run)
	}
	if known := Incidents(entries, run); slices.Contains(known, incident) {
		w.entries = untilResolved(about(incident, entries))
		w.fold(entries)
		w.others = slices.DeleteFunc(known, func(id record.IncidentID) bool { return id == incident })
		w.incident()
	} else {
		w.entries = slices.DeleteFunc(slices.Clone(entries), func(e record.Entry) bool { return e.Run != run })
		w.fold(entries)
		w.account(run)
	}
	return w.String()
}

type writer struct {
	md.Document
	board *board.Board
	// entries are those of the live runs that the account is about.
	entries []record.Entry
	// others are the run's other incidents.
	others []record.IncidentID
}

// fold fills the board, up to the last entry that the account is about.
func (w *writer) fold(entries []record.Entry) {
	end, _ := last(w.entries)
	for _, e := range entries {
		if e.Seq <= end.Seq {
			w.board.Apply(e)
		}
	}
}

// latestState is the entry that made the incident what it is. Resuming only copies that, so it counts where no other is left.
func latestState(states []fact[record.Incident]) fact[record.Incident] {
	if made, ok := last(where(states, func(s fact[record.Incident]) bool { return s.is.Event != record.EventResumed })); ok {
		copied := where(states, func(s fact[record.Incident]) bool { return s.is.Revision > made.is.Revision })
		if len(copied) == 0 {
			return made
		}
	}
	newest := states[len(states)-1].is.Revision
	return where(states, func(s fact[record.Incident]) bool { return s.is.Revision == newest })[0]
}

// untilResolved ends an incident's entries at its resolution, so that nothing later rewrites the account. Only the
// verdict on a fix that was still being watched comes after it.
func untilResolved(entries []record.Entry) []record.Entry {
	end := latestState(all[record.Incident](entries))
	if end.is.Status != record.IncidentResolved {
		return entries
	}
	return slices.DeleteFunc(entries, func(e record.Entry) bool {
		watched, ok := record.Decode[record.ProposalWatched](e)
		staged, _ := record.SeqOf(watched.ProposalID)
		return e.Seq > end.Seq && (!ok || staged > end.Seq)
	})
}

// about picks the entries of the runs that touched an incident, but for the time that they spent on another.
func about(id record.IncidentID, entries []record.Entry) (picked []record.Entry) {
	touched := map[string]bool{}
	for _, state := range all[record.Incident](entries) {
		touched[state.Run] = touched[state.Run] || state.is.ID == id
	}
	elsewhere := map[string]bool{}
	for _, e := range entries {
		state, isState := record.Decode[record.Incident](e)
		if isState {
			elsewhere[e.Run] = state.ID != id
		}
		if touched[e.Run] && !elsewhere[e.Run] && (e.Run != "" || isState) {
			picked = append(picked, e)
		}
	}
	return picked
}

func (w *writer) incident() {
	states := all[record.Incident](w.entries)
	w.summary(states)
	w.timeline()
	w.signals()
	w.forks()
	w.proposals()
	w.handoffs(states)
	w.receipts()
	w.resolutions(states)
	w.findings()
}

func (w *writer) section(title string) { w.Heading(2, md.Text(title)) }

func (w *writer) legend() {
	w.Paragraph("Ids such as `e12` name entries of the proof bundle. Times are UTC. " +
		"Quotations and logs are untrusted: they are what someone said, not what was observed.")
}

// quote adds someone's prose, if there is any.
func (w *writer) quote(what string, by witness.Actor, text string) {
	if text != "" {
		w.Paragraph("%s, in the words of %s (untrusted):", md.Text(what), md.Code(by))
		w.Quote(text)
	}
}

// runs lists the runs that the account is about.
func (w *writer) runs() (runs []*board.Run) {
	for _, started := range all[record.RunStarted](w.entries) {
		runs = append(runs, w.board.Run(started.Run))
	}
	return runs
}

// fact is an entry with its payload.
type fact[P record.Payload] struct {
	record.Entry
	is P
}

func (f fact[P]) cite() md.Inline { return md.Code(f.ID()) }

func all[P record.Payload](entries []record.Entry) (facts []fact[P]) {
	for _, e := range entries {
		if payload, ok := record.Decode[P](e); ok {
			facts = append(facts, fact[P]{e, payload})
		}
	}
	return facts
}

// where keeps the facts that fit.
func where[P record.Payload](facts []fact[P], fits func(fact[P]) bool) []fact[P] {
	return slices.DeleteFunc(slices.Clone(facts), func(f fact[P]) bool { return !fits(f) })
}

func last[T any](items []T) (item T, ok bool) {
	if len(items) == 0 {
		return item, false
	}
	return items[len(items)-1], true
}

func moment(t time.Time) md.Inline {
	if t.IsZero() {
		return md.Text("unknown")
	}
	return md.Text(t.UTC().Format(time.DateTime))
}
