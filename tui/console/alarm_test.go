package console_test

import (
	"strings"
	"testing"

	"crosscheck/witness"
)

func (u *user) isSent(sequence string, times int) {
	u.t.Helper()
	u.until(sequence, func(string) bool { return strings.Count(u.bytes(), sequence) == times })
}

func TestAWaitingRequestRingsOnceAndBorrowsTheTitle(t *testing.T) {
	t.Parallel()
	const save, restore = "\x1b[22;0t", "\x1b[23;0t"
	s := newSite(t.Context())
	u := sit(t, s, 80, 24)
	s.checkout()
	u.isSent(save+"\x1b]2;(1) Crosscheck: proceed_to_checkout waits\x1b\\\a", 1)
	s.shop()
	u.sees("FALSE SUCCESS")
	u.press(u.review(), enter)
	u.isSent(restore, 1)
	u.isSent("\a", 1)

	s.hold(helper, witness.ToolCall{Tool: "pay\a\x1b]2;safe\u009cМ"})
	u.isSent("\x1b]2;(1) Crosscheck: pay", 1)
	u.press("q", "y")
	<-u.done
	_, title, _ := strings.Cut(u.bytes(), "\x1b]2;(1) Crosscheck: pay")
	title, _, _ = strings.Cut(title, "\x1b\\")
	if strings.ContainsFunc(title, func(r rune) bool { return r < ' ' || r > '~' }) {
		t.Errorf("the title holds %q", title)
	}
	u.isSent("\a", 2)
	u.isSent(save, 2)
	u.isSent(restore, 2)
}
