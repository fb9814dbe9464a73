package postmortem_test

import (
	"testing"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestLogLinesThatDifferInAVersionStayApart(t *testing.T) {
	s := newShift(t, failingIn())
	s.open("i1")
	read := record.Signals{Now: minute(0), Deploys: []record.Event{{Time: minute(0), Text: "8.1 Fix 2 bugs"}}}
	apart := []string{"POST /deploy/1.5.0", "POST /deploy/1.4.0", "image v2", "image v3", "version=7", "version=8",
		"now on 8.1", "now on 8.0"}
	for _, text := range append([]string{"GET /2 from 10.0.0.1 in 1.5s", "GET /31 from 10.0.0.22 in 2s"}, apart...) {
		read.Logs = append(read.Logs, record.Event{Time: minute(0), Level: "info", Source: "api", Text: text})
	}
	s.do(witness.System, read)
	text := s.told("i1")
	wantInOrder(t, text, "| 2 | 12:00:00 | `info` | `api` | `GET /2 ")
	for _, line := range apart {
		wantInOrder(t, text, "| 1 | 12:00:00 | `info` | `api` | `"+line+"` |")
	}
}

func TestAFixComesBeforeTheDeployThatItMade(t *testing.T) {
	const approved, fix, deploy = "**approved**", "**Fix:**", "**Deploy:**"
	for after, want := range map[time.Duration][]string{
		0:                      {approved, "12:08:00 | " + fix, "12:08:00 | " + deploy},
		400 * time.Millisecond: {approved, "12:08:00 | " + fix, "12:08:00 | " + deploy},
		2 * time.Second:        {"That change was at 12:08:02", approved, "12:08:02 | " + fix, "12:08:02 | " + deploy},
		4 * time.Second:        {approved, "12:08:03 | " + fix, "12:08:04 | " + deploy},
		-2 * time.Second:       {"12:07:58 | " + deploy, approved, "12:08:03 | " + fix},
	} {
		s := newShift(t, failingIn([2]int{5, 9}))
		s.readUntil(5)
		s.open("i1")
		s.readUntil(8)
		rollback := []witness.ToolCall{{Tool: "rollback"}}
		staged := s.do("operator:kim", record.ProposalStaged{Calls: rollback})
		asked := s.do("operator:kim", record.RequestOpened{About: record.RequestProposal, Calls: rollback})
		s.do("operator:kim", record.RequestClosed{RequestID: asked, Decision: record.Approved})
		s.entries[len(s.entries)-1].Time = minute(8).Add(300 * time.Millisecond)
		s.do(witness.System,
			record.ProposalEnded{ProposalID: staged, Status: record.ProposalApplied, At: minute(8).Add(3 * time.Second)})
		s.deploys = []record.Event{{Time: minute(8).Add(after), Text: "v1"}}
		s.readUntil(13)
		wantInOrder(t, s.told("i1"), want...)
	}
}

func TestAFailureAtADeployIsNotZeroSecondsAfterIt(t *testing.T) {
	s := newShift(t, failingIn([2]int{5, 9}))
	s.readUntil(5)
	s.deploy("v2")
	s.open("i1")
	s.readUntil(7)
	wantInOrder(t, s.told("i1"), "The failure began within a second of the deploy `v2`.")
}
