package console_test

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"crosscheck/tui/console"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

const ctrlJ, ctrlO = "\n", "\x0f"

// withTool is a site whose one tool, note, has that schema.
func withTool(t *testing.T, schema string) *site {
	s := newSite(t.Context())
	s.add(witness.System,
		record.ToolsListed{Tools: []record.ListedTool{listed("note", witness.AccessAllow, witness.Hints{}, schema)}})
	return s
}

const takesText = `{"required":["text"],"properties":{"text":{"type":"string"}}}`

func (u *user) opensNote() {
	u.t.Helper()
	u.sees("note")
	u.seesNo("Call note")
	u.press("c", enter)
	u.sees("Call note")
}

func TestAFormRemembersItsArgumentsButNoPassword(t *testing.T) {
	t.Parallel()
	s := withTool(t,
		`{"properties":{"user":{"type":"string"},"pin":{"type":"string","format":"password"},"password":{"type":"string"}}}`)
	u := sit(t, s, 80, 24)
	u.opensNote()
	u.press("ada", tab, "1234", tab, "hunter2", enter)
	s.wantOrder(t, `note {"user":"ada","pin":"1234","password":"hunter2"}`)
	u.opensNote()
	u.sees("[ada")
	u.press(ctrlU, "bob", tab, ctrlP, tab, ctrlP, enter)
	s.wantOrder(t, `note {"user":"bob"}`)
	u.opensNote()
	u.press(ctrlP)
	u.sees("[ada")
	u.press(ctrlN, enter)
	s.wantOrder(t, `note {"user":"bob"}`)
}

func TestARequiredStringMayBeEmptyUnlessItsSchemaSaysNot(t *testing.T) {
	t.Parallel()
	s := withTool(t, `{"required":["text","tag"],"properties":{"text":{"type":"string"},"tag":{"type":"string","minLength":1}}}`)
	u := sit(t, s, 80, 24)
	u.opensNote()
	u.press(enter)
	u.sees(`sent as ""`, "must be at least 1")
	u.press("x", enter)
	s.wantOrder(t, `note {"text":"","tag":"x"}`)
}

func TestLongTextWrapsIsEscapedAndLosesNothing(t *testing.T) {
	t.Parallel()
	s := withTool(t, takesText)
	u := sit(t, s, 80, 24)
	u.opensNote()
	pasted := strings.Repeat("漢字 and words ", 12) + "\t\u202eEND"
	u.press("first", ctrlJ, "second", "\x1b[A", "!", down, "\x05", ctrlJ, "\x1b[200~"+pasted+"\x1b[201~", "\x16")
	u.sees("[first!", "[second", `\u202eEND`)
	u.press(enter)
	s.wantOrder(t, `note {"text":`+value.Text("first!\nsecond\n"+pasted).String()+`}`)

	u.opensNote()
	many := strings.Repeat("\n", 10_001)
	u.press("\x1b[200~"+many+"\x1b[201~", enter)
	s.wantOrder(t, `note {"text":`+value.Text("first!\nsecond\n"+pasted+many).String()+`}`)
}

func TestARemoteConsoleOpensNoEditor(t *testing.T) {
	t.Parallel()
	s := withTool(t, takesText)
	u := sit(t, s, 120, 24, func(o *console.Options) { o.Environ = []string{"EDITOR=echo edited >"} })
	u.opensNote()
	u.seesNo("editor")
	u.press("mine", ctrlO, enter)
	s.wantOrder(t, `note {"text":"mine"}`)
}

// slowSite makes a call only once it is let go.
type slowSite struct {
	*site
	held context.Context
}

func (s slowSite) Call(session string, call witness.ToolCall) (witness.EvidenceID, error) {
	<-s.held.Done()
	return s.site.Call(session, call)
}

func TestASpinnerTurnsWhileAFormWorks(t *testing.T) {
	t.Parallel()
	s := withTool(t, takesText)
	held, letGo := context.WithCancel(t.Context())
	defer letGo()
	u := sit(t, s, 80, 24, func(o *console.Options) { o.Controls = slowSite{s, held} })
	u.opensNote()
	u.press(enter)
	u.sees("working…")
	spinner := regexp.MustCompile(`\S working…`)
	first := spinner.FindString(u.screen())
	u.until("a turn", func(screen string) bool { return spinner.FindString(screen) != first })
	letGo()
	s.wantOrder(t, `note {"text":""}`)
	u.seesNo("working…")
}

func TestAFilterComesBackFromItsHistory(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.shop()
	u := sit(t, s, 80, 24)
	u.sees("2 calls")
	u.press("/", "mug", enter, escape, "/", "SAVE", escape, "/", ctrlP, ctrlP)
	u.sees("/mug")
	u.press(ctrlN)
	u.sees("/SAVE")
}
