package postmortem

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"crosscheck/witness"
	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
)

const logLines = 10

// signals gives each metric before the outage, at its worst and at the end, and then the logs.
func (w *writer) signals() {
	w.section("Signals")
	if len(w.readings) == 0 {
		w.Paragraph("No signals were read.")
		return
	}
	o := w.outage
	var rows [][]md.Inline
	broken := o.broken()
	for _, m := range o.metrics {
		// The limit that a metric broke says which way is worse.
		if i := slices.IndexFunc(broken, func(b metric) bool { return b.Name == m.Name }); i >= 0 {
			m = broken[i]
		}
		unread := md.Join(": ", md.Text("not observed"), brief(m.Gap))
		before, worst, end, source := md.Text("not observed"), unread, unread, md.Inline{}
		level, known := w.levelBefore(m)
		if known {
			before = amount(level, m.Unit)
		}
		if peak, ok := o.peak(m); ok {
			worst, source = md.Format("%s at %s", amount(peak.value, m.Unit), w.at(peak.at)), md.Code(peak.source)
			if known && m.looksBetter(peak.value, level) {
				worst = md.Format("no worse than before (%s)", worst)
			}
		}
		if latest, ok := last(m.samples); ok && o.to.Sub(latest.at) <= o.step {
			end = md.Format("%s at %s", amount(latest.value, m.Unit), w.at(latest.at))
		}
		rows = append(rows, []md.Inline{literal(m.Name), before, worst, end, source})
	}
	w.Table([]string{"Metric", "Before", "Worst", "Last", "Evidence"}, rows)
	w.logs()
}

// logLine is a line of the logs, however often it came. Lines that differ only in numbers, other than versions, are one.
type logLine struct {
	level, source, text string
}

type logCount struct {
	times int
	// text is the first of them, as it was.
	text   string
	first  time.Time
	source witness.EvidenceID
}

// countLogs counts each line over all the readings. Those overlap, so a line at one time counts as often as one reading has it.
func (w *writer) countLogs() map[logLine]logCount {
	type timed struct {
		logLine
		at int64
	}
	counts, counted := map[logLine]logCount{}, map[timed]int{}
	deployed := w.deployedVersions()
	for _, reading := range w.readings {
		here := map[timed]int{}
		for _, e := range reading.is.Logs {
			line := timed{logLine{e.Level, e.Source, withoutNumbers(e.Text, deployed)}, e.Time.UnixMicro()}
			if here[line]++; here[line] <= counted[line] || !e.Time.IsZero() && e.Time.Before(w.outage.from) {
				continue
			}
			count, known := counts[line.logLine]
			if !known {
				count = logCount{text: e.Text, first: e.Time, source: reading.ID()}
			}
			count.times++
			counts[line.logLine], counted[line] = count, here[line]
		}
	}
	return counts
}

// logs lists the lines that matter most: warnings and errors first, and among those the most frequent.
func (w *writer) logs() {
	counts := w.countLogs()
	weight := func(l logLine) int { return min(record.Event{Level: l.level}.Weight(), record.WeightWarning) }
	lines := slices.SortedFunc(maps.Keys(counts), func(a, b logLine) int {
		return cmp.Or(weight(b)-weight(a), counts[b].times-counts[a].times, counts[a].first.Compare(counts[b].first),
			strings.Compare(a.text+a.source+a.level, b.text+b.source+b.level))
	})
	var rows [][]md.Inline
	for _, line := range lines[:min(len(lines), logLines)] {
		count, first := counts[line], md.Text("unknown")
		if !count.first.IsZero() {
			first = w.at(count.first)
		}
		rows = append(rows, []md.Inline{textf("%d", count.times), first, literal(line.level),
			literal(line.source), literal(count.text), md.Code(count.source)})
	}
	w.Table([]string{"Lines like it", "First", "Level", "Source", "Log line (untrusted)", "Evidence"}, rows)
	if left := len(lines) - len(rows); left > 0 {
		w.Paragraph("Other kinds of log line in the bundle: %s.", textf("%d", left))
	}
}
