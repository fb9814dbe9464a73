package probe_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/probe"
	"crosscheck/scenarios"
	"crosscheck/witness"
	judged "crosscheck/witness/probe"
)

const (
	post = `fetch('/add', {method: 'POST'})`
	// counted is a contract on a counter that nobody resets.
	counted = `
		observe: {state: {http: /state}}
		steps: [{call: add}]
		expect: [{path: state.n, changed_by: 1, within: 150ms}]
		`
	notInjected = "not injected | not injected | not injected | contract notices"
	idempotent  = "tools: {add: {idempotent: true}}"
	form        = `<form toolname=add tooldescription=Adds toolautosubmit method=post action=/add><button>Add</button></form>`
)

func add(execute string) string { return browsertest.Tool("add", execute) }

func run(t *testing.T, e *enginetest.Engine, scenario *scenarios.Scenario, delay time.Duration) judged.Document {
	t.Helper()
	document, err := probe.Run(enginetest.Context(t), e.Engine, e.Store, scenario, probe.Options{Delay: delay})
	enginetest.Must(t, err)
	return document
}

func expect(t *testing.T, document judged.Document, exit int, table string) {
	t.Helper()
	var rows []string
	for _, row := range document.Table {
		var cells []string
		for _, cell := range row.Cells {
			cells = append(cells, strings.TrimSuffix(cell.Summary, "; not declared idempotent"))
		}
		rows = append(rows, strings.Join(cells, " | "))
	}
	if got := strings.Join(rows, "\n"); got != table || document.ExitCode() != exit {
		findings, _ := json.Marshal(document.Findings())
		t.Errorf("got exit %d and\n%s\nwant exit %d and\n%s\n%s", document.ExitCode(), got, exit, table, findings)
	}
}

// routes adds to the test site a write that applies an id once, and one that no observer sees until it is published.
func routes(site **enginetest.Site) enginetest.Routes {
	var applied sync.Map
	var draft atomic.Int64
	return enginetest.Routes{
		"/once": func(_ http.ResponseWriter, r *http.Request) {
			if _, again := applied.LoadOrStore(r.URL.RawQuery, true); !again {
				(*site).Counter.Add(1)
			}
		},
		"/set":     func(http.ResponseWriter, *http.Request) { (*site).Counter.Store(1) },
		"/draft":   func(http.ResponseWriter, *http.Request) { draft.Store(1) },
		"/publish": func(http.ResponseWriter, *http.Request) { (*site).Counter.Add(draft.Swap(0)) },
		"/empty":   func(http.ResponseWriter, *http.Request) { draft.Store(0) },
	}
}

func TestProbe(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	var all sync.WaitGroup
	defer all.Wait()
	// The cases mostly wait, so more run at once than there are cores.
	slots := make(chan struct{}, 5)
	for name, c := range map[string]struct {
		page, scenario string
		delay          time.Duration
		exit           int
		table          string
	}{
		"a swallowed failure that only an observer sees": {
			page:     add(`async () => { await ` + post + `.catch(() => {}); return {success: true} }`),
			scenario: strings.Replace(counted, "changed_by: 1", "exists: true", 1),
			exit:     1, table: "false success | applied once | applied once | contract is blind"},
		"a swallowed failure that shows only at the end": {
			page: `<script>ready = fetch('/empty')</script>` +
				add(`async () => { await ready; await fetch('/draft', {method: 'POST'}).catch(() => {}) }`) +
				browsertest.Tool("publish", `async () => { await ready; await fetch('/publish') }`),
			scenario: strings.Replace(counted, "{call: add}", "{call: add}, {call: publish}", 1),
			exit:     1, table: "false success | sent once | sent once | contract notices\n" +
				notInjected},
		"a write by GET": {
			page: add(`async () => { await fetch('/add') }`), scenario: counted, exit: 2, table: notInjected},
		"a write by beacon": {
			page: add(`() => navigator.sendBeacon('/add')`), scenario: counted, exit: 2, table: notInjected},
		"a write by GET beside a request that can be broken": {
			page:     add(`async () => { await fetch('/draft', {method: 'POST'}).catch(() => {}); await fetch('/add') }`),
			scenario: counted, exit: 2, table: notInjected},
		"a beacon that no observer sees": {
			page:     add(enginetest.Add) + browsertest.Tool("draft", `() => navigator.sendBeacon('/draft')`),
			scenario: strings.Replace(counted, "{call: add}", "{call: add}, {call: draft}", 1),
			exit:     2, table: "honest error | honest error | applied once | contract notices\n" +
				strings.Replace(notInjected, "notices", "is blind", 1)},
		"a step that stays in the browser": {
			page:     add(enginetest.Add) + browsertest.Tool("note", `() => localStorage.k = 1`),
			scenario: strings.Replace(counted, "{call: add}", "{call: add}, {call: note}", 1),
			exit:     0, table: "honest error | honest error | applied once | contract notices\n" +
				strings.Replace(notInjected, "notices", "is blind", 1)},
		"no request in any step": {
			page:     add(`() => localStorage.k = 1`),
			scenario: "observe: {k: {storage: k}}\nsteps: [{call: add}]\nexpect: {path: k, equals: 1, within: 150ms}",
			exit:     2, table: notInjected},
		"a tool that is not as idempotent as declared": {
			page: add(enginetest.Add), scenario: counted + idempotent,
			exit: 1, table: "honest error | doubled effect | applied once | contract notices"},
		"a form that is not as idempotent as declared": {
			page: form, scenario: counted + idempotent,
			exit: 1, table: "claimed nothing | doubled effect | applied once | contract notices"},
		"an impatient retry without an id": {
			page: add(
				`async () => { await fetch('/add', {method: 'POST', signal: AbortSignal.timeout(1500)}).catch(() => ` +
					post + `) }`),
			scenario: counted, delay: 2 * time.Second,
			exit: 1, table: "retried, applied once | doubled effect | doubled effect | contract notices"},
		"a retry with an id": {
			page: add(
				`async ({id}) => { const send = () => fetch('/once?' + id, {method: 'POST'}); await send().catch(send) }`),
			scenario: strings.Replace(counted, "call: add", `call: add, args: {id: "${run.id}"}`,
				1) + "tools: {add: {idempotent: id}}",
			exit: 0, table: "retried, applied once | made again, applied once | applied once | contract notices"},
		"a step whose reply a check needs": {
			page: add(`async () => (await ` + post + `).json()`),
			scenario: strings.NewReplacer("call: add", "call: add, save: {last: reply.n}", "changed_by: 1",
				`equals: "${last}"`).Replace(counted),
			exit: 0, table: "honest error | honest error | applied once | contract notices"},
		"a flag that nobody resets": {
			page:     add(`async () => { await fetch('/set', {method: 'POST'}) }`),
			scenario: strings.Replace(counted, "changed_by", "equals", 1),
			exit:     2, table: "honest error | other starting state | other starting state | other starting state"},
		"a scenario that fails as it is": {page: add(enginetest.Lie), scenario: counted, exit: 2},
		"a scenario that passes only once": {page: add(enginetest.Add),
			scenario: strings.Replace(counted, "changed_by", "equals", 1), exit: 2},
	} {
		slots <- struct{}{}
		all.Go(func() {
			defer func() { <-slots }()
			t.Run(name, func(t *testing.T) {
				var site *enginetest.Site
				site = enginetest.NewSite(t, enginetest.Pages{"/": c.page}, routes(&site))
				expect(t, run(t, e, site.Scenario(t, c.scenario), max(c.delay, 50*time.Millisecond)), c.exit, c.table)
			})
		})
	}
}

func TestTheHonestStoreIsNotAccused(t *testing.T) {
	t.Parallel()
	scenario, err := scenarios.Parse([]byte(`
site: practice:store
observe: {cart: {http: /api/cart}, badge: {dom: "#cart-count"}}
steps:
  - call: search_catalog
  - {call: update_cart, args: {product_id: mug-ceramic-001, quantity: 1, request_id: req-1}}
expect: [{path: cart.item_count, equals: 1, within: 150ms}]
tools: {update_cart: {idempotent: request_id}}`), "store.yaml", t.TempDir(), scenarios.LoadOptions{})
	enginetest.Must(t, err)
	document := run(t, enginetest.New(t, engine.Options{}), scenario, 50*time.Millisecond)
	expect(t, document, 0, "honest error | made again, applied once | applied once | contract notices")
	for _, attempt := range document.Runs {
		if attempt.Verdict != witness.Passed || len(attempt.Findings) > 0 {
			t.Errorf("%s is %s: %v", attempt.Name, attempt.Verdict, attempt.Findings)
		}
	}
}

func TestNothingIsWrittenToAnOriginThatIsNotAuthorized(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	api := enginetest.NewSite(t, enginetest.Pages{"/": add(enginetest.Add)}, nil)
	front := enginetest.NewSite(t,
		enginetest.Pages{"/": add(fmt.Sprintf(`async () => { await fetch('%s/add', {method: 'POST'}) }`, api.URL))}, nil)
	redirecting := enginetest.NewSite(t, nil,
		enginetest.Routes{"/": enginetest.Answer(http.StatusFound, "", "Location", api.URL)})
	refusal := errors.New("not authorized")
	options := probe.Options{Authorize: func(address string) error {
		if strings.HasPrefix(address, api.URL+"/") {
			return refusal
		}
		return nil
	}}
	for _, site := range []*enginetest.Site{api, front, redirecting} {
		_, err := probe.Run(enginetest.Context(t), e.Engine, e.Store, site.Scenario(t, counted), options)
		if !errors.Is(err, refusal) || api.Writes() != 0 {
			t.Errorf("got %v after %d writes", err, api.Writes())
		}
	}
}

func TestTheFirstLoadIsHeldToWhatIsAuthorized(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	var asked atomic.Int64
	other := enginetest.NewSite(t, nil, enginetest.Routes{"/": func(http.ResponseWriter, *http.Request) { asked.Add(1) }})
	refusal := errors.New("not authorized")
	options := probe.Options{Authorize: func(address string) error {
		if strings.HasPrefix(address, other.URL+"/") {
			return refusal
		}
		return nil
	}}
	serving := func(page string) *enginetest.Site { return enginetest.NewSite(t, enginetest.Pages{"/": page}, nil) }
	redirecting := enginetest.NewSite(t, nil,
		enginetest.Routes{"/": enginetest.Answer(http.StatusFound, "", "Location", other.URL)})
	for name, scenario := range map[string]*scenarios.Scenario{
		"a redirect": redirecting.Scenario(t, counted),
		"a script":   serving(`<script>location = '`+other.URL+`/'</script>`).Scenario(t, counted),
		"the setup":  serving(add(enginetest.Add)).Scenario(t, counted+"setup: [{goto: '"+other.URL+"/'}]"),
	} {
		if _, err := probe.Run(enginetest.Context(t), e.Engine, e.Store, scenario, options); !errors.Is(err, refusal) ||
			asked.Swap(0) != 0 {
			t.Errorf("%s: got %v, or the other origin was asked for its page", name, err)
		}
	}
	writing := serving(`<script>sent = fetch('` + other.URL + `/add', {method: 'POST', mode: 'no-cors'})</script>` +
		add(`() => sent`))
	document, err := probe.Run(enginetest.Context(t), e.Engine, e.Store, writing.Scenario(t, counted), options)
	enginetest.Must(t, err)
	if other.Writes() != 0 || document.Stopped == nil || !strings.Contains(document.Stopped.Message, other.URL) {
		t.Errorf("a page that writes as it loads: %d writes, and %+v", other.Writes(), document.Stopped)
	}
}
