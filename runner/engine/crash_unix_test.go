//go:build unix

package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
)

// It is not parallel, since a script cannot be run while another test's fork still holds it open for writing.
func TestResetAfterACrash(t *testing.T) {
	chromium, err := browser.Find(browser.Options{Path: os.Getenv("CROSSCHECK_BROWSER")})
	enginetest.Must(t, err)
	wrapper := filepath.Join(t.TempDir(), filepath.Base(chromium))
	enginetest.Must(t, os.WriteFile(wrapper, fmt.Appendf(nil, "#!/bin/sh\necho $$ > \"$0.pid\"\nexec %q \"$@\"\n", chromium), 0o700))
	s := openShop(t, enginetest.New(t, engine.Options{Attended: true, Browser: browser.Options{Path: wrapper}}), shopContract)
	waiting, request := s.Start("pay", "{}"), s.Request()
	flying, crashed := s.inFlight(), s.Run()

	text, err := os.ReadFile(wrapper + ".pid")
	s.must(err)
	group, err := strconv.Atoi(strings.TrimSpace(string(text)))
	s.must(err)
	s.must(syscall.Kill(-group, syscall.SIGKILL))
	s.ends(flying, "unknown", 1)
	s.Approve(request)
	s.ends(waiting, "denied UNAVAILABLE", 1)
	s.ends(s.Start("peek", "{}"), "denied UNAVAILABLE", 1)

	s.must(s.Seat.Reset(enginetest.Context(t), s.ID))
	s.ends(s.Start("peek", "{}"), "ok", 2)
	if s.Run() == crashed || crashed.Verdict != witness.Inconclusive {
		t.Errorf("the crashed run is %q, or was not replaced", crashed.Verdict)
	}
}
