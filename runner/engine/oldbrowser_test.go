//go:build oldbrowser

package engine_test

import (
	"os"
	"strings"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/doctor"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
)

// CROSSCHECK_OLD_BROWSER names Chromium 150, whose WebMCP reports no consequential hint.
func TestAnOldBrowserKeepsAConsequentialToolBehindTheGate(t *testing.T) {
	old := browser.Options{Path: os.Getenv("CROSSCHECK_OLD_BROWSER")}
	if check := doctor.CheckBrowser(t.Context(), old)[1]; check.Status != doctor.Warning ||
		!strings.Contains(check.Message, "consequential") {
		t.Fatalf("doctor says %v", check)
	}
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("pay", enginetest.Add,
		enginetest.Consequential) + browsertest.Tool("add", enginetest.Add)}, nil)
	live := enginetest.New(t, engine.Options{Browser: old, Allow: []string{"pay", "add"}}).Open(t, site.Scenario(t, ""))
	if paid := live.Result(live.Start("pay", "{}")); paid.Code != witness.CodeNobodyToAsk || site.Writes() != 0 {
		t.Errorf("pay ended %s with %d writes", paid.Status, site.Writes())
	}
	if added := live.Result(live.Start("add", "{}")); added.Status != witness.StatusOK || added.Route != witness.RouteShim {
		t.Errorf("add ended %s by the route %s", added.Status, added.Route)
	}
}
