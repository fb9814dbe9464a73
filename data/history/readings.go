package history

import (
	"cmp"
	"slices"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/witness/incident/postmortem"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

// A run's first readings of an incident are all kept. After these many, only those that tell something new are.
const wholeReadings = 300

// OfIncident is Related, with only the readings of one of the run's incidents, by default the leading one. A box that
// has watched a site for days has more of them than a bundle can hold.
func OfIncident(store *ledger.Ledger, run string, incident record.IncidentID) ([]record.Entry, error) {
	return gather(store, run, record.KindSignals, func(g *gathering, _ []record.Entry) { g.addReadings(run, incident) })
}

func (g *gathering) addReadings(run string, incident record.IncidentID) {
	entries, signals := g.inOrder(), []record.Kind{record.KindSignals}
	span := postmortem.SpanOf(entries, cmp.Or(incident, postmortem.Leading(entries, run)))
	if len(span.Runs) == 0 {
		g.addThinned(ledger.Query{Run: run, Kinds: signals, Newest: true, Limit: 1})
		return
	}
	// The readings that led to the opening go back to the last one in which nothing failed.
	after := span.Opened
	for e, err := range g.store.Entries(ledger.Query{Run: span.Runs[0], Kinds: signals, After: span.Previous,
		Before: span.Opened, Newest: true}) {
		read, _ := record.Decode[record.Signals](e)
		if g.err, after = cmp.Or(g.err, err), e.Seq-1; len(read.Failing) == 0 {
			break
		}
	}
	for _, id := range span.Runs {
		g.addThinned(ledger.Query{Run: id, Kinds: signals, After: after, Before: span.Ended})
	}
}

// addThinned leaves out a reading whose neighbours hold its points, and which differs from neither in anything else but logs.
func (g *gathering) addThinned(q ledger.Query) {
	if g.err != nil {
		return
	}
	var previous record.Entry
	var before record.Signals
	var covered time.Time
	count := 0
	for e, err := range g.store.Entries(q) {
		if g.err = err; err != nil {
			return
		}
		read, _ := record.Decode[record.Signals](e)
		leavesGap := slices.ContainsFunc(read.Metrics, func(s series.Series) bool { return s.Start.After(covered) })
		if count++; count <= wholeReadings || !sameNews(before, read) {
			g.add(previous, e)
			covered = read.Now
		} else if leavesGap {
			g.add(previous)
			covered = before.Now
		}
		previous, before = e, read
	}
	g.add(previous)
}

func sameNews(a, b record.Signals) bool {
	sameEvent := func(a, b record.Event) bool { return a.Time.Equal(b.Time) && a.Source == b.Source }
	sameGap := func(a, b series.Series) bool {
		_, aRead := a.Last()
		_, bRead := b.Last()
		return (a.Gap == "") == (b.Gap == "") && aRead == bRead
	}
	return slices.Equal(a.Failing, b.Failing) && a.Down == b.Down && len(a.Gaps) == len(b.Gaps) &&
		slices.EqualFunc(a.Metrics, b.Metrics, sameGap) &&
		slices.EqualFunc(a.Alerts, b.Alerts, sameEvent) && slices.EqualFunc(a.Deploys, b.Deploys, sameEvent)
}
