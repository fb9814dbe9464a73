package console_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"crosscheck/tui/console"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func atTheStore(t *testing.T) (*site, *user) {
	t.Parallel()
	s := newSite(t.Context())
	u := sit(t, s, 80, 24)
	u.sees("update_cart")
	return s, u
}

func TestAFalseSuccessIsUnmissableAndStaysInSight(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {200, 50}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			t.Parallel()
			s := newSite(t.Context())
			u := sit(t, s, size[0], size[1], func(o *console.Options) { o.Environ = []string{"NO_COLOR=1"} })
			s.shop()
			u.sees("FALSE SUCCESS", "TOOL SAID  cart.total = 20.00", "CROSSCHECK SAW  cart.total = 25.00",
				"25.00 ✗ said 20.00", "do not trust")
			s.checkout()
			u.sees("1 waiting", "FALSE SUCCESS")
			u.press("f")
			u.sees("Expected  20.00", "SAVE20")
			u.press("G")
			u.sees("POST https://shop.example/discount (200)")
			u.press(escape)
			u.review()
			u.sees("Earlier, apply_discount said cart.total = 20.00")
			if colour := regexp.MustCompile(`\x1b\[(\d+;)*(3|4|9|10)\d(;\d+)*m`).FindString(u.bytes()); colour != "" {
				t.Errorf("NO_COLOR got %q", colour)
			}
		})
	}
}

func TestTheSmallestScreenStillShowsBothValues(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.shop()
	sit(t, s, 60, 16).sees("FALSE SUCCESS  SAID 20.00, SAW 25.00")
}

func TestHostileTextStaysTextAtEverySize(t *testing.T) {
	const hostile = "evil\x1b]0;owned\x07\x1b[2J\u202e\n漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字👩‍👩‍👧é"
	text := value.Text(hostile)
	object := value.ObjectOf(value.Field(hostile, text))
	for _, size := range [][2]int{{60, 16}, {61, 19}, {80, 24}, {121, 31}, {151, 22}, {200, 50}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			t.Parallel()
			s := newSite(t.Context())
			schema := value.ObjectOf(value.Field("properties", value.ObjectOf(value.Field(hostile, value.ObjectOf(
				value.Field("type", text), value.Field("description", text), value.Field("default", text))))))
			s.add(witness.System,
				record.ToolsListed{Tools: []record.ListedTool{{Tool: witness.Tool{Name: hostile,
					Description: hostile, Origin: hostile, Schema: schema}}}})
			s.add(witness.System,
				record.Observed{State: witness.Observation{{Name: hostile, Value: object}, {Name: "db", Unavailable: hostile}}})
			s.add(witness.System, record.Noted{Text: hostile})
			s.add(witness.System, record.Caption{Text: hostile})
			s.called(hostile, object.String(),
				record.CallEnded{Reply: text, Effects: witness.Effects{ConsoleErrors: []string{hostile}},
					Findings: []witness.Finding{{Class: witness.FalseSuccess, Path: hostile, Said: text,
						Seen: text, Message: hostile, Hint: hostile}}})
			u := sit(t, s, size[0], size[1])
			u.sees("FALSE SUCCESS", `evil\x1b]0;`)
			for _, step := range [][2]string{{enter, "Status"}, {tab + enter, "Now"}, {tab + enter, "Origin"},
				{"c", "Enter call"}, {tab + enter, "Status"}, {"?", "Keys"}} {
				u.press(step[0])
				u.sees(step[1], "Esc")
				u.press(escape)
				u.sees("q quit")
			}
			s.hold(witness.Agent.Named(hostile), witness.ToolCall{Tool: hostile, Arguments: object})
			u.review()
			// The only bell is the request's own.
			u.isSent("\a", 1)
			for _, raw := range []string{"\x1b]0;owned", "owned\a", "\u202e", "\u200d"} {
				if strings.Contains(u.bytes(), raw) {
					t.Errorf("%q reached the terminal", raw)
				}
			}
		})
	}
}

func TestATinyTerminalSaysSo(t *testing.T) {
	t.Parallel()
	u := sit(t, newSite(t.Context()), 40, 10)
	u.sees("The console needs 60x16")
	u.press("q")
	next(t, u.done)
}

func TestTheStateMarksChangesAndFailedReads(t *testing.T) {
	s, u := atTheStore(t)
	s.add(witness.System, record.Observed{State: cart(`{"items":[],"total":12.00}`)})
	u.sees("0.00 → 12.00", "discount  − removed", "backend")
	s.add(witness.System, record.Observed{State: witness.Observation{{Name: "cart", Unavailable: "status 503"}}})
	u.sees("? unavailable: status 503")
}

func TestChecksNotesAndTheReasonForNoToolsShow(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.add(witness.System, record.ToolsListed{Reason: "the page registered no tools"})
	s.add(witness.System, record.Noted{Severity: witness.Warning, Text: "the tab crashed"})
	s.add(alice, record.Checked{Phase: record.PhaseNow, Checks: []witness.CheckResult{
		{Path: "cart.total", Rule: "equals 20.00", Outcome: witness.Breached, Seen: json("25.00")}}})
	sit(t, s, 120, 40).sees("│ the page registered no tools", "the tab crashed", "last check: 0/1 held",
		"cart.total equals 20.00, saw 25.00")
}

type damagedFeed struct{ *site }

func (damagedFeed) Follow(context.Context, int64) ([]record.Entry, error) {
	return nil, problem.New(errors.New("the ledger is damaged"), "run crosscheck verify")
}

func TestAFeedThatFailsMarksTheScreenStale(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	u := sit(t, s, 80, 24, func(o *console.Options) { o.Feed = damagedFeed{s} })
	u.sees("Stale", "the ledger is damaged; run crosscheck verify")
	u.press("c", "x", "R", "y", enter, tab, "q")
	next(t, u.done)
}

func TestCallsFollowTheTailUntilTheOperatorLooksBack(t *testing.T) {
	s, u := atTheStore(t)
	for i := range 1200 {
		s.called("search_catalog", fmt.Sprintf(`{"query":"q%d"}`, i), record.CallEnded{})
	}
	u.sees("1200 calls", "q1199")
	u.press("kkkk", "kkkk")
	u.sees("q1191")
	s.called("get_cart", "{}", record.CallEnded{})
	u.sees("1201 calls", "q1191")
	u.press("G")
	u.sees("get_cart")
	u.press("/q777", enter)
	u.sees(`"q777"`)
	u.press(escape)
	u.sees("get_cart")
}

func TestALargeReplyIsReadBackWhole(t *testing.T) {
	s, u := atTheStore(t)
	s.called("search_catalog", "{}", record.CallEnded{Reply: value.Text(strings.Repeat("word ", 10_000) + "LAST")})
	u.sees("✓ ok")
	u.press(enter)
	u.until("the whole reply", regexp.MustCompile(`\d{3} more lines`).MatchString)
	u.press("G")
	u.sees("LAST")
}

func TestWhatTheTerminalCutsOrReportsIsTypedRight(t *testing.T) {
	s, u := atTheStore(t)
	u.press("c", "update", enter, ctrlR, ctrlU, `{"note": "one two`, "\x17", "caf", "\xc3", "\xa9",
		strings.Repeat("\x1b[<65;41;13M", 600),
		"\x1b[<65;4", "1;13M", "\x16", `"}`, enter)
	s.wantOrder(t, `update_cart {"note":"one café"}`)
}

func TestAFormChecksItsFieldsAndKeepsExactDigits(t *testing.T) {
	s, u := atTheStore(t)
	u.press("c", "update", enter, enter)
	u.sees("product_id*", "is required")
	u.press(right, tab, "9")
	u.sees("‹ mug ›", "must be at most 5")
	u.press(ctrlU, "1.5")
	u.sees("must be a whole number")
	u.press(ctrlU, "2", tab, "9007199254740993.10", tab, tab, "[1,")
	u.sees("must be JSON")
	u.press("2]", enter)
	s.wantOrder(t, `update_cart {"product_id":"mug","quantity":2,"tip":9007199254740993.10,"gift":false,"tags":[1,2]}`)
	u.sees("you", "running")
	u.press("x")
	s.wantOrder(t, "cancel")
}

func TestRawJSONSendsWhatFieldsCannotHold(t *testing.T) {
	s, u := atTheStore(t)
	u.press("c", enter, ctrlR, ctrlU, "[]", enter)
	u.sees("must be an object")
	u.press(ctrlU, "\x1b[200~{\"extra\": 1}\x1b[201~", ctrlR)
	u.sees("the fields cannot hold")
	u.press(enter)
	s.wantOrder(t, `search_catalog {"extra":1}`)
}

func TestResetAsksFirstAndStrayTextDoesNothing(t *testing.T) {
	s, u := atTheStore(t)
	u.press("R", "n", "Ry, q!", "\x1b[200~Ry\x1b[201~", "v")
	s.wantOrder(t, "check")
	u.press("R", "y")
	s.wantOrder(t, "reset")
}

func TestAnAllowanceIsTakenBackWithoutACode(t *testing.T) {
	s, u := atTheStore(t)
	s.add(alice, record.ToolAllowed{Tool: "update_cart", Allowed: true})
	s.add(witness.System,
		record.ToolsListed{Tools: []record.ListedTool{{Tool: witness.Tool{Name: "update_cart"}, Access: witness.AccessAllow}}})
	u.sees("✓ allowed")
	u.press("w", enter)
	s.wantOrder(t, "disallow update_cart")
}

func TestADisabledKeySaysWhy(t *testing.T) {
	_, u := atTheStore(t)
	u.press("a")
	u.sees("a: no request is waiting")
}

func TestTheAgentPromptIsCopiedAndShown(t *testing.T) {
	_, u := atTheStore(t)
	u.press("y")
	u.sees("Buy one mug.")
	if !strings.Contains(u.bytes(), ansi.SetSystemClipboard("Buy one mug.")) {
		t.Error("nothing was sent to the clipboard")
	}
}

func TestAClickSelectsAndASecondOpens(t *testing.T) {
	_, u := atTheStore(t)
	for y, line := range strings.Split(u.screen(), "\n") {
		if before, _, found := strings.Cut(line, "update_cart"); found {
			x := ansi.StringWidth(before)
			u.press(click(x, y), fmt.Sprintf("\x1b[<65;%d;%dM", x+1, y+1), click(x, y+1))
		}
	}
	u.sees("Does apply_discount in the store.")
}

func TestCheckingAContractWithNoFinalChecksSaysSo(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.add(witness.System, record.Checked{Phase: record.PhaseGiven,
		Checks: []witness.CheckResult{{Path: "cart.items", Rule: "count 0", Outcome: witness.Held}}})
	s.add(alice, record.Checked{Phase: record.PhaseNow})
	sit(t, s, 80, 24).sees("no final checks", "at the start: 1/1 held")
}

func TestALongReasonForNoToolsIsReadWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.add(witness.System,
		record.ToolsListed{Reason: strings.Repeat("the page registered no tools; ", 15) + "try another browser"})
	sit(t, s, 80, 24).sees("another browser")
}

func TestADenialIsNotWhatTheToolSaid(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	id := s.add(helper, record.CallStarted{ToolCall: witness.ToolCall{Tool: "update_cart"}, Held: true})
	s.add(helper, record.CallEnded{CallID: id, Status: witness.StatusDenied, Message: "the operator denied it"})
	s.checkout()
	u := sit(t, s, 80, 24)
	u.sees("not sent: the operator denied it", "1 waiting", "2 calls")
	u.seesNo("said")
}
