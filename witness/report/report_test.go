package report_test

import (
	"encoding/json"
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/report"
)

func TestExitCode(t *testing.T) {
	for verdicts, want := range map[string]int{
		"passed passed": 0, "passed inconclusive": 2, "running": 2, "inconclusive failed": 1, "failed inconclusive": 1,
	} {
		var document report.Document
		for verdict := range strings.FieldsSeq(verdicts) {
			document.Runs = append(document.Runs, report.Run{Verdict: witness.Verdict(verdict)})
		}
		if got := document.ExitCode(); got != want {
			t.Errorf("%s exits %d, want %d", verdicts, got, want)
		}
	}
}

func TestAnEmptyRunHasListsAndNoVerdictYet(t *testing.T) {
	data, err := json.Marshal(report.Of(&board.Run{}))
	for _, want := range []string{`"verdict":"running"`, `"calls":[]`, `"checks":[]`, `"findings":[]`} {
		if !strings.Contains(string(data), want) {
			t.Errorf("%s lacks %s (%v)", data, want, err)
		}
	}
}
