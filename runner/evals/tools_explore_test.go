package evals_test

import (
	"testing"
	"time"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals"
)

func TestAnAgentsExploringIsGatedAsItsOwnCalls(t *testing.T) {
	t.Parallel()
	site := enginetest.NewSite(t,
		enginetest.Pages{"/": browsertest.Tool("add", enginetest.Add) + browsertest.Tool("wipe", enginetest.Add) +
			browsertest.Tool("hidden", enginetest.Add) + browsertest.Tool("get_more", enginetest.Add)}, nil)
	target := site.Scenario(t, `tools: {wipe: {access: deny}, hidden: {access: operator}}`)
	u := attachTo(t, enginetest.New(t, engine.Options{}), site, evals.Options{Target: target}, time.Minute)
	u.want("explore_site", `{"seconds": 601}`, "INVALID_ARGUMENTS")
	u.want("explore_site", `{"seconds": 60}`, "add was not sent", "the scenario denies it", "!hidden")
	u.wantWrites(0)
}
