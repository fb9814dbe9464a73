package incident_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/incident"
	"crosscheck/runner/server/notify"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// watched is a site on wall time, and the room that watches it.
type watched struct {
	*enginetest.Live
	rate      atomic.Int64
	responder *incident.Responder
	archive   incident.Archive
	engine    *engine.Engine
}

const sampledRate = "metrics: {errors: {http: /rate}}, recovered: {checks: [{path: errors, at_most: 9}]}"

func watchSite(t *testing.T, rate int64, routes enginetest.Routes, keys, more string) *watched {
	t.Parallel()
	w := &watched{}
	w.rate.Store(rate)
	routes["/rate"] = func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, w.rate.Load()) }
	pages := enginetest.Pages{}
	if routes["/"] == nil {
		pages["/"] = "up"
	}
	site := enginetest.NewSite(t, pages, routes)
	e := enginetest.New(t, engine.Options{Attended: true})
	responders := incident.New(e.Engine, incident.Options{Hold: time.Minute})
	w.Live = e.Open(t,
		site.Scenario(t, `incident: {title: "Errors <!channel>", window: 1m, step: 1s, horizon: 5s, `+keys+"}\n"+more))
	responder, err := responders.Of(w.ID)
	enginetest.Must(t, err)
	w.responder, w.engine, w.archive = responder, e.Engine, incident.Archive{Service: responders, Ledger: e.Store}
	return w
}

func (w *watched) readAt(t *testing.T, rate int64) {
	w.rate.Store(rate)
	_, _, err := w.responder.ReadSignals(enginetest.Context(t))
	enginetest.Must(t, err)
}

func TestTheFirstReadingDecidesWhetherAnIncidentIsOpen(t *testing.T) {
	alerts := func(level string) enginetest.Routes {
		return enginetest.Routes{"/alerts": enginetest.Answer(200,
			`[{"labels": {"alertname": "Slow", "severity": "`+level+`"}}]`)}
	}
	const unread = "metrics: {errors: {http: /gone}}, recovered: {checks: [{path: errors, at_most: 9}]}"
	gone := enginetest.Answer(503, "")
	for name, c := range map[string]struct {
		rate       int64
		routes     enginetest.Routes
		keys, more string
		health     record.Health
		cause      string
	}{
		"healthy": {0, enginetest.Routes{}, sampledRate, "", record.Healthy, ""},
		"sampled": {30, enginetest.Routes{}, sampledRate, "", record.Failing, "errors at most 9"},
		"observer": {30, enginetest.Routes{}, "recovered: {checks: [{path: rate, equals: 0}]}",
			"observe: {rate: {http: /rate}}", record.Failing, "rate equals 0"},
		"alert":    {0, alerts("page"), sampledRate + ", alerts: {http: /alerts}", "", record.Failing, "alert Slow"},
		"watchdog": {0, alerts("none"), sampledRate + ", alerts: {http: /alerts}", "", record.Healthy, ""},
		"no alerts": {0, enginetest.Routes{"/gone": gone}, sampledRate + ", alerts: {http: /gone}",
			"", record.HealthUnknown, ""},
		"no metric": {0, enginetest.Routes{"/gone": gone}, unread, "", record.HealthUnknown, ""},
		"down":      {0, enginetest.Routes{"/gone": gone, "/": gone}, unread, "", record.Failing, "the site is down"},
	} {
		t.Run(name, func(t *testing.T) {
			w := watchSite(t, c.rate, c.routes, c.keys, c.more)
			now, err := w.responder.Current()
			enginetest.Must(t, err)
			if health := w.Run().Signals.Health(); health != c.health || strings.Join(now.Cause, ";") != c.cause ||
				(now.Revision == 1) != (c.cause != "") {
				t.Fatalf("%s, with %+v", health, now)
			}
		})
	}
}

func TestAHealthySiteStaysFreshWithoutFillingTheLedger(t *testing.T) {
	w := watchSite(t, 1, enginetest.Routes{}, sampledRate, "")
	ctx := enginetest.Context(t)
	w.rate.Store(2)
	for version, shown := int64(0), 0.0; shown != 2; {
		readings, next, err := w.archive.Readings(ctx, version)
		enginetest.Must(t, err)
		version = next
		shown, _ = readings[0].Signals.Metrics[0].Last()
	}
	stored := 0
	for _, err := range w.engine.Ledger().Entries(ledger.Query{Kinds: []record.Kind{record.KindSignals}}) {
		enginetest.Must(t, err)
		stored++
	}
	if stored != 1 {
		t.Errorf("%d readings were stored", stored)
	}
	_, err := w.responder.HandOff(witness.Agent, 0, record.Handoff{Summary: "nothing"})
	wantCode(t, err, witness.CodeNoIncident)
	enginetest.Must(t, incident.Controls{Service: w.archive.Service, Operator: witness.Operator}.OpenIncident(w.ID, "By hand"))
	if run := w.Run(); run.Incident.Revision != 1 || len(run.Incident.Policy.Checks) != 1 || run.Alarm != nil {
		t.Errorf("%+v, with the alarm %v", run.Incident, run.Alarm)
	}
}

func TestFlappingPagesOnceAndSoDoesARelapse(t *testing.T) {
	w := watchSite(t, 0, enginetest.Routes{}, sampledRate, "")
	ctx, pages := enginetest.Context(t), make(chan string, 20)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		pages <- string(body)
	}))
	defer hook.Close()
	go notify.Run(ctx, w.engine, hook.URL, "ssh -p 22 box")
	flap := func(event string) {
		t.Helper()
		w.rate.Store(30)
		select {
		case page := <-pages:
			if !strings.Contains(page, `"event":"`+event+`"`) ||
				!strings.Contains(page, `Errors \u0026lt;!channel\u0026gt;\nssh -p 22 box"`) {
				t.Fatalf("the webhook got %s", page)
			}
		case <-ctx.Done():
			t.Fatal("nobody was paged")
		}
		for _, rate := range []int64{0, 30, 0, 30, 0} {
			w.readAt(t, rate)
		}
	}
	flap("opened")
	controls := incident.Controls{Service: w.archive.Service, Operator: witness.Operator}
	w.Until("a receipt passes", func() bool { return controls.Verify(ctx, w.ID) == nil && w.Run().Receipt.Passed })
	enginetest.Must(t, controls.Resolve(ctx, w.ID, 1, "It calmed down"))
	flap("failing_again")
	past, err := w.archive.Incidents(w.ID)
	if err != nil || len(past) != 1 || past[0].Status != record.IncidentResolved || len(pages) > 0 {
		t.Fatalf("%+v, %v, and %d more pages", past, err, len(pages))
	}
	if text, err := w.archive.PostMortem(past[0].ID); !strings.Contains(text, "It calmed down") {
		t.Errorf("%v: %s", err, text)
	}

	w.responder.Backdate(board.SameOutage)
	flap("opened")
	if past, err = w.archive.Incidents(w.ID); err != nil || len(past) != 2 || past[0].Status != record.IncidentOpen ||
		past[0].Revision != 1 {
		t.Errorf("long after the resolution: %+v, %v", past, err)
	}
}

func TestAFixStagedOnAHealthySiteBelongsToAnIncident(t *testing.T) {
	live := newService(t)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost,
		strings.TrimSuffix(live.URL, "/")+"/add", http.NoBody)
	enginetest.Must(t, err)
	response, err := http.DefaultClient.Do(request)
	enginetest.Must(t, err)
	defer response.Body.Close()
	session, responder, _ := open(t, live, "")
	if run := session.Run(); run.Incident != nil {
		t.Fatalf("%+v", run.Incident)
	}
	_, err = responder.Stage(witness.Agent, record.ProposalStaged{Calls: []witness.ToolCall{{Tool: "noop"}}})
	enginetest.Must(t, err)
	if run := session.Run(); !run.Active() || run.Proposal() == nil {
		t.Errorf("%+v, with the proposal %+v", run.Incident, run.Proposal())
	}
}
