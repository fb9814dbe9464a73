package approval

import (
	"strings"

	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness/record"
)

// describeMetrics writes the latest reading of each metric, and the recovery checks that fail.
func describeMetrics(doc *widget.Doc, signals record.Signals) {
	var readings []string
	for _, metric := range signals.Metrics {
		reading := "no data"
		if last, read := metric.Last(); read {
			reading = widget.Number(last) + metric.Unit
		}
		readings = append(readings, metric.Name+" "+reading)
	}
	doc.Field("Now", doc.Theme.Strong, strings.Join(readings, ", "))
	doc.Field("Failing", doc.Theme.Warn, strings.Join(signals.Failing, ", "))
}

// describeGrounds sets Crosscheck's own lines, which come first, apart from the asker's prose, which ends the message.
func describeGrounds(doc *widget.Doc, message string) {
	t := doc.Theme
	styles := map[string]theme.Style{"Forecast": t.Strong, "Caveat": t.Warn, "Receipt": t.Strong,
		"Repeat": t.Bad, "Runner-up": t.Plain, "Risk": t.Plain}
	for message != "" {
		line, rest, _ := strings.Cut(message, "\n")
		label, text, _ := strings.Cut(line, ": ")
		style, own := styles[label]
		if !own {
			doc.Gap()
			doc.Quote("With the request", message)
			return
		}
		doc.Field(label, style, text)
		message = rest
	}
}
