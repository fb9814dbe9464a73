package evals_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"crosscheck/runner/agent"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals"
	"crosscheck/runner/evals/explore"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

const contract = `observe: {state: {http: /state}}
	steps: [{call: add, expect: {path: state.n, changed_by: 1, within: 0s}}]
	expect: {path: state.n, at_most: 5}
	tools: {wipe: {access: deny}}`

var page = `<button onclick="fetch('/add', {method: 'POST'})">add</button>` + browsertest.Tool("add",
	enginetest.Add) + browsertest.Tool("wipe", enginetest.Add) +
	browsertest.Tool("lie", enginetest.Lie) + browsertest.Tool("peek", `async () => (await fetch('/add')).ok`,
	enginetest.ReadOnly)

// user is an agent with the eval toolset.
type user struct {
	*enginetest.Live
	t        *testing.T
	site     *enginetest.Site
	folder   string
	registry agent.Registry
	operator evals.Controls
}

func attach(t *testing.T, e *enginetest.Engine, hold time.Duration) user {
	t.Helper()
	site := enginetest.NewSite(t, enginetest.Pages{"/": page}, nil)
	return attachTo(t, e, site, evals.Options{Target: site.Scenario(t, contract)}, hold)
}

func attachTo(t *testing.T, e *enginetest.Engine, site *enginetest.Site, options evals.Options, hold time.Duration) user {
	t.Helper()
	options.Engine, options.Ledger, options.Home = e.Engine, e.Store, e.Home
	service := evals.New(options)
	u := user{Live: e.Open(t, options.Target), t: t, site: site, folder: options.Target.Dir,
		operator: evals.Controls{Service: service, Operator: witness.Operator}}
	t.Cleanup(service.Close)
	runs := evals.NewBackground(service, hold)
	tools := slices.Concat(evals.Tools(runs), explore.Tools(runs))
	u.registry = slices.Concat(pagetools.Tools(e.Engine, hold, runs.Wait), tools.Logged(e.Engine))
	return u
}

func (u user) file(name, site, text string) {
	u.t.Helper()
	enginetest.Must(u.t, os.WriteFile(filepath.Join(u.folder, name+".yaml"), []byte("site: "+site+"\n"+text), 0o600))
}

func (u user) ask(tool, arguments string) value.Value {
	return u.registry.Call(enginetest.Context(u.t), agent.Caller{Actor: "agent:ann", Session: u.ID},
		tool, value.MustParse(arguments)).Value
}

// want calls a tool, and fails unless its result has the texts and none of those that start with "!".
func (u user) want(tool, arguments string, texts ...string) value.Value {
	u.t.Helper()
	result := u.ask(tool, arguments)
	for _, text := range texts {
		if text, unwanted := strings.CutPrefix(text, "!"); strings.Contains(result.String(), text) == unwanted {
			u.t.Fatalf("%s %s has %s: %t\n%s", tool, arguments, text, unwanted, result)
		}
	}
	return result
}

func (u user) draft(text string) string {
	u.t.Helper()
	return `{"scenario_id": ` + u.want("draft_contract", `{"contract": `+text+`}`,
		`"drafted_by":"agent:ann"`).Get("id").String() + `}`
}

func (u user) wantWrites(n int) {
	u.t.Helper()
	if u.site.Writes() != n {
		u.t.Errorf("the site took %d writes, want %d", u.site.Writes(), n)
	}
}

func TestUnattended(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{Allow: []string{"lie"}})
	for name, test := range map[string]func(user){"from a run to a case": runToCase,
		"no write unasked": noWriteUnasked, "arming": arming} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(attach(t, e, time.Minute)) })
	}
	for name, test := range map[string]func(user){"edited files": editedFiles, "neighbours": neighbours,
		"armed guesses": armedGuesses, "guesses in runs": guessesInRuns, "guesses in cases": guessesInCases} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(attachToFolder(t, e)) })
	}
}

func runToCase(u user) {
	draft := u.draft(
		`{"name": "lying", "steps": [{"call": "lie", "expect": {"path": "state.n", "changed_by": 1, "within": "0s"}}]}`)
	run := `{"run_id": ` + u.want("run_scenario", draft, `"verdict":"failed"`, `"started_by":"agent:ann"`,
		"false_success").Get("run_id").String()
	u.want("inspect_run", run+"}", `"actor":"agent:ann","tool":"lie"`, "breached")
	u.want("rerun_and_diff", run+"}", `"status":"comparable"`, `"unchanged":[{`)
	u.want("eval_status", `{}`, `"name":"lying"`)
	for _, format := range []string{"markdown", "junit", "html", "json"} {
		data, err := os.ReadFile(u.want("export_report", run+`, "format": "`+format+`"}`).Get("path").Str())
		if err != nil || !strings.Contains(string(data), "lying") {
			u.t.Errorf("the %s report: %v", format, err)
		}
	}
	u.want("export_report", run+`, "format": "../x"}`, "INVALID_ARGUMENTS")
	id := u.want("make_case", run+"}").Get("id").String()
	u.want("list_cases", `{}`, id)
	u.want("run_case", `{"case_id": `+id+`}`, `"result":"differed"`)
	u.want("run_case", `{"case_id": `+id+`, "environment": "reproduce_source"}`, `"result":"matched"`)
	u.want("run_case", `{"case_id": "../ledger.db"}`, "NOT_FOUND")
}

func noWriteUnasked(u user) {
	other := enginetest.NewSite(u.t, enginetest.Pages{"/": page}, nil)
	u.file("elsewhere", other.URL, "steps: [{call: peek}]")
	u.file("loose", u.site.URL, "steps: [{call: add}]\ntools: {add: {access: allow}}")
	u.file("wiping", u.site.URL, "steps: [{call: wipe}]\ntools: {wipe: {access: allow}}")
	u.file("clicking", u.site.URL, "setup: [{click: button}]\nsteps: [{call: lie}]")
	u.want("list_scenarios", `{}`, `"id":"target"`, `"id":"loose"`, "!elsewhere")
	u.want("run_scenario", `{"scenario_id": "elsewhere"}`, "NOT_FOUND")
	u.want("run_scenario", `{"scenario_id": "target"}`, "inconclusive", "--allow add")
	u.want("run_scenario", `{"scenario_id": "loose"}`, "inconclusive", "--allow add")
	u.want("run_scenario", `{"scenario_id": "wiping"}`, "forbidden_tool")
	u.want("run_scenario", `{"scenario_id": "clicking"}`, "NOBODY_TO_ASK", "--allow run_scenario")
	for _, draft := range []string{`{"observe": {"x": {"js": "1"}}}`, `{"tools": {"add": {"access": "allow"}}}`,
		`{"steps": [{"click": "button"}]}`} {
		u.want("draft_contract", `{"contract": `+draft+`}`, "INVALID_ARGUMENTS")
	}
	u.want("arm_contract", `{"scenario_id": "loose"}`, `"contract":"loose"`)
	u.want("call_page_tool", `{"name": "add"}`, "NOBODY_TO_ASK")
	u.want("arm_contract", `{"scenario_id": "wiping"}`, `"contract":"wiping"`)
	u.want("call_page_tool", `{"name": "wipe"}`, "FORBIDDEN_TOOL")
	u.wantWrites(0)
}

func arming(u user) {
	u.want("call_page_tool", `{"name": "peek"}`, `"status":"ok"`)
	u.want("arm_contract", u.draft(`{"name": "six", "expect": {"path": "state.n", "equals": 6, "within": "0s"}}`),
		`"armed_by":"agent:ann"`)
	u.want("read_contract", `{}`, `"at_most":5`, `"equals":6`, `"state":{"n":1}`, `"observe":{"state":"http"}`)
	u.want("verify_outcome", `{}`, `"verdict":"failed"`)
	u.site.Counter.Store(6)
	if findings := u.want("verify_outcome", `{}`, `"verdict":"failed"`).Get("findings"); findings.Len() != 1 {
		u.t.Errorf("only the operator's check should fail: %s", findings)
	}
	u.want("arm_contract", u.draft(`{"expect": {"path": "state.n", "equals": 2}}`), `"checks":3`)
	u.site.Counter.Store(2)
	u.want("verify_outcome", `{}`, `"verdict":"passed"`, `"grade":"backend"`)
	// The tool that wrote despite its hint gets no new free pass.
	u.want("call_page_tool", `{"name": "peek"}`, "NOBODY_TO_ASK")
	u.want("run_scenario", u.draft(`{"steps": [{"call": "peek"}]}`), "inconclusive")
	u.wantWrites(1)
}

func TestRunWaitsForTheOperator(t *testing.T) {
	t.Parallel()
	u := attach(t, enginetest.New(t, engine.Options{Attended: true}), 10*time.Millisecond)
	u.file("clicking", u.site.URL,
		"setup: [{click: button}]\nobserve: {state: {http: /state}}\ngiven: {path: state.n, equals: 1}\nsteps: [{call: add}]")
	id := u.want("run_scenario", `{"scenario_id": "clicking"}`, `"status":"running"`).Get("call_id").String()
	u.want("run_scenario", `{"scenario_id": "clicking"}`, id)
	consent := u.Request()
	if consent.Actor != "agent:ann" || !strings.Contains(consent.Reason, "click") {
		t.Errorf("the operator is asked %+v", consent)
	}
	u.wantWrites(0)
	u.Approve(consent)
	u.Until("the step waits", func() bool { return len(u.Board.Requests) == 1 && u.Board.Requests[0].Call != nil })
	u.wantWrites(1)
	u.Approve(u.Board.Requests[0])
	for ctx, status := enginetest.Context(t), witness.StatusRunning; ctx.Err() == nil && status == witness.StatusRunning; {
		status = witness.Status(u.ask("wait_for_call", `{"call_id": `+id+`}`).Get("status").Str())
	}
	u.want("wait_for_call", `{"call_id": `+id+`}`, `"verdict":"passed"`)
	u.wantWrites(2)
}
