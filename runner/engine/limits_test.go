package engine_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"crosscheck/data/history"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/witness"
)

const (
	// flood starts console messages, storage writes and calls of the page's own, which never stop.
	flood = `
		const context = document.modelContext
		const idle = (await context.getTools()).find(tool => tool.name === 'idle')
		const burst = () => { for (let n = 0; n < 500; n++) { console.error(n); sessionStorage.n = n } }
		burst()
		for (let n = 0; n < 100; n++) context.executeTool(idle, {})
		setInterval(burst)
		return {success: true}`
	manyTools = `<script>fetch('/begun'); for (let n = 0; n < 10000; n++)
		document.modelContext.registerTool({name: 't' + n, description: 'One.', execute: () => ({success: true})})</script>`
)

// No tool here raises the counter, so a pass could only come without an observation.
func TestAPagePastALimitCostsOnlyItsOwnSession(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{Attended: true})
	act := func(body string) string {
		return browsertest.Tool("act", `async () => { await fetch('/begun'); `+body+` }`)
	}
	for _, c := range []struct {
		name, page, tool, timeout string
		verdict                   witness.Verdict
		says                      string
	}{
		{"a flood of events", browsertest.Tool("idle", `() => new Promise(() => {})`) + act(flood), "act", "30s",
			witness.Failed, "calls of its own at once, so some are not recorded"},
		{"10,000 tools", manyTools, "t499", "30s",
			witness.Failed,
			"the page has more than 500 tools, and the later ones are not listed; register fewer or smaller tools"},
		{"a reply of 100 MB", act(`return 'x'.repeat(100 << 20)`), "act", "30s",
			witness.Inconclusive, "the page sent more than 64 MB at once"},
		{"a tool that spins", act(`for (;;);`), "act", "3s",
			witness.Failed, "kept the page busy for 3s"},
	} {
		t.Run(c.name, func(t *testing.T) {
			neighbour := openShop(t, e, shopContract)
			begun := make(chan struct{})
			routes := enginetest.Routes{"/begun": func(http.ResponseWriter, *http.Request) { close(begun) }}
			scenario := enginetest.NewSite(t, enginetest.Pages{"/": c.page}, routes).Scenario(t, `
				timeout: `+c.timeout+`
				observe: {counter: {http: /state}}
				tools: {`+c.tool+`: {access: allow}}
				steps: [{call: `+c.tool+`, expect: [{path: counter.n, equals: 1}]}]`)
			ended := make(chan error, 1)
			// A flooded page uses up the call's whole timeout, and on a slow machine each reading after that takes seconds.
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
			defer cancel()
			var id string
			go func() {
				var err error
				id, err = steps.Run(ctx, e.Engine, scenario, steps.Options{})
				ended <- err
			}()
			select {
			case <-begun:
			case <-enginetest.Context(t).Done():
				t.Fatal("the page never began")
			}
			neighbour.ends(neighbour.Start("look", "{}"), "ok", 0)
			enginetest.Must(t, <-ended)
			neighbour.ends(neighbour.Start("touch", "{}"), "ok", 0)

			run, err := history.Run(e.Store, id)
			enginetest.Must(t, err)
			var said strings.Builder
			for _, finding := range run.Findings {
				said.WriteString(finding.Message + "\n")
			}
			// Behind a flood, whether the observer is read in time depends on the machine's speed.
			unread := c.name == "a flood of events" && run.Verdict == witness.Inconclusive &&
				strings.Contains(said.String(), "no answer within")
			if run.Verdict != c.verdict && !unread || !strings.Contains(said.String(), c.says) {
				t.Errorf("the run is %s, want %s with %q; it says:\n%s", run.Verdict, c.verdict, c.says, &said)
			}
		})
	}
}
