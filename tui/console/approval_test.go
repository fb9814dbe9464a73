package console_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"crosscheck/runner/gate"
	"crosscheck/tui/console"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

var (
	approved = gate.Ruling{Decision: record.Approved, By: alice}
	denied   = gate.Ruling{Decision: record.Denied, By: alice}
)

func atCheckout(t *testing.T) (*site, *user) {
	t.Parallel()
	s := newSite(t.Context())
	s.checkout()
	return s, sit(t, s, 80, 24)
}

func TestTheTypedCodeApproves(t *testing.T) {
	for name, reads := range map[string]func(code string) []string{
		"key by key":           func(code string) []string { return strings.Split(code+enter, "") },
		"in one read":          func(code string) []string { return []string{code + enter} },
		"in lower case":        func(code string) []string { return []string{strings.ToLower(code), enter} },
		"after a mended slip":  func(code string) []string { return []string{"z", "\x7f", code, enter} },
		"after an empty Enter": func(code string) []string { return []string{enter, code, enter} },
	} {
		t.Run(name, func(t *testing.T) {
			s, u := atCheckout(t)
			code := u.review()
			u.sees("https://shop.example", "agent shopper", "consequential", `"4242 4242"`, "total: 25.00",
				"left", "agent waits")
			u.press(reads(code)...)
			s.wantRuling(t, approved)
			u.sees("Approved proceed_to_checkout.")
		})
	}
}

func TestNothingButTypingApproves(t *testing.T) {
	for name, reads := range map[string]func(code string) []string{
		"a paste":              func(code string) []string { return []string{"\x1b[200~" + code + "\x1b[201~", enter} },
		"a paste with Enter":   func(code string) []string { return []string{"\x1b[200~" + code + "\r\x1b[201~"} },
		"text before the code": func(code string) []string { return []string{"ok" + ctrlU + code + enter} },
		"text after the code":  func(code string) []string { return []string{code + enter + "more"} },
		"text in the kitty protocol": func(code string) []string {
			return []string{inKitty("ok") + ctrlU + inKitty(code) + enter}
		},
		"a terminal's replies": func(code string) []string {
			return []string{"\x1b]52;c;" + code + "\a", "\x1bP>|" + code + "\x1b\\", "\x1b]l" + code + "\x1b\\", enter}
		},
		"the end of a long burst": func(code string) []string {
			return []string{strings.Repeat("7", 4095) + ctrlU + code + enter}
		},
		"a burst, then another read": func(code string) []string {
			return []string{strings.Repeat("7", 900) + ctrlU + code + enter, down}
		},
		"a click on every line": func(code string) []string { return append([]string{code}, clicks(24)...) },
	} {
		t.Run(name, func(t *testing.T) {
			s, u := atCheckout(t)
			u.press(append(reads(u.review()), ctrlX)...)
			s.wantRuling(t, denied)
		})
	}
}

func inKitty(text string) (keys string) {
	for _, r := range text {
		keys += fmt.Sprintf("\x1b[%du", r)
	}
	return keys
}

func clicks(lines int) []string {
	var reads []string
	for y := range lines {
		reads = append(reads, click(10, y))
	}
	return reads
}

func click(x, y int) string { return fmt.Sprintf("\x1b[<0;%d;%dM\x1b[<0;%[1]d;%[2]dm", x+1, y+1) }

func TestEvenTheRightCodeTypedAheadDoesNotApprove(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	codes, typed := make(chan string), make(chan struct{})
	s.opening = func(p *gate.Prompt) { codes <- p.Code; <-typed }
	s.checkout()
	u := sit(t, s, 80, 24)
	u.sees("1 waiting")
	u.press("a")
	u.press(next(t, codes), enter, down)
	close(typed)
	u.code()
	u.press(enter)
	u.sees("Enter alone approves nothing")
	u.press(ctrlX)
	s.wantRuling(t, denied)
}

func TestAWrongCodeGetsAFreshOne(t *testing.T) {
	s, u := atCheckout(t)
	u.review()
	u.press("yes", enter)
	u.sees("That was not the code. Here is a fresh one.")
	u.press(u.code(), enter)
	s.wantRuling(t, approved)
}

func TestAnExpiredCodeIsRenewedByAKey(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	var first sync.Once
	s.opening = func(p *gate.Prompt) { first.Do(func() { p.CodeExpires = time.Now() }) }
	s.checkout()
	u := sit(t, s, 80, 24)
	u.sees("1 waiting")
	u.press("a")
	u.sees("The code has expired")
	u.press(enter)
	u.press(u.code(), enter)
	s.wantRuling(t, approved)
}

func TestARequestWaitsWithoutTakingTheFocusAndAfterEscape(t *testing.T) {
	s, u := atCheckout(t)
	u.sees("Waiting for approval", "Next: You", "press a")
	u.press("?")
	u.sees("open the oldest waiting request")
	u.press(escape)
	u.review()
	u.press(escape)
	u.seesNo("APPROVE?")
	u.press("x")
	s.wantRuling(t, denied)
}

func TestKeysMeantForARequestThatOthersDecidedDoNothing(t *testing.T) {
	s, u := atCheckout(t)
	ids := make(chan witness.EvidenceID, 1)
	s.opening = func(p *gate.Prompt) { ids <- p.ID }
	u.review()
	bob, id := s.gate.Desk(witness.Operator.Named("bob")), next(t, ids)
	if _, err := bob.Open(id); err != nil {
		t.Fatal(err)
	}
	u.sees("bob has it open")
	if err := bob.Deny(id); err != nil {
		t.Fatal(err)
	}
	u.sees("denied by operator bob")
	u.press("R", "y", "q", enter, "v")
	s.wantOrder(t, "check")
}

func TestLongArgumentsScrollUnderTheCode(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	note := value.Text(strings.Repeat("漢字 and words ", 150) + "THE-END")
	s.hold(helper, witness.ToolCall{Tool: "update_cart", Arguments: value.ObjectOf(value.Field("note", note))})
	u := sit(t, s, 80, 24)
	code := u.review()
	u.sees("more lines")
	u.press(pageDown, pageDown, pageDown, pageDown, tab)
	u.sees("THE-END", "[x] also allow for this session", code)
	u.press(code, enter)
	s.wantRuling(t, gate.Ruling{Decision: record.Approved, By: alice, Allow: true})
}

func TestAPagesPromptTakesAnAnswer(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.ask(gate.Question{Actor: witness.Page, Default: "Ada",
		RequestOpened: record.RequestOpened{About: record.RequestPrompt, Message: "Your name?"}})
	u := sit(t, s, 80, 24)
	code := u.review()
	u.sees("Your name?", "Ada")
	u.press(" Lovelace", enter, code, enter)
	s.wantRuling(t, gate.Ruling{Decision: record.Approved, By: alice, Text: "Ada Lovelace"})
}

func TestTheOperatorsOwnRequestOpensByItself(t *testing.T) {
	for name, reads := range map[string][]string{"a call": {"c", "checkout", enter, enter}, "an allowance": {"w", enter}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t.Context())
			u := sit(t, s, 80, 24)
			u.sees("update_cart")
			u.press(reads...)
			u.press(u.code(), enter)
			s.wantRuling(t, approved)
		})
	}
}

func TestQuittingVoidsTheCode(t *testing.T) {
	s, u := atCheckout(t)
	ids := make(chan witness.EvidenceID, 1)
	s.opening = func(p *gate.Prompt) { ids <- p.ID }
	code := u.review()
	u.press(ctrlC, ctrlC)
	next(t, u.done)
	if s.Approve(next(t, ids), gate.Approval{Code: code}) == nil {
		t.Fatal("the code outlived its console")
	}
}

func TestAViewerHasNoKeyThatActs(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.checkout()
	u := sit(t, s, 80, 24, func(o *console.Options) { o.Controls = nil })
	u.sees("view only", "1 waiting", "Next: Operator")
	u.press("a", "c", "x", "v", "w", "y", "R", "y", tab, enter)
	u.sees("Asked by")
	u.press(escape, "?")
	u.sees("open the selected row", "show Forks")
	if screen := u.screen(); strings.Contains(screen, "reset") || codeLine.MatchString(u.bytes()) {
		t.Fatalf("a viewer is offered an action:\n%s", screen)
	}
}
