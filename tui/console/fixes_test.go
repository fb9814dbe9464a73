package console_test

import (
	"testing"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestStagingShowsTheActionsOwnFormFilledIn(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	taking := func(name, argument string) record.ListedTool {
		return record.ListedTool{Tool: witness.Tool{Name: name, Description: "the page's " + name,
			Schema: json(`{"type":"object","properties":{"` + argument + `":{"type":"string"}}}`)}}
	}
	s.add(witness.System,
		record.ToolsListed{Tools: []record.ListedTool{taking("roll_back", "version"), taking("add_note", "remark"),
			{Tool: witness.Tool{Name: "undo", Description: "listed twice"}}}})
	s.add(witness.System,
		record.Playbook{Actions: []record.Action{{Name: "roll_back", Args: json(`{"version":"3.1.0"}`)},
			{Name: "undo", Command: true}}})
	u := onCall(t, s, 120, 35)
	u.sees("s stage")
	u.press("s")
	u.sees("the page's add_note")
	u.seesNo("listed twice")
	u.press("roll", enter)
	u.sees("version", "3.1.0")
}

func TestThePromptShowsTheMetricsNowAndTheGrounds(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.propose(helper, record.ProposalStaged{Calls: rollback,
		Rationale: "Repeat: it ran\nRunner-up: bypass\nRisk: low\nRationale: Now: errors 0%"})
	u := onCall(t, s, 100, 35)
	u.review()
	u.sees("Now       errors 18%", "Repeat    it ran", "Runner-up bypass", "Risk      low", "▎ Rationale: Now: errors 0%")
}

func TestAWatchedForkShowsTheTimeLeftAndCanBeCutShort(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.add(helper, record.ForkOpened{Name: "a", Mode: record.Twin, Session: "a"})
	s.add(helper, record.ForkActed{Name: "a", Calls: rollback, Watching: true})
	s.add(witness.System, record.ForkProgress{Name: "a", Series: outcome(6).Series, Until: time.Now().Add(time.Minute)})
	u := onCall(t, s, 160, 45)
	u.sees("● watching, ", " left")
	u.press("C")
	u.sees("Stopped watching a.")
}
