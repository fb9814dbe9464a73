package console_test

import (
	"testing"

	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// withThreeWaiting also returns each prompt as the gate hands it out.
func withThreeWaiting(t *testing.T) (*site, *user, chan gate.Prompt) {
	t.Parallel()
	s, prompts := newSite(t.Context()), make(chan gate.Prompt, 8)
	s.opening = func(p *gate.Prompt) { prompts <- *p }
	u := sit(t, s, 80, 24)
	for i, tool := range []string{"update_cart", "apply_discount", "proceed_to_checkout"} {
		s.hold(helper, witness.ToolCall{Tool: tool})
		u.sees(string(rune('1'+i)) + " waiting")
	}
	return s, u, prompts
}

const ctrlC, ctrlG, ctrlN, ctrlP = "\x03", "\x07", "\x0e", "\x10"

func TestAnOperatorStepsThroughRequestsAndEachStepVoidsTheCode(t *testing.T) {
	s, u, prompts := withThreeWaiting(t)
	u.press("a")
	first := next(t, prompts)
	u.sees("1 of 3 · update_cart", first.Code)
	u.press(tab, first.Code[:2], ctrlN)
	second := next(t, prompts)
	u.sees("2 of 3 · apply_discount", second.Code, "[ ] also allow")
	if s.Approve(first.ID, gate.Approval{Code: first.Code}) == nil {
		t.Fatal("the code outlived the step")
	}
	u.press(second.Code, enter)
	s.wantRuling(t, approved)
	u.sees("Approved apply_discount.", "2 waiting")
	u.press("a")
	u.sees("1 of 2", next(t, prompts).Code)
	u.press(ctrlP)
	u.sees("2 of 2 · proceed_to_checkout")
}

func TestAfterAStepNoKeyCountsUntilTheNewCodeShows(t *testing.T) {
	s, u, prompts := withThreeWaiting(t)
	u.press("a")
	u.sees(next(t, prompts).Code)
	typed := make(chan struct{})
	s.opening = func(p *gate.Prompt) { prompts <- *p; <-typed }
	u.press(ctrlN)
	u.press(next(t, prompts).Code, enter, ctrlX, down)
	close(typed)
	u.sees("2 of 3", "and press Enter to approve")
	u.press(enter)
	u.sees("Enter alone approves nothing", "3 waiting")
}

func TestADenialCarriesItsReasonHoweverFastItIsTyped(t *testing.T) {
	const reason = "use the other card"
	for name, reads := range map[string][]string{
		"typed":              {ctrlG, "use", " the", " other card", enter},
		"in one read":        {ctrlG, reason + enter},
		"pasted":             {ctrlG, "\x1b[200~" + reason + "\x1b[201~", ctrlX},
		"after a look again": {ctrlG, reason, escape, ctrlG, enter},
	} {
		t.Run(name, func(t *testing.T) {
			s, u := atCheckout(t)
			u.review()
			u.press(reads...)
			s.wantRuling(t, gate.Ruling{Decision: record.Denied, By: alice, Reason: reason})
		})
	}
}

func TestTheCodeTypedAsAReasonDenies(t *testing.T) {
	s, u := atCheckout(t)
	code := u.review()
	u.press(ctrlG, code, enter)
	s.wantRuling(t, gate.Ruling{Decision: record.Denied, By: alice, Reason: code})
}

func TestAOpensTheRequestOfThePaneThatOffersIt(t *testing.T) {
	s, u, _ := withThreeWaiting(t)
	u.press(tab, "g", down)
	u.sees("press a to review apply_discount")
	u.press("a")
	u.sees("2 of 3 · apply_discount")
	u.press(escape)

	s.ask(gate.Question{Actor: helper,
		RequestOpened: record.RequestOpened{About: record.RequestProposal, Calls: []witness.ToolCall{{Tool: "roll_back"}}}})
	u.sees("4 waiting")
	u.press("2", "a")
	u.sees("4 of 4", "roll_back")
}
