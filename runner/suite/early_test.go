package suite_test

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/net/websocket"

	"crosscheck/data/history"
	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/steps"
	"crosscheck/runner/suite"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
)

const setAside = "the run started before its turn and was set aside, to be made again with the server to itself"

const overSocket = `new Promise((done) => {
	const socket = new WebSocket(origin.replace('http', 'ws') + '/socket');
	socket.onopen = () => socket.send('add');
	socket.onmessage = () => done(1);
})`

// writers are the ways in which a tool can raise the site's counter.
var writers = map[string]string{
	"a POST":   browsertest.Tool("add", enginetest.Add),
	"a socket": browsertest.Tool("add", "() => "+overSocket),
	"a worker's socket": browsertest.Tool("add", "() => new Promise((done) => { new Worker(URL.createObjectURL(new Blob([`"+overSocket+
		".then(postMessage)`]))).onmessage = () => done(1) })"),
	"a shared worker's socket": browsertest.Tool("add", "() => new Promise((done) => { new SharedWorker(URL.createObjectURL(new Blob([`onconnect = ({ports}) => "+
		overSocket+".then((n) => ports[0].postMessage(n))`], {type: 'text/javascript'}))).port.onmessage = () => done(1) })"),
	"a service worker's socket": browsertest.Tool("add", `async () => {
		await navigator.serviceWorker.register('/service.js');
		(await navigator.serviceWorker.ready).active.postMessage(1);
		return new Promise((done) => { navigator.serviceWorker.onmessage = () => done(1) })
	}`),
	"a popup's socket": browsertest.Tool("add", `() => new Promise((done) => {
		(window.channel = new BroadcastChannel('added')).onmessage = () => done(1);
		open('/popup', '', 'noopener');
	})`),
	"a POST that no call started": browsertest.Tool("add", `() => new Promise((done) => { window.queued = done })`) +
		`<script>setInterval(() => { const done = window.queued; window.queued = null; if (done) fetch('/add', {method: 'POST'}).then(() => done(1)) }, 20)</script>`,
}

var waitAndNeed = browsertest.Tool("wait", `async () => (await fetch('/wait')).status`) +
	browsertest.Tool("need", `async ({n}) => { if ((await (await fetch('/state')).json()).n != n) throw new Error('no') }`)

func awaitARunsEnd(ctx context.Context, e *enginetest.Engine) {
	for after := int64(0); ; {
		entries, err := e.Follow(ctx, after)
		if err != nil || slices.ContainsFunc(entries, func(e record.Entry) bool { return e.Kind == record.KindRunEnded }) {
			return
		}
		after = entries[len(entries)-1].Seq
	}
}

// runBehindAWait runs two scenarios on one server. The first can wait, with its tool wait, until the second has had its early attempt.
func runBehindAWait(t *testing.T, writer, first, second string) (runs []report.Run, attempts []witness.Verdict, count int64) {
	t.Helper()
	e := enginetest.New(t, engine.Options{})
	ctx := enginetest.Context(t)
	var site *enginetest.Site
	site = enginetest.NewSite(t, enginetest.Pages{
		"/":      writer + waitAndNeed,
		"/popup": "<script>" + overSocket + ".then((n) => new BroadcastChannel('added').postMessage(n))</script>",
	}, enginetest.Routes{
		"/wait": func(http.ResponseWriter, *http.Request) { awaitARunsEnd(ctx, e) },
		"/service.js": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, "onmessage = ({source}) => "+overSocket+".then((n) => source.postMessage(n))")
		},
		"/socket": websocket.Handler(func(socket *websocket.Conn) {
			var text string
			if websocket.Message.Receive(socket, &text) == nil {
				site.Counter.Add(1)
				_ = websocket.Message.Send(socket, "added") // the page may have gone
			}
		}).ServeHTTP,
	})
	runs = suite.Run(ctx, e.Engine, e.Book, []suite.Item{{Scenario: site.Scenario(t, "timeout: 1m\n"+first)}, {Scenario: site.Scenario(t, second)}}, suite.Options{})
	listed, err := history.Outlines(e.Book, 10)
	enginetest.Must(t, err)
	for _, run := range listed {
		attempts = append(attempts, run.Verdict)
		if run.Verdict == witness.Inconclusive && (len(run.Findings) != 1 || run.Findings[0].Message != setAside) {
			t.Errorf("an attempt that was set aside has the findings %+v", run.Findings)
		}
	}
	slices.Sort(attempts)
	return runs, attempts, site.Counter.Load()
}

func TestEarlyRunsGiveTheResultsOfRunsInOrder(t *testing.T) {
	t.Parallel()
	const waits, writes = "steps: [{call: wait}]", "steps: [{call: wait}, {call: add}]"
	for way, writer := range writers {
		for name, c := range map[string]struct {
			first, second string
			want          witness.Verdict
		}{
			"arrives once":               {waits, "steps: [{call: add}]", witness.Passed},
			"withdraws an early failure": {writes, "steps: [{call: need, args: {n: 1}}]", witness.Passed},
			"withdraws an early pass":    {writes, "steps: [{call: need, args: {n: 0}}]", witness.Failed},
		} {
			t.Run(way+" "+name, func(t *testing.T) {
				t.Parallel()
				runs, attempts, count := runBehindAWait(t, writer, c.first, c.second)
				if runs[0].Verdict != witness.Passed || runs[1].Verdict != c.want || count != 1 {
					t.Errorf("%d writes arrived, and the runs are %+v", count, runs)
				}
				if want := slices.Sorted(slices.Values([]witness.Verdict{witness.Passed, witness.Inconclusive, c.want})); !slices.Equal(attempts, want) {
					t.Errorf("the ledger lists %v, want %v", attempts, want)
				}
			})
		}
	}
}

func TestARunWithADecisionNeverStartsEarly(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("add", enginetest.Add) +
		browsertest.Tool("pay", `async () => (await fetch('/add')).status`, enginetest.Consequential)}, nil)
	items := []suite.Item{{Scenario: site.Scenario(t, "steps: [{call: add}]")}, {Scenario: site.Scenario(t, "steps: [{call: pay, decision: approve}]")}}
	suite.Run(enginetest.Context(t), e.Engine, e.Book, items, suite.Options{Steps: steps.Options{ScriptedDecisions: true},
		Progress: func(p suite.Progress) {
			if p.Running > 1 {
				t.Error("two ran at once")
			}
		}})
	if site.Writes() != 2 {
		t.Errorf("%d writes arrived, want one from each run", site.Writes())
	}
}

func TestAnEarlyRunDoesNotCountBehindAnInterruptedOne(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	ctx, interrupt := context.WithCancel(enginetest.Context(t))
	defer interrupt()
	site := enginetest.NewSite(t, enginetest.Pages{"/": writers["a POST"] + waitAndNeed}, enginetest.Routes{
		"/wait": func(_ http.ResponseWriter, r *http.Request) {
			awaitARunsEnd(ctx, e)
			interrupt()
			<-r.Context().Done()
		},
	})
	items := []suite.Item{{Scenario: site.Scenario(t, "timeout: 1m\nsteps: [{call: wait}, {call: add}]")}, {Scenario: site.Scenario(t, "steps: [{call: need, args: {n: 1}}]")}}
	for i, run := range suite.Run(ctx, e.Engine, e.Book, items, suite.Options{}) {
		if run.Verdict != witness.Inconclusive {
			t.Errorf("run %d is %s", i+1, run.Verdict)
		}
	}
	listed, err := history.Outlines(e.Book, 10)
	enginetest.Must(t, err)
	if len(listed) != 2 || listed[0].Verdict != witness.Inconclusive || listed[1].Verdict != witness.Inconclusive {
		t.Errorf("the ledger lists %+v", listed)
	}
}

func TestRunsThatShareAProfileGoOneAtATime(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{Browser: browser.Options{Profile: filepath.Join(t.TempDir(), "profile")}})
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("next", `({n}) => {
		if (Number(localStorage.n ?? 0) != n) throw new Error('out of turn');
		localStorage.n = n + 1;
	}`)}, nil)
	for round, jobs := range []int{0, 2} {
		var items []suite.Item
		for i := range 2 {
			items = append(items, suite.Item{Scenario: site.Scenario(t, fmt.Sprintf("steps: [{call: next, args: {n: %d}}]", 2*round+i))})
		}
		for _, run := range suite.Run(enginetest.Context(t), e.Engine, e.Book, items, suite.Options{Jobs: jobs, Progress: func(p suite.Progress) {
			if p.Running > 1 {
				t.Errorf("with %d jobs, two ran at once", jobs)
			}
		}}) {
			if run.Verdict != witness.Passed {
				t.Errorf("with %d jobs: %+v", jobs, run.Findings)
			}
		}
	}
}
