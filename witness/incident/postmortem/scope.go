package postmortem

import (
	"math"
	"slices"

	"crosscheck/witness/record"
)

// Span says where in the ledger an incident lies.
type Span struct {
	// Runs are those that touched it, the one that opened it first.
	Runs []string
	// Previous is the entry that resolved the site's incident before it, or 0.
	Previous int64
	// Opened is its first entry. Ended is its resolution, or the greatest number while it has none.
	Opened, Ended int64
}

// SpanOf finds an incident among entries. It is the zero Span for one that is not there.
func SpanOf(entries []record.Entry, id record.IncidentID) (span Span) {
	every := all[record.Incident](entries)
	states := where(every, func(s fact[record.Incident]) bool { return s.is.ID == id })
	if len(states) == 0 {
		return span
	}
	span.Opened, span.Ended = states[0].Seq, math.MaxInt64
	if end := latestState(states); end.is.Status == record.IncidentResolved {
		span.Ended = end.Seq
	}
	for _, s := range every {
		if s.is.ID == id && s.Run != "" && !slices.Contains(span.Runs, s.Run) {
			span.Runs = append(span.Runs, s.Run)
		}
		if s.Seq < span.Opened && s.is.Key == states[0].is.Key && s.is.Event == record.EventResolved {
			span.Previous = s.Seq
		}
	}
	return span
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

// about picks what each run did while the incident was its latest, with that run's start and playbook.
func about(id record.IncidentID, entries []record.Entry) (picked []record.Entry) {
	runs, inside := SpanOf(entries, id).Runs, map[string]bool{}
	for _, e := range entries {
		state, isState := record.Decode[record.Incident](e)
		if isState {
			inside[e.Run] = state.ID == id
		}
		setting := (e.Kind == record.KindRunStarted || e.Kind == record.KindPlaybook) && slices.Contains(runs, e.Run)
		if setting || inside[e.Run] && (e.Run != "" || isState) {
			picked = append(picked, e)
		}
	}
	return picked
}

// until ends an incident's entries at its resolution, so that nothing later rewrites the account. Only notes, and the
// verdict on a fix that was still being watched, come after it.
func until(end int64, entries []record.Entry) []record.Entry {
	return slices.DeleteFunc(entries, func(e record.Entry) bool {
		watched, ok := record.Decode[record.ProposalWatched](e)
		staged, _ := record.SeqOf(watched.ProposalID)
		return e.Seq > end && e.Kind != record.KindOperatorNote && (!ok || staged > end)
	})
}

// leadIn is the readings that led to the opening: those that were failing already, and the one before them.
func leadIn(span Span, entries []record.Entry) (readings []record.Entry) {
	for _, e := range slices.Backward(entries) {
		if e.Seq >= span.Opened || e.Seq <= span.Previous || len(span.Runs) == 0 || e.Run != span.Runs[0] {
			continue
		}
		if read, ok := record.Decode[record.Signals](e); ok {
			if readings = append(readings, e); len(read.Failing) == 0 {
				break
			}
		}
	}
	slices.Reverse(readings)
	return readings
}
