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

// row is one line of the timeline. At one time, what the site showed comes before what people then did.
type row struct {
	place
	seq            int64
	what, evidence md.Inline
}

// timeline tells in order what happened to the site, and what was decided and done about it.
func (w *writer) timeline() {
	w.section("Timeline")
	unread, untold := w.unreadRows()
	rows := append(w.siteRows(), unread...)
	for _, e := range w.steps() {
		if what := w.milestone(e); what != (md.Inline{}) {
			at := w.clock.of(e)
			if c, ok := w.changeMadeBy(e); ok {
				at = c.place
			}
			rows = append(rows, row{at, e.Seq, what, md.Code(e.ID())})
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Or(a.compare(b.place), cmp.Compare(a.seq, b.seq)) })
	var cells [][]md.Inline
	for _, r := range rows {
		cells = append(cells, []md.Inline{w.at(r.at), r.what, r.evidence})
	}
	w.Table([]string{"Time", "What happened", "Evidence"}, cells)
	if untold > 0 {
		w.Paragraph("Shorter times in which a source could not be read, all in the bundle: %s.", textf("%d", untold))
	}
}

func (w *writer) siteRows() (rows []row) {
	for i, deploy := range w.deploys {
		r := row{deploy.place, 0, md.Format("**Deploy:** %s", md.Join(" ", literal(deploy.Source), literal(deploy.Text))),
			md.Code(deploy.first.ID())}
		switch made := slices.IndexFunc(w.changes, func(c change) bool { return c.deploy == i }); {
		case deploy.Time.IsZero():
			r.what = md.Format("%s, first listed now, with no time of its own", r.what)
		case made >= 0 && w.changes[made].isDeploy():
			r.what = md.Format("%s, made outside Crosscheck", r.what)
		case made >= 0:
			fix := w.changes[made]
			r.seq, r.what = fix.entry.Seq+1, md.Format("%s, at the time of the fix %s", r.what, md.Code(fix.entry.ID()))
			if r.at.Truncate(time.Second).Equal(fix.at.Truncate(time.Second)) {
				r.at = later(r.at, fix.at)
			}
		}
		rows = append(rows, r)
	}
	for i, s := range w.outage.spells {
		rows = append(rows, w.spellRows(s, i > 0)...)
	}
	for _, alert := range w.alerts {
		what := md.Format("**Alert:** %s", md.Join(" ", literal(alert.Source), literal(alert.Level), literal(alert.Text)))
		rows = append(rows, row{alert.place, 0, what, md.Code(alert.first.ID())})
		if gone := alert.gone; gone != nil {
			rows = append(rows, row{w.clock.of(*gone), gone.Seq,
				md.Format("The alert %s was no longer firing", alertName(alert)), md.Code(gone.ID())})
		}
	}
	return rows
}

func (w *writer) spellRows(s spell, again bool) []row {
	began := "**The site began to fail**"
	if !s.sawStart {
		began = "**The site was already failing**"
	} else if again {
		began = "**The site failed again**"
	}
	breaches, source := w.readingsAt(s.start, false)
	rows := []row{{place{w.clock.epoch(), s.start}, 0, md.Join(": ", md.Format(began), breaches), source}}
	if !s.held {
		return rows
	}
	ended := "**The site recovered**"
	if _, fixed := w.mitigation(s); !fixed {
		ended = "**The site recovered**, with no change that Crosscheck made or saw"
	}
	values, source := w.readingsAt(s.end, true)
	r := row{place{w.clock.epoch(), s.end}, 0, md.Join(": ", md.Format(ended), values), source}
	if fix, fixed := w.mitigation(s); fixed && !fix.at.Before(s.end) {
		r.place, r.seq = fix.place, fix.entry.Seq+1
	}
	return append(rows, r)
}

// readingsAt gives the metrics that held their limits at a step, or those that broke them.
func (w *writer) readingsAt(at time.Time, holding bool) (said, source md.Inline) {
	step := at.Truncate(w.outage.step)
	for _, limit := range w.outage.limits {
		m := w.outage.metric(limit.Metric)
		if s, ok := last(m.between(step, step.Add(max(w.outage.step, 1)))); ok && limit.Holds(s.value) == holding {
			said, source = md.Join(", ", said, md.Format("%s %s", literal(m.Name), amount(s.value, m.Unit))), md.Code(s.source)
		}
	}
	for _, r := range w.readings {
		if said == (md.Inline{}) && r.is.Now.Truncate(w.outage.step).Equal(step) {
			said, source = md.Join(", ",
				append(each(r.is.Failing, literal), labelled("it was down", brief(r.is.Down)))...), r.cite()
		}
	}
	return said, source
}

// changeMadeBy returns the fix or the call that e records.
func (w *writer) changeMadeBy(e record.Entry) (change, bool) {
	if i := slices.IndexFunc(w.changes, func(c change) bool { return c.entry.Seq == e.Seq && !c.isDeploy() }); i >= 0 {
		return w.changes[i], true
	}
	return change{}, false
}

// milestone says what e was, if it belongs in the timeline.
func (w *writer) milestone(e record.Entry) md.Inline {
	if c, ok := w.changeMadeBy(e); ok {
		if c.minor {
			return md.Format("Call: %s", c.what)
		}
		return md.Format("**Fix:** %s", c.what)
	}
	who := person(e.Actor)
	return md.Join("",
		say(e, func(record.RunStarted) md.Inline {
			if e.Seq < w.states[0].Seq {
				return md.Inline{}
			}
			return md.Format("Crosscheck started again, as run %s", md.Code(e.Run))
		}),
		say(e, func(p record.Incident) md.Inline {
			if p.Event == record.EventResumed || p.Event == record.EventPolicy {
				return md.Inline{}
			}
			if p.Event == record.EventOpened && len(p.Cause) > 0 {
				return md.Format("%s **opened** the incident, on %s", who, md.Join(", ", each(p.Cause, literal)...))
			}
			return md.Format("%s **%s** the incident", who, word(p.Event))
		}),
		say(e, func(p record.OperatorNote) md.Inline { return md.Format("**Note** by %s: %s", who, md.Text(p.Text)) }),
		say(e, func(p record.ProposalStaged) md.Inline {
			if p.Fork == "" {
				return md.Format("%s proposed %s, with no rehearsal", who, calls(p.Calls))
			}
			return md.Format("%s proposed %s, after trying it in the fork %s", who, calls(p.Calls), w.forkName(p.Fork, e.ID()))
		}),
		say(e, func(p record.RequestClosed) md.Inline { return w.decision(e, p) }),
		say(e, func(p record.ProposalWatched) md.Inline {
			if p.Finding == nil {
				return md.Inline{}
			}
			return md.Format("After the fix: %s", brief(p.Finding.Message))
		}),
		say(e, func(p record.Receipt) md.Inline {
			has := func(o witness.Outcome) bool {
				return slices.ContainsFunc(p.Checks, func(c witness.CheckResult) bool { return c.Outcome == o })
			}
			if !p.Passed && has(witness.Unobserved) && !has(witness.Breached) {
				return md.Format("%s checked the live site, and it **did not pass**, since a check could not be made", who)
			}
			return md.Format("%s checked the live site, and it **%s**", who, passed(p))
		}),
	)
}

func (w *writer) decision(e record.Entry, closed record.RequestClosed) md.Inline {
	subject := md.Format("request %s", md.Code(closed.RequestID))
	if asked, ok := last(where(all[record.RequestOpened](w.entries), func(f fact[record.RequestOpened]) bool {
		return f.ID() == closed.RequestID
	})); ok {
		subject = brief((&board.Request{RequestOpened: asked.is}).Subject())
	}
	said := md.Format("Nobody decided on %s (%s)", subject, word(closed.Decision))
	if closed.Decision == record.Approved || closed.Decision == record.Denied {
		said = md.Format("%s **%s** %s", person(e.Actor), word(closed.Decision), subject)
	}
	return md.Join(": ", said, brief(closed.Reason))
}
