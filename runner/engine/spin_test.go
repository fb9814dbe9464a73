package engine_test

import (
	"strings"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
)

func TestAScriptThatSpinsDoesNotWedgeTheSession(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{Allow: []string{"spin", "add"}})
	for name, c := range map[string]struct {
		spin     string
		reopened bool
	}{
		"in the tool":   {spin: `() => { for (;;); }`},
		"in microtasks": {spin: `async () => { for (;;) await 0 }`},
		"in a timer":    {spin: `() => { setTimeout(() => { for (;;); }, 50); return 'ok' }`},
		"in every tick": {spin: `() => { setInterval(() => { for (;;); }, 10); return 'ok' }`, reopened: true},
	} {
		t.Run(name, func(t *testing.T) {
			site := enginetest.NewSite(t,
				enginetest.Pages{"/": browsertest.Tool("spin", c.spin) + browsertest.Tool("add", enginetest.Add)}, nil)
			live := e.Open(t, site.Scenario(t, "timeout: 2s"))
			defer e.KeepAlive(t.Context(), live.ID)()
			first := live.Session()
			if spun := live.Result(live.Start("spin", "{}")); spun.Status != witness.StatusOK &&
				!strings.Contains(spun.Message, "was stopped") {
				t.Errorf("spin ended %s: %s", spun.Status, spun.Message)
			}
			_, err := e.AwaitSession(enginetest.Context(t), live.ID)
			enginetest.Must(t, err)
			call := live.Start("add", "{}")
			added := live.Result(call)
			now, err := e.AwaitSession(enginetest.Context(t), live.ID)
			if enginetest.Must(t, err); call.FoundPageDead() {
				added = live.Result(live.Start("add", "{}"))
			}
			if added.Status != witness.StatusOK || site.Writes() != 1 || (now != first) != c.reopened ||
				(len(added.Overdue) > 0) != c.reopened {
				t.Errorf("add ended %s (%s) with %v; reopened: %t", added.Status, added.Message, added.Overdue, now != first)
			}
		})
	}
}
