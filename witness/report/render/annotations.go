package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/report"
)

const (
	titleCharacters      = 200
	annotationCharacters = 1000
)

var (
	inMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	inProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	levels     = map[witness.Severity]string{witness.Critical: "error", witness.Warning: "warning"}
)

// Annotations returns a GitHub Actions workflow command for each finding, which shows it on its line. GitHub shows
// only a step's first few, so every run's primary finding comes before any other.
// InRepository gives a file's path in the repository, or "" for one that is not there.
func Annotations(document report.Document, inRepository func(file string) string) []string {
	var primary, others []string
	for _, run := range slices.Concat(document.Troubled(), document.With(witness.Passed)) {
		if run.Primary != nil {
			primary = append(primary, annotation(run, *run.Primary, inRepository))
		}
		for _, f := range run.Secondary() {
			others = append(others, annotation(run, f, inRepository))
		}
	}
	return append(primary, others...)
}

func annotation(run report.Run, f witness.Finding, inRepository func(string) string) string {
	var properties []string
	lines := []string{f.Message}
	if file := inRepository(cmp.Or(f.File, run.Source)); file != "" {
		properties = append(properties, "file="+inProperty.Replace(escape.LogLine(file)))
		if f.Line > 0 {
			properties = append(properties, fmt.Sprintf("line=%d", f.Line))
		}
	} else if where := report.Where(f); where != "" {
		lines = append(lines, "at "+where)
	}
	properties = append(properties, "title="+inProperty.Replace(logText(run.Name+": "+report.Headline(f), titleCharacters)))
	for _, call := range run.AllCalls() {
		if call.ID == f.CallID && call.WasSent() {
			lines = append(lines, "said: "+call.Said, "saw: "+call.Saw)
		}
	}
	if f.Hint != "" {
		lines = append(lines, "hint: "+f.Hint)
	}
	for i, line := range lines {
		lines[i] = logText(line, annotationCharacters)
	}
	return fmt.Sprintf("::%s %s::%s", cmp.Or(levels[f.Severity], "notice"), strings.Join(properties, ","),
		inMessage.Replace(strings.Join(lines, "\n")))
}

func logText(s string, limit int) string { return escape.LogLine(escape.Line(escape.Clip(s, limit))) }
