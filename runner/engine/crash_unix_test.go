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

// killableBrowser must not be used in a parallel test, since a script cannot be run while another test's fork still
// holds it open for writing.
func killableBrowser(t *testing.T) (options browser.Options, kill func()) {
	chromium, err := browser.Find(browser.Options{Path: os.Getenv("CROSSCHECK_BROWSER")})
	enginetest.Must(t, err)
	wrapper := filepath.Join(t.TempDir(), filepath.Base(chromium))
	enginetest.Must(t,
		os.WriteFile(wrapper, fmt.Appendf(nil, "#!/bin/sh\necho $$ > \"$0.pid\"\nexec %q \"$@\"\n", chromium), 0o700))
	return browser.Options{Path: wrapper}, func() {
		text, err := os.ReadFile(wrapper + ".pid")
		enginetest.Must(t, err)
		group, err := strconv.Atoi(strings.TrimSpace(string(text)))
		enginetest.Must(t, err)
		enginetest.Must(t, syscall.Kill(-group, syscall.SIGKILL))
	}
}

func TestAKilledBrowserIsOpenedAgain(t *testing.T) {
	options, kill := killableBrowser(t)
	e := enginetest.New(t, engine.Options{Attended: true, Browser: options})
	s := openShop(t, e, shopContract)
	defer e.KeepAlive(t.Context(), s.ID)()
	flying := s.inFlight()
	kill()
	s.ends(flying, "unknown", 1)
	_, err := e.AwaitSession(enginetest.Context(t), s.ID)
	s.must(err)
	if next := s.Result(s.Start("look", "{}")); next.Status != witness.StatusOK || len(next.Overdue) != 1 {
		t.Errorf("the next call ended %s, with the news %v", next.Status, next.Overdue)
	}
}

func TestResetAfterACrash(t *testing.T) {
	options, kill := killableBrowser(t)
	s := openShop(t, enginetest.New(t, engine.Options{Attended: true, Browser: options}), shopContract)
	waiting, request := s.Start("pay", "{}"), s.Request()
	flying, crashed := s.inFlight(), s.Run()

	kill()
	s.ends(flying, "unknown", 1)
	s.Approve(request)
	s.ends(waiting, "denied UNAVAILABLE", 1)
	s.ends(s.Start("look", "{}"), "denied UNAVAILABLE", 1)

	s.must(s.Controls.Reset(enginetest.Context(t), s.ID))
	s.ends(s.Start("look", "{}"), "ok", 1)
	if s.Run() == crashed || crashed.Verdict != witness.Inconclusive {
		t.Errorf("the crashed run is %q, or was not replaced", crashed.Verdict)
	}
}
