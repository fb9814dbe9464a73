package doctor_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent/attach"
	"crosscheck/runner/browser"
	"crosscheck/runner/doctor"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
)

// want compares the checks' statuses, in order, and has each bad one name its fix.
func want(t *testing.T, checks []doctor.Check, statuses, phrase string) {
	t.Helper()
	var got, said []string
	for _, check := range checks {
		got, said = append(got, string(check.Status)), append(said, check.Name+": "+check.Message+"; "+check.Fix)
		if bad := check.Status == doctor.Failed || check.Status == doctor.Warning; bad == (check.Fix == "") {
			t.Errorf("%s is %s, with the fix %q", check.Name, check.Status, check.Fix)
		}
	}
	if text := strings.Join(said, "\n"); !slices.Equal(got, strings.Fields(statuses)) || !strings.Contains(text, phrase) {
		t.Errorf("got %v, want %s and %q, in:\n%s", got, statuses, phrase, text)
	}
}

func script(t *testing.T, body string) string {
	path := filepath.Join(t.TempDir(), "browser")
	enginetest.Must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	return path
}

func TestBrowser(t *testing.T) {
	installed, err := browser.Find(browser.Options{Path: os.Getenv("CROSSCHECK_BROWSER")})
	enginetest.Must(t, err)
	for name, c := range map[string]struct {
		browser.Options
		statuses, phrase string
	}{
		"missing": {browser.Options{Path: filepath.Join(t.TempDir(), "none")},
			"failed not_checked not_checked", "no browser to run"},
		"no browser": {browser.Options{Path: script(t, "exit 3")}, "failed not_checked not_checked", "exit status 3"},
		"no user namespaces": {browser.Options{Path: script(t, "echo No usable sandbox >&2; exit 1")},
			"failed not_checked failed", "user namespaces"},
		"shim and no sandbox": {browser.Options{Path: script(t, `exec "`+installed+`" --no-sandbox "$@"`),
			Route: witness.RouteShim},
			"ok warning warning", "sandbox is off"},
	} {
		t.Run(name, func(t *testing.T) { want(t, doctor.CheckBrowser(t.Context(), c.Options), c.statuses, c.phrase) })
	}
}

func TestWebMCPFailsWhenThePageCannotLoad(t *testing.T) {
	installed, err := browser.Find(browser.Options{Path: os.Getenv("CROSSCHECK_BROWSER")})
	enginetest.Must(t, err)
	b, err := browser.Launch(t.Context(),
		browser.Options{Path: script(t, `exec "`+installed+`" --host-resolver-rules="MAP * ~NOTFOUND" "$@"`)})
	enginetest.Must(t, err)
	defer b.Close()
	want(t, []doctor.Check{doctor.CheckWebMCP(t.Context(), b)}, "failed", "could not be called")
}

func TestHome(t *testing.T) {
	long := strings.Repeat("x", 120)
	for name, c := range map[string]struct {
		folder           string
		spoil            func(t *testing.T, home string) error
		statuses, phrase string
	}{
		"sound": {"h", func(*testing.T, string) error { return nil }, "ok ok ok ok", "socket opens"},
		"a file": {"h", func(_ *testing.T, home string) error {
			_ = os.RemoveAll(home)
			return os.WriteFile(home, nil, 0o600)
		}, "failed not_checked not_checked not_checked", "--home"},
		"damaged ledger": {"h", func(_ *testing.T, home string) error {
			return os.WriteFile(filepath.Join(home, ledger.DatabaseFile), []byte(long), 0o600)
		}, "ok failed ok ok", "damaged"},
		"open to writers": {"h", func(_ *testing.T, home string) error {
			return os.Chmod(home, 0o777)
		}, "ok ok failed ok", "chmod"},
		"open to readers": {"h", func(_ *testing.T, home string) error {
			_ = os.Chmod(home, 0o755)
			return os.Chmod(filepath.Join(home, ledger.DatabaseFile), 0o644)
		}, "ok ok failed ok", ledger.DatabaseFile},
		"long path": {long, func(*testing.T, string) error { return nil }, "ok ok ok ok", "socket opens"},
		"long path and long TMPDIR": {long, func(t *testing.T, home string) error {
			t.Setenv("TMPDIR", home)
			return nil
		}, "ok ok ok failed", "TMPDIR"},
		"in use": {"h", func(t *testing.T, home string) error {
			listener, err := attach.Listen(home)
			if err == nil {
				t.Cleanup(listener.Close)
			}
			return err
		}, "ok ok ok ok", "a console is open"},
	} {
		t.Run(name, func(t *testing.T) {
			home := filepath.Join(t.TempDir(), c.folder)
			want(t, doctor.CheckHome(t.Context(), home), "ok ok ok ok", home)
			enginetest.Must(t, c.spoil(t, home))
			want(t, doctor.CheckHome(t.Context(), home), c.statuses, c.phrase)
		})
	}
}

func terminal(width, height int, environ string) doctor.Terminal {
	env := map[string]string{"TERM": "xterm", "LANG": "en_GB.utf8"}
	if name, text, found := strings.Cut(environ, "="); found {
		env[name] = text
	}
	return doctor.Terminal{Attached: true, Width: width, Height: height, MinWidth: 60, MinHeight: 16,
		Getenv: func(name string) string { return env[name] }}
}

func TestTerminal(t *testing.T) {
	for _, c := range []struct {
		doctor.Terminal
		statuses, phrase string
	}{
		{terminal(60, 16, ""), "ok ok ok ok", "60x16"},
		{doctor.Terminal{Getenv: os.Getenv}, "warning not_checked not_checked not_checked", "not a terminal"},
		{terminal(80, 24, "TERM=dumb"), "warning not_checked not_checked not_checked", "dumb"},
		{terminal(59, 16, ""), "ok warning ok ok", "needs 60x16"},
		{terminal(60, 15, ""), "ok warning ok ok", "needs 60x16"},
		{terminal(0, 0, ""), "ok warning ok ok", "stty"},
		{terminal(80, 24, "LC_ALL=C"), "ok ok warning ok", "set LC_ALL"},
		{terminal(80, 24, "LANG="), "ok ok warning ok", "set LANG"},
		{terminal(80, 24, "TERM=vt100"), "ok ok ok warning", "NO_COLOR"},
		{terminal(80, 24, "NO_COLOR=1"), "ok ok ok ok", "off"},
	} {
		want(t, doctor.CheckTerminal(c.Terminal), c.statuses, c.phrase)
	}
}
