package console_test

import (
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestAForkThatTakesAnOldNameTakesNothingElse(t *testing.T) {
	s := newOutage(t)
	s.rehearse()
	s.add(helper, record.ProposalStaged{Fork: "bypass", Calls: []witness.ToolCall{{Tool: "bypass_cache"}}})
	u := onCall(t, s, 180, 50)
	u.sees("A bypass", "B rollback", "✓ in 2 min")
	s.add(witness.System, record.ForkClosed{Name: "bypass"})
	s.add(helper, record.ForkOpened{Name: "bypass", Mode: record.Twin, Session: "again"})
	u.sees("C bypass", "B rollback", "no action yet", "Fork      A bypass", "Not compared yet")
	u.seesNo("✓ in 2 min")
}
