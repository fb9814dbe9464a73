package postmortem

import (
	"time"

	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
)

// summary is all that a reader in a hurry needs: a few sentences, and the figures.
func (w *writer) summary() {
	w.Heading(1, md.Format("Post-mortem: %s", or(brief(latestState(w.states).is.Title), "an incident")))
	w.section("Summary")
	notes := []md.Inline{md.Text("Times are UTC, on the site's clock.")}
	if len(w.outage.spells) > 1 {
		w.Paragraph("%s", md.Join(" ", w.howBad(), w.howMuchWasLost(), w.standing()))
		w.eachFailure()
		notes = append(notes, md.Text("Each failure's durations count from its own start."))
	} else {
		w.Paragraph("%s", md.Join(" ", w.howBad(), w.howMuchWasLost(), w.howItWent(), w.standing()))
		w.figureTable()
		notes = append(notes, md.Text("Durations count from the start."))
	}
	if w.outage.blind > 0 {
		notes = append(notes,
			md.Format("For %s there were no readings, so the site may have been worse or better then.", span(w.outage.blind)))
	}
	if w.clock.epoch() > 0 {
		notes = append(notes, md.Text("The site's clock went back at a restart. The figures cover only the time since."))
	}
	if w.states[0].is.Event != record.EventOpened {
		notes = append(notes,
			md.Text("The incident's opening is not among these entries, as after pruning, so this account is partial."))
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
	var length md.Inline
	from := o.spells[0].began(w.at)
	latest, recovered := o.recovery()
	switch {
	case len(o.spells) > 1 && recovered:
		length = md.Format("On %s the site failed %s times between %s and %s, for %s in all.", day,
			textf("%d", len(o.spells)), from, w.at(latest.end), w.failingFor())
	case len(o.spells) > 1:
		length = md.Format("The site has failed %s times since %s on %s, for %s so far.",
			textf("%d", len(o.spells)), from, day, w.failingFor())
	case recovered:
		length = md.Format("On %s the site was failing for %s, from %s to %s.", day, w.failingFor(), from, w.at(latest.end))
	default:
		length = md.Format("The site began failing on %s at %s, and had not recovered by the last reading, at %s.",
			day, from, w.at(o.to))
	}
	if len(o.broken()) == 0 {
		return length
	}
	m := o.broken()[0]
	peak, _ := o.peak(m)
	worst := md.Format("At its worst, %s was %s", literal(m.Name), amount(peak.value, m.Unit))
	if level, ok := w.levelBefore(m); ok {
		worst = md.Format("%s, against %s before", worst, amount(level, m.Unit))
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

// howItWent tells how the only failure began and ended.
func (w *writer) howItWent() (said md.Inline) {
	if len(w.outage.spells) == 0 {
		return said
	}
	if after := w.deployBefore(0); after != (md.Inline{}) {
		said = md.Format("The failure began %s.", after)
	}
	return md.Join(" ", said, w.howItEnded(w.outage.spells[0]))
}

// eachFailure tells every spell in words, and then in figures.
func (w *writer) eachFailure() {
	var told []md.Inline
	var rows [][]md.Inline
	for i, s := range w.outage.spells {
		number, detected := textf("%d", i+1), w.detectFigure(i)
		began := md.Format("**Failure %s** began at %s", number, md.Join(", ", s.began(w.at), w.deployBefore(i)))
		if detected.observed {
			began = md.Join("; ", began, detected.meaning)
		}
		told = append(told, md.Join(". ", began, w.howItEnded(s)))
		rows = append(rows, []md.Inline{number, s.began(w.at), w.peaksIn(s), detected.cell(), w.mitigateFigure(s).cell(),
			w.recoverFigure(s).cell(), w.lostFigure(s).value})
	}
	w.List(told...)
	w.Table([]string{"Failure", "Start", "Peak", "Time to detect", "Time to mitigate", "Time to recover", "Lost"}, rows)
}

// deployBefore names the deploy that came just before a spell, and after the last recovery. It claims no cause.
func (w *writer) deployBefore(i int) (said md.Inline) {
	const recent = time.Hour
	s := w.outage.spells[i]
	for _, deploy := range w.deploys {
		if ahead := s.start.Sub(deploy.Time); s.sawStart && ahead >= 0 && ahead <= recent &&
			deploy.Time.After(w.outage.calmBefore(i)) {
			said = md.Format("%s after the deploy %s", span(ahead), literal(deploy.Text))
			if ahead < time.Second {
				said = md.Format("within a second of the deploy %s", literal(deploy.Text))
			}
		}
	}
	return said
}

func (w *writer) howItEnded(s spell) md.Inline {
	fix, fixed := w.mitigation(s)
	switch {
	case s.held && fixed:
		return md.Format("The site recovered after %s. That change was at %s, and the checks passed from %s.",
			fix.what, w.at(fix.at), w.at(s.end))
	case s.held:
		return md.Text(
			"The site recovered with no change that Crosscheck made or saw: by itself, or through a fix made elsewhere.")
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
