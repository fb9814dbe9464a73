package console_test

import (
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestAForksCallFormSaysThatItGoesToTheFork(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.add(witness.System,
		record.ToolsListed{Tools: []record.ListedTool{{Tool: witness.Tool{Name: "rollback_deploy",
			Origin: "https://live.example",
			Schema: json(`{"type":"object","properties":{"to":{"type":"string"}}}`)}}}})
	u := onCall(t, s, 80, 24)
	u.sees("OPEN")
	u.press("n", "undo", enter)
	s.wantOrder(t, `fork undo from "": `)
	u.sees("Try in undo")
	u.press(enter)
	u.sees("Try in undo: rollback_deploy", "to the fork, not the live site")
	u.seesNo("live.example")
}

func TestAForkThatLostLessIsExplainedWithoutBeingSelected(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	u := onCall(t, s, 100, 35)
	s.rehearse()
	u.sees("B rollback: recovers in 6 min", "A bypass: recovers in 2 min")
}
