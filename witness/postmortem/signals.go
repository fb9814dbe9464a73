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
		w.Paragraph("After is the latest reading, at site time %s (%s).", moment(siteTime(after.Entry)), after.cite())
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
	rows = events(rows, "log", before, before.is.Logs[max(0, len(before.is.Logs)-logLines):])
	w.Table([]string{"What", "Site time", "Source", "Text (untrusted)", "Evidence"}, rows)
	if left := len(before.is.Logs) - logLines; left > 0 {
		w.Paragraph("The bundle has %s earlier log lines in %s.", textf("%d", left), before.cite())
	}
	w.List(gaps...)
}

func events(rows [][]md.Inline, what string, reading fact[record.Signals], list []record.Event) [][]md.Inline {
	for _, e := range list {
		rows = append(rows, []md.Inline{md.Text(what), moment(e.Time), md.Join(" ", literal(e.Source), literal(e.Level)), literal(e.Text), reading.cite()})
	}
	return rows
}

func sourceGaps(reading fact[record.Signals]) []md.Inline {
	return each(slices.Sorted(maps.Keys(reading.is.Gaps)), func(source string) md.Inline {
		return md.Format("%s, %s (%s)", brief(source), gap(reading.is.Gaps[source]), reading.cite())
	})
}
