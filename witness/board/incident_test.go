package board_test

import (
	"testing"

	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

func TestWithNoTwinGuidanceLeadsToStagingAndNamesOnlyKeys(t *testing.T) {
	const stage = "press s to stage a fix; there is no twin to try it on"
	b := board.NewLive()
	apply(t, b, record.RunStarted{})
	apply(t, b, record.Playbook{})
	for _, step := range []struct {
		payload record.Payload
		want    string
	}{
		{record.Incident{Event: record.EventOpened, Status: record.IncidentOpen}, stage},
		{record.Present{Here: true}, "read incident_snapshot and signals_query"},
		{record.ForkOpened{Name: "back"}, "there is no twin: call mitigation_stage with calls"},
		{record.Present{}, stage},
		{record.ProposalStaged{}, stage},
		{record.ProposalEnded{ProposalID: "e7", Status: record.ProposalApplied}, "watching whether the site recovers"},
		{record.ProposalWatched{ProposalID: "e7", Observed: record.Outcome{Recovered: true}}, "press v to verify the recovery"},
		{record.Receipt{Passed: true}, "press D to resolve the incident"},
	} {
		apply(t, b, step.payload)
		if got := b.Next("s").Do; got != step.want {
			t.Errorf("after entry %d comes %q, want %q", b.Seq, got, step.want)
		}
	}
}
