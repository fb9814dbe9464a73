package evals_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/scenarios"
	"crosscheck/witness"
)

// policies is a backend with two rows. An update replies with the whole row, whether or not it is stored.
type policies struct {
	mu      sync.Mutex
	id      string
	premium int
	resets  int
	lying   bool
}

func (p *policies) row(premium int) string {
	return fmt.Sprintf(`{"id": %s, "holder": "Mill", "policy_number": "PN-448812", "premium": %d, "currency": "EUR",
		"days_to_expiry": %d, "created_at": "2020-01-01"}`, p.id, premium, 40-p.resets)
}

func (p *policies) reset(lying bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.premium, p.lying, p.resets = 100, lying, p.resets+1
}

func (p *policies) serve(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	var in struct{ Premium int }
	if json.NewDecoder(r.Body).Decode(&in) != nil {
		fmt.Fprintf(w, `{"policies": [%s, {"id": 2, "holder": "Farm", "premium": 5, "currency": "EUR"}]}`, p.row(p.premium))
		return
	}
	if !p.lying {
		p.premium = in.Premium
	}
	fmt.Fprintf(w, `{"ok": true, "policy": %s}`, p.row(in.Premium))
}

const policiesPage = `<script>fetch('/policies');
	document.modelContext.registerTool({name: 'find_policy', description: 'Reads.', annotations: {readOnlyHint: true},
		inputSchema: {type: 'object', required: ['holder']},
		execute: async () => (await (await fetch('/policies')).json()).policies[0]});
	document.modelContext.registerTool({name: 'update_policy', description: 'Writes.',
		execute: async (args) => (await fetch('/policies', {method: 'POST', body: JSON.stringify(args)})).json()})</script>`

func TestARecordedUpdateDoesNotPassOnLeftovers(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	const uuid = `"3f2a9c1e-7b4d-4e8a-9c1f-2d6b8a0e5f73"`
	for name, c := range map[string]struct {
		id, calls, scenario string
		// findsFirst reads the id with a tool, and provesItself needs no reset.
		findsFirst, provesItself bool
	}{
		"by a text id": {id: `"FL-0178"`, calls: `{"policy_id": "FL-0178", "premium": 777}`},
		"by a number, with a value that other rows have": {id: `7`, calls: `{"policy_id": 7, "premium": 777, "currency": "EUR"}`},
		"by a name":                 {id: `7`, calls: `{"holder": "Mill", "premium": 777}`},
		"by an id that a tool read": {id: uuid, calls: `{"id": ` + uuid + `, "premium": 777}`, findsFirst: true},
		"the same, with an own observer": {id: uuid, calls: `{"id": ` + uuid + `, "premium": 777}`, findsFirst: true,
			scenario: "observe: {db: {http: /policies}}"},
		"twice": {id: `7`, calls: `{"id": 7, "premium": 1};{"id": 7, "premium": 100}`, provesItself: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			backend := &policies{id: c.id, premium: 100}
			site := enginetest.NewSite(t, enginetest.Pages{"/": policiesPage}, enginetest.Routes{"/policies": backend.serve})
			d := openScenario(t, e, site.Scenario(t, "name: x\n"+c.scenario))
			if c.findsFirst {
				d.call("find_policy", `{"holder": "Mill"}`)
			}
			for arguments := range strings.SplitSeq(c.calls, ";") {
				d.call("update_policy", arguments)
			}
			path := d.save(d.propose(), "!days_to_expiry", "!Farm")
			if !c.provesItself {
				recorded, err := scenarios.Load(path, scenarios.LoadOptions{})
				enginetest.Must(t, err)
				if run := e.Run(t, recorded, steps.Options{}); run.Verdict != witness.Inconclusive ||
					!strings.Contains(run.Findings[0].Hint, "earlier run") {
					t.Errorf("on what the recording left, the rerun is %s: %+v", run.Verdict, run.Findings)
				}
			}
			backend.reset(false)
			d.rerun(path, "", witness.Passed)
			backend.reset(true)
			d.rerun(path, "", witness.Failed)
		})
	}
}
