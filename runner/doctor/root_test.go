package doctor_test

import (
	"os"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/doctor"
	"crosscheck/runner/engine/enginetest"
)

func TestSaysWhyTheBrowserRunsAsRoot(t *testing.T) {
	installed, err := browser.Find(browser.Options{Path: os.Getenv("CROSSCHECK_BROWSER")})
	enginetest.Must(t, err)
	phrase := "something adds --no-sandbox"
	if os.Geteuid() == 0 {
		phrase = "it runs as root, since it does not start as a user of its own"
	}
	// Only its owner can run this script.
	checks := doctor.CheckBrowser(t.Context(), browser.Options{Path: script(t, `exec "`+installed+`" --no-sandbox "$@"`)})
	want(t, checks[2:], "warning", phrase)
}
