package evals_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/scenarios"
	"crosscheck/witness"
)

// sharedState is what a server keeps for all of its visitors.
type sharedState struct {
	N     int         `json:"n"`
	Title string      `json:"title"`
	Theme string      `json:"theme"`
	Rows  []sharedRow `json:"rows"`
}

type sharedRow struct {
	Title string `json:"title,omitempty"`
	Slug  string `json:"slug,omitempty"`
}

func addOnce(s *sharedState, in sharedState) {
	if row := (sharedRow{Title: in.Title}); !slices.Contains(s.Rows, row) {
		s.Rows = append(s.Rows, row)
	}
}

// sharedApp has one tool, whose write the server accepts but drops once drop is called.
func sharedApp(t *testing.T, tool, schema string, write func(*sharedState, sharedState)) (site *enginetest.Site, drop func()) {
	var mu sync.Mutex
	state, dropping := sharedState{Theme: "light", Title: "untitled", Rows: []sharedRow{{Title: "older"}}}, false
	page := fmt.Sprintf(
		`<script>fetch('/db'); document.modelContext.registerTool({name: '%s', description: 'Writes.', inputSchema: {type: 'object', properties: %s},
		execute: async (args) => { await fetch('/db', {method: 'POST', body: JSON.stringify(args)}); return 'ok' }})</script>`, tool, schema)
	site = enginetest.NewSite(t, enginetest.Pages{"/": page},
		enginetest.Routes{"/db": func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			var in sharedState
			if json.NewDecoder(r.Body).Decode(&in) == nil && !dropping {
				write(&state, in)
			}
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(state) // the browser may have gone
		}})
	return site, func() {
		mu.Lock()
		defer mu.Unlock()
		dropping = true
	}
}

func TestARecordingDoesNotPassOnLeftovers(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	const titled = `{title: {type: 'string'}}`
	setTheme := func(s *sharedState, in sharedState) { s.Theme = in.Theme }
	for name, c := range map[string]struct {
		tool, schema, calls string
		write               func(*sharedState, sharedState)
		// observed opens the session on a scenario with an observer of its own.
		observed bool
		// needsReset is for what no run can tell from its leftovers.
		needsReset bool
	}{
		"a row that is added only once": {tool: "add_note", schema: titled, calls: `{"title": "rent"}`, write: addOnce},
		"the same, with no schema":      {tool: "add_note", schema: `{}`, calls: `{"title": "rent"}`, write: addOnce},
		"the same, with an own observer": {tool: "add_note", schema: titled, calls: `{"title": "rent"}`,
			write: addOnce, observed: true},
		"a row whose text is fixed": {tool: "add_note", schema: `{title: {enum: ['rent']}}`,
			calls: `{"title": "rent"}`, write: addOnce, needsReset: true},
		"a row that ignores its argument": {tool: "add_note", schema: `{}`, calls: `{"title": "rent"}`,
			write: func(s *sharedState, _ sharedState) { s.Rows = append(s.Rows, sharedRow{Title: "rent"}) }},
		"a row with no argument": {tool: "add_note", schema: `{}`, calls: `{}`,
			write: func(s *sharedState, _ sharedState) { s.Rows = append(s.Rows, sharedRow{Title: "rent"}) }},
		"a row with a slug": {tool: "add_note", schema: titled, calls: `{"title": "Pay rent"}`,
			write: func(s *sharedState, in sharedState) {
				s.Rows = append(s.Rows, sharedRow{in.Title, strings.ReplaceAll(strings.ToLower(in.Title), " ", "-")})
			}},
		"a counter": {tool: "increment", schema: `{}`, calls: `{}`, write: func(s *sharedState, _ sharedState) { s.N++ }},
		"a text that is set": {tool: "set_title", schema: titled, calls: `{"title": "Home"}`,
			write: func(s *sharedState, in sharedState) { s.Title = in.Title }},
		"a choice that is set": {tool: "set_theme", schema: `{}`, calls: `{"theme": "dark"}`,
			write: setTheme, needsReset: true},
		"a choice that is set twice": {tool: "set_theme", schema: `{}`, calls: `{"theme": "blue"};{"theme": "dark"}`,
			write: setTheme},
		"a choice whose start is known": {tool: "set_theme", schema: `{}`, calls: `{"theme": "dark"}`,
			write: setTheme, observed: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, drop := sharedApp(t, c.tool, c.schema, c.write)
			scenario := site.Scenario(t, "name: x")
			if c.observed {
				scenario = site.Scenario(t, "observe: {db: {http: /db}}")
			}
			d := openScenario(t, e, scenario)
			for arguments := range strings.SplitSeq(c.calls, ";") {
				d.call(c.tool, arguments)
			}
			path := d.save(d.propose())
			if c.needsReset {
				recorded, err := scenarios.Load(path, scenarios.LoadOptions{})
				enginetest.Must(t, err)
				if run := e.Run(t, recorded, steps.Options{}); run.Verdict != witness.Inconclusive ||
					!strings.Contains(run.Findings[0].Hint, "reset") {
					t.Errorf("the rerun is %s: %+v", run.Verdict, run.Findings)
				}
				return
			}
			d.rerun(path, "", witness.Passed)
			d.rerun(path, "", witness.Passed)
			drop()
			d.rerun(path, "", witness.Failed)
		})
	}
}
