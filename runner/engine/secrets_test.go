package engine_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/witness"
	"crosscheck/witness/compare"
)

// Neither looks like a secret, so only what the page does with them can give them away.
const (
	plainToken    = "0123456789abcdef0123"
	plainPassword = "tangerine"
)

func wantNotStored(t *testing.T, e *enginetest.Engine, secret string) {
	t.Helper()
	for entry, err := range e.Store.Entries(ledger.Query{}) {
		enginetest.Must(t, err)
		if strings.Contains(string(entry.Payload), secret) {
			t.Errorf("%s holds it: %s", entry.Kind, entry.Payload)
		}
	}
}

// Each case has a secret of its own, since the engine remembers them all.
func TestACredentialThatThePageSendsIsMaskedEverywhere(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{Allow: []string{"go"}})
	const bearer = `await fetch('/add', {method: 'POST', headers: {authorization: 'Bearer ' + token}})`
	const serviceWorker = `onmessage = (e) => fetch('/state', {headers: {authorization: e.data}}).then(() => e.source.postMessage(0))`
	for name, c := range map[string]struct{ loading, calling string }{
		"header":        {calling: bearer},
		"while loading": {loading: bearer},
		"XHR":           {calling: `const x = new XMLHttpRequest(); x.open('GET', '/state'); x.setRequestHeader('X-Api-Key', token); x.send()`},
		"query":         {calling: `await fetch('/state?access_token=' + token)`},
		"JSON":          {calling: `await fetch('/add', {method: 'POST', body: JSON.stringify({auth: {token}})})`},
		"form data":     {calling: `const body = new FormData(); body.set('csrf_token', token); await fetch('/add', {method: 'POST', body})`},
		"service worker": {calling: `navigator.serviceWorker.register('/sw.js'); (await navigator.serviceWorker.ready).active.postMessage(token);
			await new Promise((done) => navigator.serviceWorker.onmessage = done)`},
		"worker": {calling: `const w = new Worker(URL.createObjectURL(new Blob(["onmessage = ({data}) => " +
			"fetch(data.url, {headers: {authorization: data.token}}).then(() => postMessage(1))"])));
			w.postMessage({url: location.origin + '/state', token}); await new Promise((done) => w.onmessage = done)`},
	} {
		t.Run(name, func(t *testing.T) {
			token := strings.ReplaceAll(name, " ", "-") + plainToken
			site := enginetest.NewSite(t,
				enginetest.Pages{"/": `<p></p><script type=module>const token = '` + token + `';` + c.loading + `;
				document.modelContext.registerTool({name: 'go', description: 'Acts` +
					map[bool]string{true: ` as ' + token + '`}[c.loading != ""] + `', execute: async () => {
					localStorage.k = token; console.error('with ' + btoa(token), token); history.pushState(0, '', '/#' + token);
					document.querySelector('p').textContent = token;` + c.calling +
					`; return {said: token, order: 'ORD-20260001'} }})</script>`},
				enginetest.Routes{"/sw.js": enginetest.Answer(http.StatusOK, serviceWorker, "Content-Type", "text/javascript")})
			live := e.Open(t,
				site.Scenario(t, "observe: {k: {storage: k}}\ntools: {go: {expect: [{path: k, matches: '[0-9]{4}$'}]}}"))
			call := live.Result(live.Start("go", "{}"))
			given, err := json.Marshal(struct {
				Result pagetools.CallResult
				Tool   witness.Tool
			}{pagetools.Present(e.Engine, agent.Caller{Session: live.ID}, call, nil),
				live.Session().Tools().List(witness.Agent)[0].Tool})
			enginetest.Must(t, err)
			if strings.Contains(string(given), token) || !strings.Contains(string(given), "ORD-20260001") ||
				call.Checks[0].Outcome != witness.Held {
				t.Errorf("the agent gets %s, and the check is %s", given, call.Checks[0].Outcome)
			}
			wantNotStored(t, e, token)
		})
	}
}

func TestWhatAPasswordFieldHoldsIsNeverStored(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	const field, idle = `<input id=a type=password>`, `steps: [{call: go}]`
	const shadow = `<div id=host></div><script>host.attachShadow({mode: 'open'}).innerHTML = '` + field + `'</script>`
	for name, c := range map[string]struct{ page, execute, scenario string }{
		"setup":  {page: field, scenario: `setup: [{fill: {"#a": SECRET}}]` + "\n" + idle},
		"shadow": {page: shadow, scenario: `steps: [{fill: {"#a": SECRET}}, {call: go}]`},
		"frame": {page: `<iframe srcdoc="` + field + `"></iframe>`,
			scenario: `steps: [{call: go}, {fill: {input: SECRET}}]`},
		"shown":     {page: `<input id=a autocomplete=new-password>`, scenario: `steps: [{fill: {"#a": SECRET}}]`},
		"unreached": {scenario: `steps: [{call: go, expect: {path: reply.success, equals: false}}, {fill: {"#a": SECRET}}]`},
		"observed":  {page: `<input id=a type=password value=SECRET>`, scenario: "observe: {it: {dom: '#a'}}\n" + idle},
		"observedall": {page: `<iframe srcdoc="<input type=password value=SECRET>"></iframe>`,
			scenario: "observe: {it: {dom_all: input}}\n" + idle},
		"set": {page: shadow, execute: `() => host.shadowRoot.firstChild.value = 'SECRET'`, scenario: idle},
		"form": {page: `<form toolname=in tooldescription=In toolautosubmit onsubmit="event.preventDefault(); event.respondWith(Promise.resolve(1))">
			<input name=word type=password><button>Go</button></form>`, scenario: `steps: [{call: in, args: {word: SECRET}}]`},
		"pair": {scenario: `steps: [{call: go, args: {fields: [{name: password, value: SECRET}]}}]`},
	} {
		t.Run(name, func(t *testing.T) {
			with := strings.NewReplacer("SECRET", name+plainPassword).Replace
			if c.execute == "" {
				c.execute = enginetest.Lie
			}
			site := enginetest.NewSite(t, enginetest.Pages{"/": with(c.page + browsertest.Tool("go", c.execute))}, nil)
			run := e.Run(t, site.Scenario(t, with(c.scenario)), steps.Options{Actor: witness.System})
			if run.Verdict == witness.Inconclusive || run.Contract.Document == "" {
				t.Errorf("the run is %s: %+v", run.Verdict, run.Findings)
			}
			wantNotStored(t, e, name+plainPassword)
		})
	}
}

func TestWhatIsFilledIntoAnOrdinaryFieldStaysInTheScenario(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	site := enginetest.NewSite(t,
		enginetest.Pages{"/": `<input id=passenger><input id=q>` + browsertest.Tool("go",
			`async () => (await fetch('/state')).json()`),
			"/next": `<input id=city>`}, nil)
	scenario := site.Scenario(t, `setup: [{fill: {"#passenger": Annabel}}]
		steps: [{call: go, expect: {path: reply.n, equals: 1}}, {fill: {"#q": teapot}}, {goto: /next}, {fill: {"#city": Paris}}]`)
	stopped := e.Run(t, scenario, steps.Options{Actor: witness.System})
	site.Counter.Store(1)
	whole := e.Run(t, scenario, steps.Options{Actor: witness.System})
	for text, document := range map[string]string{"Annabel": string(stopped.Contract.Document),
		"teapot": string(stopped.Contract.Document),
		"Paris":  string(whole.Contract.Document)} {
		if !strings.Contains(document, text) {
			t.Errorf("%s is missing from %s", text, document)
		}
	}
	if diff := compare.Runs(stopped, whole); len(diff.Fixed) != 1 {
		t.Errorf("the runs compare as %+v", diff)
	}
}

func TestWithdrawingEndsCallsThatWaitForTheirTurn(t *testing.T) {
	t.Parallel()
	s := openShop(t, enginetest.New(t, engine.Options{Attended: true, Allow: []string{"add"}}), shopContract)
	first, queued := s.inFlight(), s.Start("add", "{}")
	s.engine.Withdraw(witness.Agent)
	first.Cancel()
	s.ends(queued, "denied CANCELED", 1)
}
