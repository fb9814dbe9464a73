package console_test

import (
	"runtime"
	"strings"
	"testing"
	"time"
)

// It is not parallel, so no other console is open.
func TestAClosedConsoleLeavesNoGoroutine(t *testing.T) {
	s := newSite(t.Context())
	s.checkout()
	u := sit(t, s, 80, 24)
	u.sees("read just now")
	u.review()
	u.keyboard.Close()
	next(t, u.done)
	stacks := make([]byte, 1<<22)
	// A goroutine's end is no event. The longest wait that a console may leave is its tick of a second.
	for deadline := time.Now().Add(5 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		all := string(stacks[:runtime.Stack(stacks, true)])
		if !strings.Contains(all, "bubbletea") {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("goroutines are left:\n%s", all)
		}
	}
}
