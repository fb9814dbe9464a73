package postmortem

import (
	"maps"
	"slices"

	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
)

const logLines = 20

// signals sets the first reading against the latest.
func (w *writer) signals() {
	w.section("Signals")
	readings := all[record.Signals](w.entries)
	if len(readings) == 0 {
		w.Paragraph("No signals were read.")
		return
	}
	before, after := readings[0], readings[len(readings)-1]
	w.Paragraph("Before is the first reading, at site time %s (%s), and earlier is the start of its window.", moment(siteTime(before.Entry)), before.cite())
	if len(readings) > 1 {
		which := "the latest reading"
		if latestState(all[record.Incident](w.entries)).is.Status == record.IncidentResolved {
			which = "the last reading before the resolution"
		}
		w.Paragraph("After is %s, at site time %s (%s).", md.Text(which), moment(siteTime(after.Entry)), after.cite())
	}
	var names []string
	var rows [][]md.Inline
	for _, metric := range slices.Concat(before.is.Metrics, after.is.Metrics) {
		if slices.Contains(names, metric.Name) {
			continue
		}
		names = append(names, metric.Name)
		first, latest := before.is.Metrics.Named(metric.Name), md.Text("not read again")
		if len(readings) > 1 {
			latest = lastPoint(after.is.Metrics.Named(metric.Name))
		}
		rows = append(rows, []md.Inline{literal(metric.Name), point(first, 0), lastPoint(first), latest})
	}
	w.Table([]string{"Metric", "Earlier", "Before", "After"}, rows)

	rows = events(nil, "deploy", before, before.is.Deploys)
	rows = events(rows, "alert before", before, before.is.Alerts)
	gaps := sourceGaps(before)
	if len(readings) > 1 {
		later := slices.DeleteFunc(after.is.Deploys, func(e record.Event) bool {
			return slices.ContainsFunc(before.is.Deploys, func(known record.Event) bool { return known.Time.Equal(e.Time) && known.Text == e.Text })
		})
		rows = events(rows, "deploy", after, later)
		rows = events(rows, "alert after", after, after.is.Alerts)
		gaps = append(gaps, sourceGaps(after)...)
	}
	logs, left := logRows(before)
	w.Table([]string{"What", "Site time", "Level", "Source", "Text (untrusted)", "Evidence"}, append(rows, logs...))
	if left > 0 {
		w.Paragraph("The bundle has %s earlier log lines in %s.", textf("%d", left), before.cite())
	}
	w.List(gaps...)
}

func events(rows [][]md.Inline, what string, reading fact[record.Signals], list []record.Event) [][]md.Inline {
	for _, e := range list {
		rows = append(rows, eventRow(md.Text(what), reading, e))
	}
	return rows
}

func eventRow(what md.Inline, reading fact[record.Signals], e record.Event) []md.Inline {
	return []md.Inline{what, moment(e.Time), literal(e.Level), literal(e.Source), literal(e.Text), reading.cite()}
}

// logRows gives each of the latest different lines one row, at its last time, and counts the lines that are left out.
func logRows(reading fact[record.Signals]) (rows [][]md.Inline, left int) {
	timeless := func(e record.Event) [3]string { return [3]string{e.Level, e.Source, e.Text} }
	counts := map[[3]string]int{}
	for _, e := range reading.is.Logs {
		counts[timeless(e)]++
	}
	left = len(reading.is.Logs)
	for _, e := range slices.Backward(reading.is.Logs) {
		count := counts[timeless(e)]
		if count == 0 || len(rows) == logLines {
			continue
		}
		delete(counts, timeless(e))
		what := md.Text("log")
		if count > 1 {
			what = textf("log, last of %d", count)
		}
		rows, left = append(rows, eventRow(what, reading, e)), left-count
	}
	slices.Reverse(rows)
	return rows, left
}

func sourceGaps(reading fact[record.Signals]) []md.Inline {
	return each(slices.Sorted(maps.Keys(reading.is.Gaps)), func(source string) md.Inline {
		return md.Format("%s, %s (%s)", brief(source), gap(reading.is.Gaps[source]), reading.cite())
	})
}
