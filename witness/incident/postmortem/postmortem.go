// Package postmortem writes the account of a run or an incident in Markdown, from ledger entries alone. Start with Of.
package postmortem

import (
	"cmp"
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
		w.others = slices.DeleteFunc(known, func(id record.IncidentID) bool { return id == incident })
		w.incident(entries, incident)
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
	// rehearsals are the forks that those entries opened, in order.
	rehearsals []*board.Fork

	// The rest is worked out from an incident's entries. floor is when the site's last incident was seen to be over.
	states          []fact[record.Incident]
	readings        []fact[record.Signals]
	clock           clock
	floor           time.Time
	outage          outage
	alerts, deploys []sighting
	changes         []change
	loss            loss
}

// fold fills the board, up to the last entry that the account is about. A note may come long after that.
func (w *writer) fold(entries []record.Entry) {
	end, _ := last(slices.DeleteFunc(slices.Clone(w.entries), func(e record.Entry) bool {
		return e.Kind == record.KindOperatorNote
	}))
	for _, e := range entries {
		if e.Seq <= end.Seq {
			w.board.Apply(e)
		}
	}
	w.rehearsals = w.findForks()
}

// incident tells the outage first, and then gives what that rests on.
func (w *writer) incident(entries []record.Entry, id record.IncidentID) {
	span := SpanOf(entries, id)
	w.entries = append(leadIn(span, entries), until(span.Ended, about(id, entries))...)
	slices.SortFunc(w.entries, func(a, b record.Entry) int { return cmp.Compare(a.Seq, b.Seq) })
	w.fold(entries)
	w.states, w.readings, w.clock = all[record.Incident](w.entries), all[record.Signals](w.entries), clockOf(w.entries)
	w.floor = verifiedAt(entries, span.Previous)
	w.outage = w.measure()
	w.alerts, w.deploys = w.findAlerts(), w.findDeploys()
	w.changes, w.loss = w.findChanges(), w.findLoss()

	w.summary()
	w.charts()
	w.timeline()
	w.resolutions(w.states)
	w.handoffs(w.states)
	w.signals()
	w.forks()
	w.proposals()
	w.receipts()
	w.findings()
	w.otherSteps()
	w.sources()
}

// verifiedAt is the site's time of the receipt that a resolution rests on, or zero.
func verifiedAt(entries []record.Entry, resolution int64) time.Time {
	receipt, _ := last(where(all[record.Receipt](entries), func(r fact[record.Receipt]) bool {
		return slices.ContainsFunc(all[record.Incident](entries), func(s fact[record.Incident]) bool {
			return s.Seq == resolution && s.is.Resolution != nil && s.is.Resolution.Receipt == r.ID()
		})
	}))
	return receipt.is.To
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
