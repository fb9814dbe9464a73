package postmortem

import (
	"maps"
	"slices"
	"sort"
	"time"

	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

// spell is one stretch of time in which the recovery checks failed.
type spell struct {
	// start is its first failing point, and end the first of the points that passed after it, or zero.
	start, end time.Time
	// sawStart and sawEnd say that the point before was read too. If not, it happened then or earlier.
	sawStart, sawEnd bool
	// held says that the checks went on passing for as long as the scenario asks.
	held bool
}

// outage is what the readings show of an incident.
type outage struct {
	metrics []metric
	limits  []series.Limit
	step    time.Duration
	spells  []spell
	// others says at each reading whether something failed that is no limit, such as a check of an observer, or the
	// site was down.
	others []verdict
	// opened is the site's time at the opening. from and to bound what is told, and floor is the end of earlier trouble.
	opened, from, to, floor time.Time
	// lastWell is the last step before the first spell at which the checks were seen to hold, or zero.
	lastWell time.Time
	// judged says that the limits could be checked at some point, and blind is for how long in the outage they could not.
	judged bool
	blind  time.Duration
}

func (w *writer) measure() (o outage) {
	o.floor = w.floor
	readings := where(w.readings, func(r fact[record.Signals]) bool { return w.clock.of(r.Entry).epoch == w.clock.epoch() })
	if opened := w.clock.of(w.states[0].Entry); opened.epoch == w.clock.epoch() || len(readings) == 0 {
		o.opened = opened.at
	} else {
		o.opened = readings[0].is.Now
	}
	if o.floor.After(o.opened) {
		o.floor = time.Time{} // the site's clock has started again since
	}
	o.metrics = stitch(readings, o.floor)
	playbook, _ := last(all[record.Playbook](w.entries))
	checks := latestState(w.states).is.Policy.Checks
	if len(checks) == 0 {
		checks = playbook.is.Recovered
	}
	var set series.Set
	for _, m := range o.metrics {
		set, o.step = append(set, m.Series), max(o.step, m.Step())
		if latest, ok := last(m.samples); ok && latest.at.After(o.to) {
			o.to = latest.at
		}
	}
	o.limits = slices.DeleteFunc(set.Limits(checks), func(l series.Limit) bool { return onlyWarns(l, readings) })
	o.judgeOthers(readings, checks)
	o.findSpells(time.Duration(playbook.is.RecoveredSeconds * float64(time.Second)))
	o.alignStarts(readings)
	o.bound()
	return o
}

// onlyWarns reports whether a limit was breached in a reading that lists what fails, and does not list it.
func onlyWarns(l series.Limit, readings []fact[record.Signals]) bool {
	listed := func(r fact[record.Signals]) bool { return slices.Contains(r.is.Failing, l.Check) }
	return !slices.ContainsFunc(readings, listed) && slices.ContainsFunc(readings, func(r fact[record.Signals]) bool {
		value, ok := r.is.Metrics.Named(l.Metric).Last()
		return ok && !l.Holds(value) && len(r.is.Failing) > 0
	})
}

func (o *outage) metric(name string) metric {
	return o.metrics[slices.IndexFunc(o.metrics, func(m metric) bool { return m.Name == name })]
}

// judgeOthers fills in others, if anything but a limit ever failed.
func (o *outage) judgeOthers(readings []fact[record.Signals], checks []string) {
	isOther := func(check string) bool {
		return slices.Contains(checks, check) && !slices.ContainsFunc(o.limits, func(l series.Limit) bool {
			return l.Check == check
		})
	}
	for _, r := range readings {
		if r.is.Gaps["clock"] == "" && !r.is.Now.Before(o.floor) {
			o.others = append(o.others,
				verdict{at: r.is.Now, failing: r.is.Down != "" || slices.ContainsFunc(r.is.Failing, isOther)})
			o.to = later(o.to, r.is.Now)
		}
	}
	if !slices.ContainsFunc(o.others, func(v verdict) bool { return v.failing }) {
		o.others = nil
	}
}

// verdict is what the limits say of one step.
type verdict struct {
	at      time.Time
	read    int
	failing bool
}

// verdicts lists the steps at which a limit failed or all of them held. A gap is neither.
func (o *outage) verdicts() []verdict {
	steps := map[int64]verdict{}
	for _, limit := range o.limits {
		for _, s := range o.metric(limit.Metric).samples {
			key := s.at.Truncate(o.step).UnixNano()
			steps[key] = verdict{s.at, steps[key].read + 1, steps[key].failing || !limit.Holds(s.value)}
		}
	}
	for _, other := range o.others {
		if key := other.at.Truncate(o.step).UnixNano(); steps[key].at.IsZero() {
			steps[key] = other
		}
	}
	verdicts := slices.SortedFunc(maps.Values(steps), func(a, b verdict) int { return a.at.Compare(b.at) })
	// The other checks have no past, so each reading stands until the next. Before the first, a pass is not known.
	if len(o.others) > 0 && o.others[0].failing {
		verdicts = slices.DeleteFunc(verdicts, func(v verdict) bool {
			return !v.failing && v.at.Before(o.others[0].at.Truncate(o.step))
		})
	}
	for i, v := range verdicts {
		next := sort.Search(len(o.others), func(j int) bool { return o.others[j].at.Truncate(o.step).After(v.at) })
		verdicts[i].failing = v.failing || next > 0 && o.others[next-1].failing
	}
	return slices.DeleteFunc(verdicts, func(v verdict) bool { return !v.failing && v.read < len(o.limits) })
}

// findSpells keeps the spells of this incident. Passing for less than hold does not end one.
func (o *outage) findSpells(hold time.Duration) {
	verdicts := o.verdicts()
	var spells []spell
	for i, v := range verdicts {
		follows := i > 0 && v.at.Sub(verdicts[i-1].at) <= 2*o.step
		latest, found := last(spells)
		switch {
		case v.failing && (!found || latest.held):
			spells = append(spells, spell{start: v.at, sawStart: follows})
			continue
		case !found || latest.held:
			continue
		case v.failing:
			latest.end = time.Time{}
		case latest.end.IsZero():
			latest.end, latest.sawEnd = v.at, follows
		}
		latest.held = !v.failing && v.at.Sub(latest.end) >= hold-o.step/2
		spells[len(spells)-1] = latest
	}
	// What was over before the opening is other trouble, unless it is all there is.
	for len(spells) > 1 && spells[0].held && spells[0].end.Before(o.opened) {
		o.floor, spells = spells[0].end, spells[1:]
	}
	o.spells, o.judged = spells, len(verdicts) > 0
	for _, v := range verdicts {
		if len(spells) > 0 && !v.failing && v.at.Before(spells[0].start) {
			o.lastWell = v.at
		}
	}
	for i := 1; i < len(verdicts) && len(spells) > 0; i++ {
		if unread := verdicts[i].at.Sub(verdicts[i-1].at); unread > 2*o.step && verdicts[i].at.After(spells[0].start) &&
			(verdicts[i-1].failing || verdicts[i].failing) {
			o.blind += unread - o.step
		}
	}
}

// alignStarts moves a start back to a reading that had already seen it. Each reading puts its points at other moments
// of their steps, so a later one may show the failure up to a step after it was first seen.
func (o *outage) alignStarts(readings []fact[record.Signals]) {
	for i, s := range o.spells {
		for _, r := range readings {
			breached := slices.ContainsFunc(o.limits, func(l series.Limit) bool {
				return slices.Contains(r.is.Failing, l.Check)
			})
			if ahead := s.start.Sub(r.is.Now); breached && ahead > 0 && ahead < o.step && r.is.Now.After(o.calmBefore(i)) {
				o.spells[i].start = r.is.Now
				break
			}
		}
	}
}

// calmBefore is when the site recovered before a spell, or zero for the first.
func (o *outage) calmBefore(i int) time.Time {
	if i == 0 {
		return time.Time{}
	}
	return o.spells[i-1].end
}

// until is the end of a spell, or just after the last reading if it has none.
func (o *outage) until(s spell) time.Time {
	if s.end.IsZero() {
		return o.to.Add(time.Nanosecond)
	}
	return s.end
}

// bound starts the account a little before the outage, to show what normal was.
func (o *outage) bound() {
	const leastSteps = 10
	start := o.start()
	o.from = start
	earliest := start.Add(-max(o.to.Sub(start)/3, leastSteps*o.step))
	for _, m := range o.metrics {
		if before := m.between(later(earliest, o.floor), start); len(before) > 0 && before[0].at.Before(o.from) {
			o.from = before[0].at
		}
	}
}

// start is when the checks first failed, or else the opening.
func (o *outage) start() time.Time {
	if len(o.spells) == 0 {
		return o.opened
	}
	return o.spells[0].start
}

// recovery returns the last spell, and whether the site has recovered from it.
func (o *outage) recovery() (spell, bool) {
	latest, _ := last(o.spells)
	return latest, latest.held
}

// peak is a metric's worst point since the start.
func (o *outage) peak(m metric) (sample, bool) {
	return m.worst(m.between(o.start(), o.to.Add(time.Nanosecond)))
}

// leading lists the metrics that tell the outage: those that broke their limits, or else the first with points.
func (o *outage) leading() []metric {
	if broken := o.broken(); len(broken) > 0 {
		return broken
	}
	if i := slices.IndexFunc(o.metrics, func(m metric) bool { return len(m.samples) > 0 }); i >= 0 {
		return o.metrics[i : i+1]
	}
	return nil
}

func (o *outage) broken() (metrics []metric) {
	for _, limit := range o.limits {
		m := o.metric(limit.Metric)
		m.LowerIsWorse = limit.Rule == "at least" || limit.Rule == "equals" && m.LowerIsWorse
		broke := slices.ContainsFunc(m.between(o.start(), o.to.Add(time.Nanosecond)), func(s sample) bool {
			return !limit.Holds(s.value)
		})
		if broke && !slices.ContainsFunc(metrics, func(other metric) bool { return other.Name == m.Name }) {
			metrics = append(metrics, m)
		}
	}
	return metrics
}

func (o *outage) limitOn(m metric) (series.Limit, bool) {
	if i := slices.IndexFunc(o.limits, func(l series.Limit) bool { return l.Metric == m.Name }); i >= 0 {
		return o.limits[i], true
	}
	return series.Limit{}, false
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
