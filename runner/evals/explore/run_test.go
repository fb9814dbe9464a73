package explore_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/explore"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

// `make explore-faults` has every fault of the test apps, and witness/explore has them all without a browser.
func TestAFindingsScenarioFailsUntilThePageIsMended(t *testing.T) {
	t.Parallel()
	findsFaults(t, map[string]string{
		"tasks.html?throws":    "add_task:threw warning",
		"board.html?day-short": "book_room:wrong-value warning",
		"server.html?drops":    "create_contact:not-created critical",
	})
}

func TestOnlyWhatMayBeWrittenToIs(t *testing.T) {
	t.Parallel()
	elsewhere := enginetest.NewSite(t, nil, nil)
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("pay", enginetest.Add, enginetest.Consequential) +
		browsertest.Tool("gated", enginetest.Add) + browsertest.Tool("wipe", enginetest.Add) +
		browsertest.Tool("ask", `async () => confirm('Sure?') ? (`+enginetest.Add+`)() : 'No.'`) +
		browsertest.Tool("tell", `async () => { await fetch('`+elsewhere.URL+
			`/add', {method: 'POST', mode: 'no-cors'}).catch(() => {}); return 'Told.' }`)}, nil)
	target := site.Scenario(t, `tools: {pay: {access: allow}, gated: {access: confirm}, wipe: {access: deny}}`)
	document := run(t, enginetest.New(t, engine.Options{}), target, explore.Options{Authorize: func(address string) error {
		if origin.Of(address) != site.URL {
			return errors.New("it is not authorized")
		}
		return nil
	}}, false)
	if site.Writes()+elsewhere.Writes() > 0 || len(document.Findings) > 0 ||
		!slices.Equal(document.Blocked, []string{elsewhere.URL}) {
		t.Errorf("%d and %d writes, findings %v, blocked %v", site.Writes(), elsewhere.Writes(),
			document.Findings, document.Blocked)
	}
	for _, tool := range document.Tools {
		if (tool.Calls == 0) != (tool.Name == "wipe") ||
			tool.Sealed != slices.Contains([]string{"pay", "gated", "ask"}, tool.Name) {
			t.Errorf("%+v", tool)
		}
	}
}

func TestAnotherOriginNeedsAuthorizing(t *testing.T) {
	t.Parallel()
	e, out := enginetest.New(t, engine.Options{}), filepath.Join(t.TempDir(), "out")
	_, err := explore.Run(t.Context(), e.Engine, e.Store, load(t, "https://shop.invalid", ""), explore.Options{Out: out})
	if _, made := os.Stat(out); !strings.Contains(problem.Hint(err), "--authorized https://shop.invalid") || made == nil {
		t.Errorf("%v; the folder: %v", err, made)
	}
}

func TestFilesAreKeptAndAFindingCanBeAccepted(t *testing.T) {
	t.Parallel()
	site := enginetest.NewSite(t,
		enginetest.Pages{"/": browsertest.Tool("save",
			`async () => { await fetch('/fail', {method: 'POST'}); return {success: true} }`)}, nil)
	e, options := enginetest.New(t, engine.Options{}), explore.Options{Out: t.TempDir()}
	own := filepath.Join(options.Out, "finding-save-failed-write.yaml")
	enginetest.Must(t, os.WriteFile(own, []byte("# mine\n"), 0o600))
	for range 2 {
		document := run(t, e, site.Scenario(t, "name: site"), options, false)
		if len(document.Findings) != 1 ||
			filepath.Base(document.Findings[0].Scenario) != "finding-save-failed-write-2.yaml" || document.ExitCode(false) != 1 {
			t.Fatalf("%+v %q", document.Findings, document.Unconfirmed)
		}
	}
	if text, _ := os.ReadFile(own); string(text) != "# mine\n" {
		t.Errorf("the user's file now has %s", text)
	}
	if _, err := explore.Accept(options.Out, "save:no-such-oracle"); err == nil {
		t.Error("an id that no finding can have was accepted")
	}
	_, err := explore.Accept(options.Out, "save:failed-write")
	enginetest.Must(t, err)
	if document := run(t, e, site.Scenario(t, "name: site"), options, false); len(document.Accepted) != 1 ||
		document.ExitCode(true) != 0 ||
		len(document.Suite) > 0 {
		t.Errorf("accepted %+v, found %+v, recorded %q", document.Accepted, document.Findings, document.Suite)
	}
}
