package postmortem

import (
	"cmp"
	"maps"
	"slices"
	"time"

	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
)

// A source that comes and goes all day would bury the rest of the timeline.
const mostUnread = 10

// source is a metric, or else the clock, alerts, deploys or logs.
type source struct {
	name     string
	isMetric bool
}

// unread is a stretch of readings that lacked the same sources.
type unread struct {
	sources []source
	// why is the first reading's reason.
	why  string
	from record.Entry
	// back is the reading that had them again, or zero.
	back record.Entry
}

// missing gives the reason for each source of which a reading has nothing for its own time.
func missing(read record.Signals) map[source]string {
	reasons := map[source]string{}
	for name, why := range read.Gaps {
		reasons[source{name: name}] = why
	}
	for _, m := range read.Metrics {
		if _, ok := m.Last(); !ok && m.Gap != "" {
			reasons[source{m.Name, true}] = m.Gap
		}
	}
	return reasons
}

// findUnread lists the stretches by their start. Sources that went and came back together, for one reason, share one.
func (w *writer) findUnread() (joined []unread) {
	var stretches []unread
	open := map[source]int{}
	for _, reading := range w.readings {
		reasons := missing(reading.is)
		for s, i := range open {
			if _, still := reasons[s]; !still {
				stretches[i].back = reading.Entry
				delete(open, s)
			}
		}
		byName := func(a, b source) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(reasons[a], reasons[b])) }
		for _, s := range slices.SortedFunc(maps.Keys(reasons), byName) {
			if _, known := open[s]; !known {
				open[s], stretches = len(stretches), append(stretches,
					unread{sources: []source{s}, why: reasons[s], from: reading.Entry})
			}
		}
	}
	for _, u := range stretches {
		same := func(other unread) bool {
			return other.from.Seq == u.from.Seq && other.back.Seq == u.back.Seq && other.why == u.why
		}
		if i := slices.IndexFunc(joined, same); i >= 0 {
			joined[i].sources = append(joined[i].sources, u.sources...)
		} else {
			joined = append(joined, u)
		}
	}
	return joined
}

// unreadRows tells the longest stretches, and counts the rest.
func (w *writer) unreadRows() (rows []row, untold int) {
	stretches := w.findUnread()
	latest, _ := last(w.readings)
	length := func(u unread) time.Duration {
		if u.back.Seq == 0 {
			u.back = latest.Entry
		}
		return w.clock.of(u.back).at.Sub(w.clock.of(u.from).at)
	}
	slices.SortStableFunc(stretches, func(a, b unread) int { return cmp.Compare(length(b), length(a)) })
	for _, u := range stretches[:min(len(stretches), mostUnread)] {
		from, back, lasting := w.clock.of(u.from), w.clock.of(u.back), md.Text("from here to the last reading")
		if u.back.Seq != 0 && back.epoch == from.epoch {
			lasting = md.Format("for %s, until %s", span(length(u)), w.at(back.at))
		} else if u.back.Seq != 0 {
			lasting = md.Text("until after a restart")
		}
		what := md.Format("**Could not read** %s %s", md.Join(", ", each(u.sources, source.said)...), lasting)
		rows = append(rows, row{from, u.from.Seq, md.Join(": ", what, brief(u.why)), md.Code(u.from.ID())})
	}
	return rows, len(stretches) - len(rows)
}

func (s source) said() md.Inline {
	if s.isMetric {
		return literal(s.name)
	}
	return md.Format("the %s", brief(s.name))
}
