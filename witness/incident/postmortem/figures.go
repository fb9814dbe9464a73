package postmortem

import (
	"slices"
	"time"

	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
)

// measure is one figure of a failure, with what it rests on or why there is none.
type measure struct {
	value, meaning md.Inline
	observed       bool
}

func observed(value, meaning md.Inline) measure { return measure{value, meaning, true} }

func notObserved(why md.Inline) measure { return measure{value: md.Text("not observed"), meaning: why} }

func (m measure) row(name string) []md.Inline { return []md.Inline{md.Text(name), m.value, m.meaning} }

// cell is the figure for a table that has no column for meanings.
func (m measure) cell() md.Inline {
	if m.observed {
		return m.value
	}
	return md.Join(": ", m.value, m.meaning)
}

// figureTable gives the figures of an incident that has one failure, or none.
func (w *writer) figureTable() {
	unknown := notObserved(md.Text("the start is not known"))
	start, detect, mitigate, recovery, lost := notObserved(w.whyNoStart()), unknown, unknown, unknown, unknown
	if s, ok := last(w.outage.spells); ok {
		start, detect, mitigate, recovery, lost = startFigure(s), w.detectFigure(0), w.mitigateFigure(s),
			w.recoverFigure(s), w.lostFigure(s)
	}
	w.Table([]string{"Figure", "Value", "Meaning"}, slices.Concat([][]md.Inline{start.row("Start")}, w.peakRows(), [][]md.Inline{
		detect.row("Time to detect"), mitigate.row("Time to mitigate"), recovery.row("Time to recover"), lost.row("Lost")}))
}

func (s spell) began(at func(time.Time) md.Inline) md.Inline {
	if !s.sawStart {
		return md.Format("%s or earlier", at(s.start))
	}
	return at(s.start)
}

// sinceStart is how long after the start something came. Where the start was not seen, that is a lower bound.
func (s spell) sinceStart(t time.Time) md.Inline { return bounded(t.Sub(s.start), s.sawStart, true) }

func startFigure(s spell) measure {
	if !s.sawStart {
		return observed(s.began(moment), md.Text("the start was not observed: there is no reading just before this one"))
	}
	return observed(s.began(moment), md.Text("the first reading that failed a recovery check"))
}

func (w *writer) peakRows() (rows [][]md.Inline) {
	for _, m := range w.outage.leading() {
		if peak, ok := w.outage.peak(m); ok {
			meaning := md.Format("%s at %s", literal(m.Name), w.at(peak.at))
			if limit, ok := w.outage.limitOn(m); ok {
				meaning = md.Format("%s, where healthy is %s", meaning, healthy(limit, m.Unit))
			}
			rows = append(rows, observed(amount(peak.value, m.Unit), meaning).row("Peak"))
		}
	}
	if rows == nil {
		return [][]md.Inline{notObserved(md.Text("no metric was read")).row("Peak")}
	}
	return rows
}

func (w *writer) peaksIn(s spell) (said md.Inline) {
	for _, m := range w.outage.leading() {
		if peak, ok := m.worst(m.between(s.start, w.outage.until(s))); ok {
			said = md.Join(", ", said, md.Format("%s %s", literal(m.Name), amount(peak.value, m.Unit)))
		}
	}
	return or(said, "not observed")
}

// notice is something that told people of a failure.
type notice struct {
	at  time.Time
	how md.Inline
	// byCheck says that a failing recovery check raised it, so that it cannot have come before one.
	byCheck bool
}

// notices lists the alerts, and the opening or reopenings, that may be about a spell.
func (w *writer) notices(i int) (notices []notice) {
	o, s := w.outage, w.outage.spells[i]
	for _, alert := range w.alerts {
		if i == 0 || alert.gone == nil || w.clock.of(*alert.gone).at.After(s.start) {
			notices = append(notices,
				notice{at: alert.at, how: md.Format("the alert %s fired at %s", alertName(alert), w.at(alert.at))})
		}
	}
	for _, state := range w.states {
		if at := w.clock.of(state.Entry); i > 0 && state.is.Event == record.EventReopened && at.epoch == w.clock.epoch() {
			notices = append(notices, notice{at: at.at, how: md.Format("the incident was reopened at %s", w.at(at.at))})
		}
	}
	opening, first := notice{at: o.opened, how: md.Format("the incident was opened at %s", w.at(o.opened))}, w.states[0].is
	if slices.ContainsFunc(first.Cause, func(cause string) bool { return slices.Contains(first.Policy.Checks, cause) }) {
		opening.how, opening.byCheck = md.Format("a failing recovery check opened the incident at %s", w.at(o.opened)), true
	}
	return slices.DeleteFunc(append(notices, opening), func(n notice) bool {
		return i > 0 && !n.at.After(o.calmBefore(i)) || i < len(o.spells)-1 && n.at.After(s.end.Add(o.step))
	})
}

func (w *writer) detectFigure(i int) measure {
	s, notices := w.outage.spells[i], w.notices(i)
	if len(notices) == 0 {
		return notObserved(md.Text("no new alert fired, and the incident was not reopened"))
	}
	first := slices.MinFunc(notices, func(a, b notice) int { return a.at.Compare(b.at) })
	switch {
	case !s.sawStart && first.at.Sub(s.start) < time.Second:
		return notObserved(md.Format("%s, and the start is not known", first.how))
	case s.start.Sub(first.at) >= max(w.outage.step, time.Second) && !first.byCheck: // the start is exact only to a step
		return observed(span(0), md.Format("%s, before a recovery check failed", first.how))
	default:
		return observed(s.sinceStart(later(first.at, s.start)), first.how)
	}
}

func (w *writer) mitigateFigure(s spell) measure {
	switch fix, fixed := w.mitigation(s); {
	case !s.held:
		return notObserved(md.Text("no change has been followed by a lasting recovery"))
	case !fixed:
		return notObserved(md.Text("no fix or deploy was seen before the recovery"))
	default:
		return observed(s.sinceStart(fix.at),
			md.Format("the last change before the recovery, at %s (%s)", w.at(fix.at), md.Code(fix.entry.ID())))
	}
}

func (w *writer) recoverFigure(s spell) measure {
	switch {
	case s.end.IsZero():
		return notObserved(md.Text("the last reading of the recovery checks failed"))
	case !s.held:
		return notObserved(md.Format("the recovery checks have passed since %s, which is not yet long enough", w.at(s.end)))
	}
	meaning := md.Format("the recovery checks passed from %s on", w.at(s.end))
	if !s.sawEnd {
		meaning = md.Format("%s, after a gap in the readings", meaning)
	}
	return observed(bounded(s.end.Sub(s.start), s.sawStart, s.sawEnd), meaning)
}
