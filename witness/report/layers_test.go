package report_test

import (
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
)

func TestTheOutcomeLayerPassesOnlyOnItsOwnEvidence(t *testing.T) {
	for _, c := range []struct {
		phase    record.Phase
		outcomes []witness.Outcome
		class    witness.Class
		want     report.State
	}{
		{record.PhaseEnd, []witness.Outcome{witness.Held}, "", report.Passed},
		{record.PhaseEnd, []witness.Outcome{witness.Held}, witness.ForbiddenTool, report.Passed},
		{record.PhaseGiven, []witness.Outcome{witness.Held}, "", report.NotChecked},
		{record.PhaseEnd, []witness.Outcome{witness.NotRun}, witness.SchemaDrift, report.NotChecked},
		{record.PhaseEnd, []witness.Outcome{witness.Held, witness.NotRun}, witness.ToolExecutionError, report.Inconclusive},
		{record.PhaseEnd, []witness.Outcome{witness.Held, witness.Unobserved}, witness.ObservationUnavailable,
			report.Inconclusive},
		{record.PhaseEnd, []witness.Outcome{witness.Held, witness.Breached}, witness.FalseSuccess, report.Failed},
	} {
		run := &board.Run{Checked: []record.Checked{{Phase: c.phase}}}
		for _, outcome := range c.outcomes {
			run.Checked[0].Checks = append(run.Checked[0].Checks,
				witness.CheckResult{Outcome: outcome, Severity: witness.Critical})
		}
		if c.class != "" {
			run.Findings = []witness.Finding{{Class: c.class, Severity: witness.Critical}}
		}
		if got := report.Of(run).Layers.Outcome; got != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
}
