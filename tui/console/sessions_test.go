package console_test

import (
	"testing"

	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

var (
	bob    = witness.Operator.Named("bob")
	second = record.Scope{Session: "s2", Run: "r2"}
)

func TestARequestFromAnotherSessionIsNamedAndCanBeApproved(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.shop()
	s.addIn(second, bob, record.RunStarted{Name: "refunds", Site: "practice:notes", Attended: true})
	s.ask(gate.Question{Scope: second, Actor: helper,
		RequestOpened: record.RequestOpened{About: record.RequestCall, Calls: []witness.ToolCall{{Tool: "refund"}}}})
	u := sit(t, s, 80, 24)
	u.sees("‹1/2›", "1 waiting in refunds", "◆ refund from agent shopper in refunds", "press a to review refund in refunds")
	code := u.review()
	u.sees("Session   refunds")
	// The false success belongs to the session on show, and is no evidence about this one.
	u.seesNo("Earlier,")
	u.press(code, enter)
	s.wantRuling(t, approved)
}

func TestAnOperatorSwitchesSessionsAndSeesWhoIsConnected(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.shop()
	s.add(alice, record.Present{Here: true})
	s.add(bob, record.Present{Here: true})
	u := sit(t, s, 160, 30)
	u.sees("● agent shopper  ● operator bob")
	s.addIn(second, bob, record.RunStarted{Name: "refunds\x1b[2J", Site: "practice:notes"})
	s.addIn(record.Scope{Session: "f1", Run: "f1"}, alice, record.RunStarted{Name: "a fork", Parent: scope.Session})
	u.sees("‹1/2› one mug")
	u.press("S")
	u.sees("STARTED BY", `refunds\x1b[2J s2`, "1 finding", "Connected you, operator bob, agent shopper")
	u.press("j", enter)
	u.sees("‹2/2› refunds", "No calls yet")
	u.press("]")
	u.sees("‹1/2› one mug", "FALSE SUCCESS")
}

func TestARunThatTheOperatorStartsComesOnShowAndLeadsBack(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	u := sit(t, s, 80, 24)
	u.sees("practice:store")
	s.addIn(second, alice, record.RunStarted{Name: "refunds", Attended: true})
	u.sees("‹2/2› refunds")
	s.addIn(second, alice, record.RunEnded{Verdict: witness.Passed})
	u.sees("the run has ended (passed); press [ to go back to one mug")
	u.press("[")
	u.sees("practice:store")
	u.seesNo("‹")
}
