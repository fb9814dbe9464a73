//go:build linux

package browser_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"crosscheck/runner/browser"
)

func TestTheNextBrowserIsTriedWhenOneHasNoSandbox(t *testing.T) {
	found, err := browser.Find(browser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	dir := ownTemp(t)
	first, second := filepath.Join(dir, "chromium-headless-shell"), filepath.Join(dir, "chrome-headless-shell")
	if err := errors.Join(os.Chmod(dir, 0o755),
		os.WriteFile(first, []byte("#!/bin/sh\necho 'No usable sandbox!' >&2; exit 1"), 0o755),
		os.WriteFile(second, []byte("#!/bin/sh\nexec '"+found+`' "$@"`), 0o755)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	equal(t, launch(t, browser.Options{}).Path(), second)

	_, err = browser.Launch(t.Context(), browser.Options{Path: first})
	explains(t, err, "cannot set up its sandbox")
}
