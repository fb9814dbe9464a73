package console_test

import (
	"fmt"
	"testing"

	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestWithNoObserverTheStatePaneShowsThePage(t *testing.T) {
	s, u := atTheStore(t)
	s.add(witness.System, record.Observed{State: witness.Observation{{Name: "page", Value: json(`{"title": "Cart"}`)}}})
	s.add(witness.System, record.PageShown{Lines: []string{`heading "Cart"`, "text \"\x1b[2Jmilk\""}, More: 7})
	u.sees("the page", `heading "Cart"`, `text "\x1b[2Jmilk"`, "and 7 more")
}

func TestWhatLandsLateJoinsAnOpenCall(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	u := sit(t, s, 80, 30)
	id := s.add(helper, record.CallStarted{ToolCall: witness.ToolCall{Tool: "update_cart"}})
	s.add(helper, record.CallEnded{CallID: id, Status: witness.StatusOK,
		Reply: json(`{"content": [{"type": "text", "text": "{\"id\": 7}"}]}`)})
	u.sees(`said {"id":7}`, "saw no change")
	u.press(enter)
	u.sees("What Crosscheck saw", `{"id":7}`)
	s.add(helper, record.CallAmended{CallID: id, Effects: witness.Effects{OutOfSight: []string{"a canvas was drawn on"},
		Page: []witness.PageChange{{Kind: witness.Added, Role: "dialog", Name: "Book", After: "Book a table for two"}}}})
	u.sees(`dialog "Book" opened: "Book a table for two"`, "a canvas was drawn on")
}

func TestALargeAmendmentIsReadWholeFromTheLedger(t *testing.T) {
	s, u := atTheStore(t)
	id := s.add(helper, record.CallStarted{ToolCall: witness.ToolCall{Tool: "update_cart"}})
	s.add(helper, record.CallEnded{CallID: id, Status: witness.StatusOK})
	var rows []witness.PageChange
	for i := range 1000 {
		rows = append(rows, witness.PageChange{Kind: witness.Added, Role: "row", After: fmt.Sprint("item ", i)})
	}
	s.add(helper, record.CallAmended{CallID: id, Effects: witness.Effects{Page: rows}})
	u.sees(`saw 1000 rows added`)
	u.press(enter)
	u.sees("What Crosscheck saw")
	u.seesNo("Abridged")
	u.press("G")
	u.sees(`row "item 999" added`)
}

func TestOnlyWhatACallAddedIsMarkedOnThePage(t *testing.T) {
	s, u := atTheStore(t)
	s.add(witness.System, record.Observed{State: witness.Observation{{Name: "page", Value: json(`{"title": "Board"}`)}}})
	s.add(witness.System, record.PageShown{Lines: []string{`heading "To Do"`}})
	id := s.add(helper, record.CallStarted{ToolCall: witness.ToolCall{Tool: "create_card"}})
	s.add(witness.System, record.PageShown{Lines: []string{`heading "To Do"`, `heading "Write"`}})
	s.add(helper, record.CallEnded{CallID: id, Status: witness.StatusOK,
		Effects: witness.Effects{Page: []witness.PageChange{{Kind: witness.Added, Role: "row", After: "Write To Do"}}}})
	u.sees(`+ heading "Write"`)
	u.seesNo(`+ heading "To Do"`)
}

func TestAnApprovalThatNoLongerHoldsIsToldAtOnce(t *testing.T) {
	s, u := atTheStore(t)
	s.ask(gate.Question{Actor: helper, RequestOpened: record.RequestOpened{About: record.RequestCall,
		Calls: []witness.ToolCall{{Tool: "update_cart"}}, Reason: record.AskedAgain + "another call ran"}})
	u.sees("Approved update_cart was not sent", "because another")
}
