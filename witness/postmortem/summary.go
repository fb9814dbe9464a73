package postmortem

import (
	"slices"
	"time"

	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
)

// summary is all that a reader in a hurry needs: a few sentences, and the figures.
func (w *writer) summary() {
	w.Heading(1, md.Format("Post-mortem: %s", or(brief(latestState(w.states).is.Title), "an incident")))
	w.section("Summary")
	w.Paragraph("%s", md.Join(" ", w.howBad(), w.howItBegan(), w.howItEnded(), w.standing()))
	start := append([]md.Inline{md.Text("Start")}, w.startFigure()...)
	w.Table([]string{"Figure", "Value", "Meaning"}, slices.Concat([][]md.Inline{start}, w.peakRows(), [][]md.Inline{
		append([]md.Inline{md.Text("Time to detect")}, w.detectFigure()...),
		append([]md.Inline{md.Text("Time to mitigate")}, w.mitigateFigure()...),
		append([]md.Inline{md.Text("Time to recover")}, w.recoverFigure()...),
	}))
	notes := []md.Inline{md.Text("Times are UTC, on the site's clock. Durations count from the start.")}
	if w.outage.blind > 0 {
		notes = append(notes, md.Format("For %s there were no readings, so the site may have been worse or better then.", span(w.outage.blind)))
	}
	if w.clock.epoch() > 0 {
		notes = append(notes, md.Text("The site's clock went back at a restart. The figures cover only the time since."))
	}
	if w.states[0].is.Event != record.EventOpened {
		notes = append(notes, md.Text("The incident's opening is not among these entries, as after pruning, so this account is partial."))
	}
	w.Paragraph("%s", md.Join(" ", notes...))
}

// at is a time of day, with its date unless that is the start's.
func (w *writer) at(t time.Time) md.Inline {
	if t.UTC().Format(time.DateOnly) != w.outage.start().UTC().Format(time.DateOnly) {
		return moment(t)
	}
	return md.Text(t.UTC().Format(time.TimeOnly))
}

// sinceStart is how long after the start something came. Where the start was not seen, that is a lower bound.
func (w *writer) sinceStart(t time.Time) md.Inline {
	if !w.outage.spells[0].sawStart {
		return md.Format("at least %s", span(t.Sub(w.outage.start())))
	}
	return span(t.Sub(w.outage.start()))
}

// whyNoStart says why no failing point is known.
func (w *writer) whyNoStart() md.Inline {
	switch o := w.outage; {
	case len(w.readings) == 0:
		return md.Text("no signals were read")
	case len(o.limits) == 0:
		return md.Text("no recovery check sets a limit on a metric")
	case !o.judged:
		return md.Text("the metrics could not be read")
	default:
		return md.Text("no reading failed a recovery check")
	}
}

func (w *writer) howBad() md.Inline {
	o := w.outage
	day := md.Text(o.start().UTC().Format("2 January 2006"))
	if len(o.spells) == 0 {
		return md.Format("The incident was opened on %s at %s. No outage was observed: %s.", day, w.at(o.opened), w.whyNoStart())
	}
	from, length := w.at(o.start()), md.Inline{}
	if !o.spells[0].sawStart {
		from = md.Format("%s or earlier", from)
	}
	latest, recovered := o.recovery()
	switch {
	case len(o.spells) > 1 && recovered:
		length = md.Format("On %s the site failed %s times between %s and %s, for %s in all.", day, textf("%d", len(o.spells)), from, w.at(latest.end), w.failingFor())
	case len(o.spells) > 1:
		length = md.Format("The site has failed %s times since %s on %s, for %s so far.", textf("%d", len(o.spells)), from, day, w.failingFor())
	case recovered:
		length = md.Format("On %s the site was failing for %s, from %s to %s.", day, w.failingFor(), from, w.at(latest.end))
	default:
		length = md.Format("The site began failing on %s at %s, and had not recovered by the last reading, at %s.", day, from, w.at(o.to))
	}
	if len(o.broken()) == 0 {
		return length
	}
	m := o.broken()[0]
	peak, _ := o.peak(m)
	worst := md.Format("At its worst, %s was %s", literal(m.Name), amount(peak.value, m.Unit))
	if before := m.between(o.from, o.start()); len(before) > 0 {
		worst = md.Format("%s, against %s before", worst, amount(before[0].value, m.Unit))
	}
	return md.Format("%s %s.", length, worst)
}

func (w *writer) failingFor() md.Inline {
	var total time.Duration
	sawStarts, sawEnds := true, true
	for _, s := range w.outage.spells {
		if s.end.IsZero() {
			s.end, s.sawEnd = w.outage.to, true
		}
		total, sawStarts, sawEnds = total+s.end.Sub(s.start), sawStarts && s.sawStart, sawEnds && s.sawEnd
	}
	return bounded(total, sawStarts, sawEnds)
}

// bounded is a duration of which the start, the end or both may have come earlier than they were seen.
func bounded(d time.Duration, sawStart, sawEnd bool) md.Inline {
	switch {
	case sawStart && sawEnd:
		return span(d)
	case sawEnd:
		return md.Format("at least %s", span(d))
	case sawStart:
		return md.Format("at most %s", span(d))
	default:
		return md.Format("roughly %s", span(d))
	}
}

// howItBegan names the deploy that came just before. It claims no cause.
func (w *writer) howItBegan() (said md.Inline) {
	const recent = time.Hour
	if len(w.outage.spells) == 0 || !w.outage.spells[0].sawStart {
		return said
	}
	for _, deploy := range w.deploys {
		if ahead := w.outage.start().Sub(deploy.Time); ahead >= 0 && ahead <= recent {
			said = md.Format("The failure began %s after the deploy %s.", span(ahead), literal(deploy.Text))
		}
	}
	return said
}

func (w *writer) howItEnded() md.Inline {
	if len(w.outage.spells) == 0 {
		return md.Inline{}
	}
	latest, recovered := w.outage.recovery()
	fix, fixed := w.mitigation(latest)
	switch {
	case recovered && fixed:
		return md.Format("The site recovered after %s, at %s.", fix.what, w.at(fix.at))
	case recovered:
		return md.Text("The site recovered with no change that Crosscheck made or saw: by itself, or through a fix made elsewhere.")
	case fixed:
		return md.Format("The latest change was %s, at %s.", fix.what, w.at(fix.at))
	default:
		return md.Text("No fix has been seen for this failure.")
	}
}

func (w *writer) standing() md.Inline {
	now, reopened := latestState(w.states), md.Inline{}
	if n := len(where(w.states, func(s fact[record.Incident]) bool { return s.is.Event == record.EventReopened })); n == 1 {
		reopened = md.Text("It was reopened once.")
	} else if n > 1 {
		reopened = textf("It was reopened %d times.", n)
	}
	if resolution := now.is.Resolution; resolution != nil && now.is.Status == record.IncidentResolved {
		return md.Join(" ", md.Format("The incident was **resolved** at %s by %s, once the live site had passed its checks.",
			w.at(w.clock.of(now.Entry).at), person(resolution.By)), reopened)
	}
	return md.Join(" ", md.Format("The incident was still **%s** when this was written.", word(now.is.Status)), reopened)
}

func notObserved(why md.Inline) []md.Inline { return []md.Inline{md.Text("not observed"), why} }

func (w *writer) startFigure() []md.Inline {
	switch o := w.outage; {
	case len(o.spells) == 0:
		return notObserved(w.whyNoStart())
	case !o.spells[0].sawStart:
		return []md.Inline{md.Format("%s or earlier", moment(o.start())), md.Text("the start was not observed: there is no reading just before this one")}
	default:
		return []md.Inline{moment(o.start()), md.Text("the first reading that failed a recovery check")}
	}
}

func (w *writer) peakRows() (rows [][]md.Inline) {
	for _, m := range w.outage.leading() {
		if peak, ok := w.outage.peak(m); ok {
			meaning := md.Format("%s at %s", literal(m.Name), w.at(peak.at))
			if limit, ok := w.outage.limitOn(m); ok {
				meaning = md.Format("%s, where healthy is %s", meaning, healthy(limit, m.Unit))
			}
			rows = append(rows, []md.Inline{md.Text("Peak"), amount(peak.value, m.Unit), meaning})
		}
	}
	if rows == nil {
		return [][]md.Inline{append([]md.Inline{md.Text("Peak")}, notObserved(md.Text("no metric was read"))...)}
	}
	return rows
}

func (w *writer) detectFigure() []md.Inline {
	o := w.outage
	if len(o.spells) == 0 {
		return notObserved(md.Text("the start is not known"))
	}
	at, how := o.opened, md.Format("the incident was opened at %s", w.at(o.opened))
	if len(w.alerts) > 0 && !w.alerts[0].at.After(at) {
		at, how = w.alerts[0].at, md.Format("the alert %s fired at %s", alertName(w.alerts[0]), w.at(w.alerts[0].at))
	}
	switch {
	case !o.spells[0].sawStart && !at.After(o.start()):
		return notObserved(md.Format("%s, and the start is not known", how))
	case at.Before(o.start()):
		return []md.Inline{span(0), md.Format("%s, before a recovery check failed", how)}
	default:
		return []md.Inline{w.sinceStart(at), how}
	}
}

func (w *writer) mitigateFigure() []md.Inline {
	if len(w.outage.spells) == 0 {
		return notObserved(md.Text("the start is not known"))
	}
	latest, recovered := w.outage.recovery()
	fix, fixed := w.mitigation(latest)
	switch {
	case !recovered:
		return notObserved(md.Text("no change has been followed by a lasting recovery"))
	case !fixed:
		return notObserved(md.Text("no fix or deploy was seen before the recovery"))
	default:
		return []md.Inline{w.sinceStart(fix.at), md.Format("the last change before the recovery, at %s (%s)", w.at(fix.at), md.Code(fix.entry.ID()))}
	}
}

func (w *writer) recoverFigure() []md.Inline {
	o := w.outage
	latest, recovered := o.recovery()
	switch {
	case len(o.spells) == 0:
		return notObserved(md.Text("the start is not known"))
	case latest.end.IsZero():
		return notObserved(md.Text("the last reading of the recovery checks failed"))
	case !recovered:
		return notObserved(md.Format("the recovery checks have passed since %s, which is not yet long enough", w.at(latest.end)))
	}
	meaning := md.Format("the recovery checks passed from %s on", w.at(latest.end))
	if !latest.sawEnd {
		meaning = md.Format("%s, after a gap in the readings", meaning)
	}
	return []md.Inline{bounded(latest.end.Sub(o.start()), o.spells[0].sawStart, latest.sawEnd), meaning}
}
