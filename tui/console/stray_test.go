package console_test

import (
	"fmt"
	"strings"
	"testing"

	"crosscheck/runner/gate"
	"crosscheck/witness/record"
)

func TestABurstRunsNothingFromThePalette(t *testing.T) {
	s, u := atTheStore(t)
	u.press(":", "contract check"+enter)
	u.sees("type to narrow: contract check")
	u.press(ctrlU, "reset", enter, "y")
	s.wantOrder(t, "reset")
}

func TestABurstDecidesNothingInThePrompt(t *testing.T) {
	s, u := atCheckout(t)
	code := u.review()
	u.press(ctrlG + "text with a bell in it" + enter)
	u.sees("too fast")
	u.press(code, enter)
	s.wantRuling(t, gate.Ruling{Decision: record.Approved, By: alice})
}

func TestADoubleClickOnAHintDoesNotAnswerWhatItOpened(t *testing.T) {
	t.Parallel()
	s := withTool(t, takesText)
	u := sit(t, s, 120, 24)
	u.sees("note", "c call")
	lines := strings.Split(u.screen(), "\n")
	// The picker's "Enter pick" comes to stand there.
	click := fmt.Sprintf("\x1b[<0;%d;24M", strings.Index(lines[23], "c call")+2)
	u.press(click+click, "no", enter)
	u.sees("Call note")
	u.press("mine", enter)
	s.wantOrder(t, `note {"text":"mine"}`)
}
