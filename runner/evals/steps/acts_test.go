package steps_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/report"
	"crosscheck/witness/value"
)

func slowScript(source string, delay time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(delay)
		answer(http.StatusOK, source, "Content-Type", "text/javascript")(w, r)
	}
}

func TestActsWaitForThePageAndReachPopups(t *testing.T) {
	const form = `<input id=user><button id=ok>Go</button>`
	const hydrate = `let name; user.oninput = () => name = user.value; ok.onclick = () => { if (name === 'ci') location = '/in' }`
	const logIn = "{fill: {'#user': ci}}, {click: '#ok'}]\n" + addOnce
	const opens = `<button id=open onclick="window.open(this.value)" value=%s>Sign in</button><script>onmessage = () => location = '/in'</script>`
	pages := enginetest.Pages{"/in": tool("add", add),
		"/login": form + `<script>ok.onclick = () => { if (user.value === 'ci') opener.postMessage(1, '*'); close() }</script>`}
	routes := enginetest.Routes{"/app.js": slowScript(hydrate, 700*time.Millisecond)}
	works := func(name, page, setup string) runCase {
		return runCase{name: name, page: page, pages: pages, routes: routes, scenario: "setup: [" + setup + logIn,
			want: "passed: ok", writes: 1}
	}
	runAll(t, []runCase{
		works("an async script", form+`<script async src=/app.js></script>`, ""),
		works("an import", form+`<script>onload = () => import('/app.js')</script>`, ""),
		works("a timer", form+`<script>setTimeout(() => { `+hydrate+` }, 800)</script>`, ""),
		works("a popup", fmt.Sprintf(opens, "/login"), "{click: '#open'}, "),
		works("another site's popup over the same controls", form+fmt.Sprintf(opens, "$OTHER/login"), "{click: '#open'}, "),
		{name: "a script that did not load is named", page: `<script src=/gone.js></script>` + tool("other", add),
			scenario: addOnce,
			routes:   enginetest.Routes{"/gone.js": http.NotFound}, want: "failed: rejected",
			findings: found("missing expected tool add"), says: "/gone.js (404"},
		{name: "a tool on the older name", scenario: addOnce, want: "passed: ok", writes: 1,
			findings: found("harness error (warning)"),
			page:     strings.Replace(tool("add", add), "document.", "navigator.", 1), says: "navigator.modelContext"},
	})
}

func TestActsDuringACall(t *testing.T) {
	asks := func(then string) string {
		return `<dialog id=box><input id=a type=password><button id=yes>Yes</button></dialog>` +
			tool("add", "async () => { box.showModal(); await new Promise((r) => yes.onclick = r); "+then+" }")
	}
	during := func(acts string) string {
		return "timeout: 4s\nsteps: [{call: add, during: [" + acts + "], expect: {path: state.n, equals: 1, within: 50ms}}]"
	}
	const honest, yes = "await " + post + "; return {success: true}", "{click: '#yes'}"
	runAll(t, []runCase{
		{name: "the write is the call's", page: asks(honest), scenario: during(yes), want: "passed: ok", writes: 1,
			also: func(t *testing.T, run report.Run) {
				if len(run.Calls[0].Requests) != 1 {
					t.Errorf("the call's requests are %+v", run.Calls[0].Requests)
				}
			}},
		{name: "a liar", page: asks("return {success: true}"), scenario: during(yes), want: "failed: ok",
			findings: found("false success add")},
		{name: "a wrong selector accuses nobody", page: asks(honest), scenario: during("{click: '#no'}"),
			want:     "inconclusive: unknown",
			findings: found("outcome unknown add (warning)", "harness error"), says: "#no"},
		{name: "a tool that fails before it asks", page: tool("add", "() => { throw new Error('no') }"), scenario: during(yes),
			want: "failed: error", findings: found("tool execution error add")},
	})
}

func TestASecretFilledDuringACallIsMasked(t *testing.T) {
	const secret = "opensesame"
	site := enginetest.NewSite(t, enginetest.Pages{"/": `<input id=a type=password>` +
		tool("add", "async () => { await new Promise((r) => a.onchange = r); return 'got ' + a.value }")}, nil)
	scenario := site.Scenario(t, "steps: [{call: add, during: [{fill: {'#a': "+secret+"}}]},"+
		" {call: add, args: {}, optional: true, during: [{fill: {'#a': other}}]}]")
	run := enginetest.New(t, engine.Options{}).Run(t, scenario, steps.Options{Actor: witness.System})
	recorded, err := value.From(report.Of(run))
	enginetest.Must(t, err)
	if text := recorded.String() + fmt.Sprintf("%+v", run); strings.Contains(text, secret) || !strings.Contains(text, "got ") {
		t.Errorf("the run is %s", text)
	}
	_, err = scenarios.Confine(value.MustParse(`{"steps": [{"call": "add", "during": [{"click": "#yes"}]}]}`), scenario)
	if err == nil || !strings.Contains(err.Error(), `cannot have "during"`) {
		t.Errorf("a draft with during gave %v", err)
	}
}

func TestAbsentOnASelectorThatNeverMatched(t *testing.T) {
	page := `<style>.items {color: red}</style><li class=item id=row-1>mug</li>` + tool("add", lie)
	absent := func(selector string) string {
		return "observe: {it: {dom: '" + selector + "'}}\nsteps: [{call: add, expect: {path: it, absent: true, within: 50ms}}]"
	}
	runAll(t, []runCase{
		{name: "misspelt", page: page, scenario: absent("li.itme"), want: "inconclusive: ok",
			findings: found("observation unavailable add"), says: "the page has .item"},
		{name: "something that never appears", page: page, scenario: absent(".error"), want: "passed: ok"},
		{name: "another row", page: page, scenario: absent("#row-2"), want: "passed: ok"},
		{name: "a class that a style knows", page: page, scenario: absent(".items"), want: "passed: ok"},
	})
}

func TestADebuggingToolIsKeptFromAgents(t *testing.T) {
	site := enginetest.NewSite(t,
		enginetest.Pages{"/": tool("add", add, "annotations: {debugging: true, readOnlyHint: true}")}, nil)
	e := enginetest.New(t, engine.Options{Allow: []string{"add"}})
	live := e.Open(t, site.Scenario(t, ""))
	live.Session().Tools().Await(t.Context(), "add")
	if result := live.Result(live.Start("add", "{}")); result.Code != witness.CodeForbidden || site.Writes() != 0 {
		t.Errorf("the agent's call gave %+v", result.CallEnded)
	}
	if session := live.Session(); len(session.Tools().List(witness.Agent)) != 0 ||
		len(session.Tools().List(witness.Operator)) != 1 {
		t.Errorf("an agent sees %+v", session.Tools().List(witness.Agent))
	}
}

func TestASlowPageIsNotSaidToHaveNoTools(t *testing.T) {
	source := "document.modelContext.registerTool({name: 'add', description: 'Adds.', execute() {}})"
	site := enginetest.NewSite(t, enginetest.Pages{"/": `<script async src=/app.js></script>`},
		enginetest.Routes{"/app.js": slowScript(source, 4*time.Second)})
	session := enginetest.New(t, engine.Options{}).Open(t, site.Scenario(t, "")).Session()
	if session.Tools().AwaitFirst(t.Context()); len(session.Tools().List(witness.Agent)) != 1 {
		t.Error("the tool was not waited for")
	}
}
