package postmortem

import (
	"cmp"
	"slices"
	"time"

	"crosscheck/witness"
	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
)

// sighting is an alert or a deploy, with the reading that first had it.
type sighting struct {
	record.Event
	place
	first record.Entry
	// gone is the first reading that no longer had it, or nil.
	gone *record.Entry
}

// sightings lists what one source gave over all the readings, each thing once, but for what belongs to earlier trouble.
func (w *writer) sightings(source string, of func(record.Signals) []record.Event) (seen []sighting) {
	index := map[string]int{}
	for _, reading := range w.readings {
		if reading.is.Gaps[source] != "" {
			continue
		}
		present := map[int]bool{}
		for _, e := range of(reading.is) {
			id := e.Identity()
			if source != "alerts" || e.Source == "" {
				id += e.Text // a named alert's often quotes the metric's latest value
			}
			if _, known := index[id]; !known {
				at := w.clock.of(reading.Entry)
				if !e.Time.IsZero() {
					at.at = e.Time
				}
				index[id], seen = len(seen), append(seen, sighting{Event: e, place: at, first: reading.Entry})
			}
			present[index[id]] = true
		}
		for i := range seen {
			if present[i] {
				seen[i].gone = nil
			} else if seen[i].gone == nil {
				seen[i].gone = &reading.Entry
			}
		}
	}
	seen = slices.DeleteFunc(seen, func(s sighting) bool { return s.at.Before(w.outage.floor) })
	slices.SortStableFunc(seen, func(a, b sighting) int { return a.at.Compare(b.at) })
	return seen
}

// findAlerts leaves out those that only inform, and those that had been firing since long before anything was wrong.
func (w *writer) findAlerts() []sighting {
	const forewarning = 15 * time.Minute
	alerts := w.sightings("alerts", func(s record.Signals) []record.Event { return s.Alerts })
	alerts = slices.DeleteFunc(alerts, func(a sighting) bool {
		return len(record.Signals{Alerts: []record.Event{a.Event}}.Troubles()) == 0
	})
	if len(w.outage.spells) == 0 || !w.outage.spells[0].sawStart {
		return alerts
	}
	return slices.DeleteFunc(alerts, func(a sighting) bool { return a.at.Before(w.outage.start().Add(-forewarning)) })
}

// findDeploys keeps the last deploy before the outage, and all since.
func (w *writer) findDeploys() []sighting {
	deploys := w.sightings("deploys", func(s record.Signals) []record.Event { return s.Deploys })
	for len(deploys) > 1 && !deploys[1].at.After(w.outage.start()) && deploys[0].at.Before(w.outage.from) {
		deploys = deploys[1:]
	}
	return deploys
}

// change is something that was done to the live site.
type change struct {
	place
	entry record.Entry
	// what names it and says who made it.
	what md.Inline
	// minor says that it was a call to a tool which is not among the scenario's fixes.
	minor bool
	// deploy is the index of the deploy that it is, or that came with it, or -1.
	deploy int
	// allowed is the earliest that it can have touched the site. It is set for a proposal, which is dated by its end.
	allowed time.Time
}

// findChanges lists applied proposals, other calls that may have written, and the deploys that none of those explains.
func (w *writer) findChanges() (changes []change) {
	for _, staged := range all[record.ProposalStaged](w.entries) {
		if ended, _ := w.ending(staged.ID()); ended.is.Status == record.ProposalApplied ||
			ended.is.Status == record.ProposalStopped || ended.is.Reached() {
			what := md.Format("%s, proposed by %s", calls(staged.is.Calls), person(staged.Actor))
			if by := w.approver(staged); by == staged.Actor {
				what = md.Format("%s, proposed and approved by %s", calls(staged.is.Calls), person(by))
			} else if by != "" {
				what = md.Format("%s and approved by %s", what, person(by))
			}
			switch ended.is.Status {
			case record.ProposalStopped:
				what = md.Format("%s, which stopped part way", what)
			case record.ProposalUnknown:
				what = md.Format("%s, whose result was not recorded", what)
			}
			changes = append(changes, change{place: w.clock.of(ended.Entry), entry: ended.Entry, what: what, deploy: -1,
				allowed: w.allowedAt(staged.Entry, ended.Entry)})
		}
	}
	for _, started := range all[record.CallStarted](w.entries) {
		if c, ok := w.directChange(started); ok {
			changes = append(changes, c)
		}
	}
	for i, deploy := range w.deploys {
		slack := max(2*w.outage.step, 5*time.Second)
		cause := slices.IndexFunc(changes, func(c change) bool {
			return c.deploy < 0 && !c.minor && c.epoch == deploy.epoch && deploy.at.Sub(c.at).Abs() <= slack &&
				deploy.at.After(w.outage.start())
		})
		if cause >= 0 {
			changes[cause].bring(i, deploy.at)
		} else if deploy.at.After(w.outage.start()) && !deploy.Time.IsZero() {
			changes = append(changes, change{place: deploy.place, entry: deploy.first, deploy: i,
				what: md.Format("the deploy %s, made outside Crosscheck", literal(deploy.Text))})
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return a.compare(b.place) })
	return changes
}

// allowedAt is when the last question about a proposal was answered, or else when it was staged.
func (w *writer) allowedAt(staged, ended record.Entry) time.Time {
	latest := staged
	for _, closed := range all[record.RequestClosed](w.entries) {
		if closed.Seq > staged.Seq && closed.Seq < ended.Seq {
			latest = closed.Entry
		}
	}
	return w.clock.of(latest).at
}

// bring gives a change its deploy. One that came while the change was being made says when that took effect.
func (c *change) bring(deploy int, at time.Time) {
	// Many sources give a deploy's time in whole seconds.
	if c.deploy = deploy; !c.allowed.IsZero() && at.Before(c.at) && !at.Before(c.allowed.Truncate(time.Second)) {
		c.at = later(at, c.allowed)
	}
}

// directChange is a call that no proposal made, if it reached the site and its tool is not hinted read-only.
func (w *writer) directChange(started fact[record.CallStarted]) (change, bool) {
	run, role := w.board.Run(started.Run), started.Actor.Role()
	if run == nil || role != witness.Operator && role != witness.Agent || w.isProposed(started.ID()) {
		return change{}, false
	}
	minor := !slices.ContainsFunc(run.Playbook.Actions, func(a record.Action) bool { return a.Name == started.is.Tool })
	reads := slices.ContainsFunc(run.Surface.Tools, func(t record.ListedTool) bool {
		return t.Name == started.is.Tool && t.Hints.ReadOnly
	})
	made := run.Call(started.ID())
	if made == nil || made.IsOver() && !made.WasSent() || !made.IsOver() && !made.Sent || minor && reads {
		return change{}, false
	}
	what := md.Format("%s, called directly by %s", call(started.is.ToolCall), person(started.Actor))
	if role == witness.Operator {
		what = md.Format("%s, called by hand by %s", call(started.is.ToolCall), person(started.Actor))
	}
	if made.Status != witness.StatusOK {
		what = md.Format("%s (%s)", what, status(made))
	}
	return change{place: w.clock.of(started.Entry), entry: started.Entry, what: what, minor: minor, deploy: -1}, true
}

func (w *writer) isProposed(call witness.EvidenceID) bool {
	return slices.ContainsFunc(all[record.ProposalEnded](w.entries), func(f fact[record.ProposalEnded]) bool {
		return slices.Contains(f.is.CallIDs, call)
	})
}

// mitigation is the last change in a spell. A call to a tool that is no fix counts only where there is nothing else.
func (w *writer) mitigation(s spell) (found change, ok bool) {
	for _, c := range w.changes {
		// A step's point is read at any moment in it, so a fix may seem to come just after its own effect.
		inside := c.epoch == w.clock.epoch() && !c.at.Before(s.start) &&
			(s.end.IsZero() || c.at.Before(s.end.Add(w.outage.step)))
		if inside && (!ok || !c.minor || found.minor) {
			found, ok = c, true
		}
	}
	return found, ok
}

func (c change) isDeploy() bool { return c.entry.Kind == record.KindSignals }

func alertName(alert sighting) md.Inline { return literal(cmp.Or(alert.Source, alert.Text)) }
