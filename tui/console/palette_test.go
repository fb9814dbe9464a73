package console_test

import (
	"regexp"
	"testing"

	"crosscheck/runner/gate"
	"crosscheck/tui/console"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestAnOperatorFindsAnActionByItsWordsAndFindsItAgain(t *testing.T) {
	s, u := atTheStore(t)
	u.press(":", "waiting")
	u.sees("open the oldest waiting request", "Not now: no request is waiting")
	u.press(enter)
	u.sees("Enter: no request is waiting")
	u.press(ctrlU, "contract check", enter)
	s.wantOrder(t, "check")
	u.press(":", ctrlP, enter)
	s.wantOrder(t, "check")
}

func TestThePaletteGoesToTheTabOfItsAction(t *testing.T) {
	s, u := atTheStore(t)
	u.press("2", ":", "reset")
	u.until("the tab and the key", regexp.MustCompile(`Live +R +reset the session`).MatchString)
	u.press(enter)
	u.sees("[1 Live]", "Reset the session?")
	u.press("y")
	s.wantOrder(t, "reset")
}

func TestThePaletteApprovesNothingAndAViewersActsOnNothing(t *testing.T) {
	s, u := atCheckout(t)
	u.sees("1 waiting")
	u.press(":", "approve")
	u.sees("0 of")

	viewer := sit(t, s, 80, 24, func(o *console.Options) { o.Controls = nil })
	viewer.sees("1 waiting")
	viewer.press(":", "session")
	viewer.sees("list the sessions")
	viewer.press(ctrlU, "reset|deny|oldest|yourself|allow")
	viewer.sees("0 of")
}

func TestTheHelpIsGrouped(t *testing.T) {
	t.Parallel()
	u := sit(t, newSite(t.Context()), 120, 60)
	u.sees("update_cart")
	u.press("?")
	u.until("the groups",
		regexp.MustCompile(`(?s)┃ Live .*call a tool.*┃ Sessions .*┃ Console .*quit.*┃ Moving .*by a page`).MatchString)
}

func TestAHintIsClickedButNoneOfThePrompts(t *testing.T) {
	s, u := atCheckout(t)
	u.click("? help")
	u.click("Esc close")
	u.click("a review")
	code := u.code()
	u.click("Ctrl+X deny")
	u.click("Esc leave it waiting")
	u.press(code, enter)
	s.wantRuling(t, gate.Ruling{Decision: record.Approved, By: alice})
}

func TestQuittingAsksWhileSomethingIsOpen(t *testing.T) {
	for open, start := range map[string]func(*site) string{
		"1 waiting request": func(s *site) string { s.checkout(); return "1 waiting" },
		"1 fork": func(s *site) string {
			s.add(helper, record.ForkOpened{Name: "idea"})
			s.shop()
			return "2 calls"
		},
		"1 run": func(s *site) string {
			s.addIn(record.Scope{Session: "s2", Run: "r2"}, alice, record.RunStarted{Name: "refunds"})
			return "/2›"
		},
	} {
		t.Run(open, func(t *testing.T) {
			t.Parallel()
			s := newSite(t.Context())
			sign := start(s)
			u := sit(t, s, 80, 24)
			u.sees(sign)
			u.press("q")
			u.sees("Still open: " + open + ".")
			u.press("n")
			u.seesNo("Quit?")
			u.press(ctrlC)
			u.sees("Quit?")
			u.press(ctrlC)
			next(t, u.done)
		})
	}
}

func TestTheEndOfInputQuitsWithoutAsking(t *testing.T) {
	_, u := atCheckout(t)
	u.review()
	u.keyboard.Close()
	next(t, u.done)
}

func TestTheHeaderNamesEachPersonsRole(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.add(witness.Operator.Named("bob SHA256:iEs3"), record.Present{Here: true, Role: record.Approver})
	s.add(witness.Operator.Named("vera SHA256:x9Tq"), record.Present{Here: true, Role: record.Viewer})
	sit(t, s, 160, 24).sees("approver bob, viewer vera", "you: approver")
	sit(t, s, 60, 24, func(o *console.Options) { o.Controls = nil }).sees("1 approver, 1 viewer", "viewer: view only")
}
