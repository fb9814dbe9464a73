package explore_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/explore"
	"crosscheck/scenarios"
	"crosscheck/witness"
	found "crosscheck/witness/explore"
)

// contracts is a scenario with one step, on a page that loads its row from a search. The server stores what keep makes
// of the premium, and says is added to the reply.
func contracts(t *testing.T, keep func(sent int64) int64, says, otherTools string) *scenarios.Scenario {
	t.Helper()
	var premium atomic.Int64
	premium.Store(23700)
	page := `<script>const load = new XMLHttpRequest(); load.open('GET', '/api/contracts/search?sort=id', false);
		load.send()</script>` + otherTools + browsertest.Tool("update_contract",
		`async ({contract_id, premium}) => {
			if (contract_id !== 'FL-1' || premium !== 12345) return {error: 'Refused'};
			const said = await (await fetch('/api/save?premium=' + premium, {method: 'POST'})).json();
			return {ok: true, contract: {id: contract_id, policy_number: "DO-2026-4471", ...said}};
		}`)
	return enginetest.NewSite(t, enginetest.Pages{"/": page}, enginetest.Routes{
		"/api/contracts/search": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"contracts": [{"id": "FL-1", "policy_number": "DO-2026-4471", "premium": %d}]}`, premium.Load())
		},
		"/api/save": func(w http.ResponseWriter, r *http.Request) {
			sent, _ := strconv.ParseInt(r.URL.Query().Get("premium"), 10, 64)
			premium.Store(keep(sent))
			fmt.Fprint(w, says)
		},
	}).Scenario(t, `steps: [{call: update_contract, args: {contract_id: FL-1, premium: 12345}}]`)
}

func TestAnUpdateThatASearchDoesNotShowIsFound(t *testing.T) {
	t.Parallel()
	target := contracts(t, func(int64) int64 { return 23700 }, `{"premium": 12345}`, "")
	document := run(t, enginetest.New(t, engine.Options{}), target, explore.Options{}, false)
	if !slices.Equal(ids(document.Findings), []string{"update_contract:wrong-value critical"}) || len(document.Suite) > 0 {
		t.Errorf("found %v, dropped %q, recorded %q", ids(document.Findings), document.Unconfirmed, document.Suite)
	}
}

func TestAComputedValueIsNeitherAccusedNorRecorded(t *testing.T) {
	t.Parallel()
	target := contracts(t, func(sent int64) int64 { return sent * 2 }, `{}`, "")
	e := enginetest.New(t, engine.Options{})
	// The second time, the value is in place before any call.
	for range 2 {
		document := run(t, e, target, explore.Options{}, false)
		if len(document.Findings)+len(document.Suite) > 0 ||
			!strings.Contains(strings.Join(document.Notes, "\n"), "was sent premium 12345, but the site then had 24690") {
			t.Errorf("found %v, recorded %q, noted %q", ids(document.Findings), document.Suite, document.Notes)
		}
	}
}

func TestTheStepsAreCalledHoweverShortTheTime(t *testing.T) {
	t.Parallel()
	target := contracts(t, func(sent int64) int64 { return sent }, `{}`,
		browsertest.Tool("get_help", `() => ({topics: 1})`, enginetest.ReadOnly)+browsertest.Tool("bump", enginetest.Add))
	e := enginetest.New(t, engine.Options{})
	document, err := explore.Run(t.Context(), e.Engine, e.Store, target,
		explore.Options{Actor: witness.System, Time: time.Millisecond, Out: t.TempDir()})
	enginetest.Must(t, err)
	if len(document.Tools) != 3 || slices.ContainsFunc(document.Tools, func(tool found.Coverage) bool {
		return (tool.Calls == 0) != (tool.Name == "bump")
	}) {
		t.Errorf("%+v", document.Tools)
	}
}
