package evals_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals"
	"crosscheck/runner/evals/steps"
	"crosscheck/scenarios"
	"crosscheck/scenarios/practice"
	"crosscheck/witness"
	"crosscheck/witness/recording"
	"crosscheck/witness/value"
)

// desk is an operator at a live session.
type desk struct {
	evals.Controls
	*enginetest.Live
	t      *testing.T
	engine *enginetest.Engine
	folder string
}

func open(t *testing.T, e *enginetest.Engine, target string) desk {
	t.Helper()
	scenario, err := scenarios.Resolve(target, scenarios.LoadOptions{})
	enginetest.Must(t, err)
	return openScenario(t, e, scenario)
}

func openScenario(t *testing.T, e *enginetest.Engine, scenario *scenarios.Scenario) desk {
	t.Helper()
	folder := t.TempDir()
	service := evals.New(evals.Options{Engine: e.Engine, Ledger: e.Store, Home: e.Home, Target: scenario, Folder: folder})
	t.Cleanup(service.Close)
	return desk{evals.Controls{Service: service, Operator: witness.Operator}, e.Open(t, scenario), t, e, folder}
}

func (d desk) start(tool, arguments string) *engine.Call {
	d.t.Helper()
	call, err := d.Session().Start(engine.Intent{Actor: witness.Operator,
		ToolCall: witness.ToolCall{Tool: tool, Arguments: value.MustParse(arguments)}})
	enginetest.Must(d.t, err)
	return call
}

func (d desk) call(tool, arguments string) value.Value {
	d.t.Helper()
	result := d.Result(d.start(tool, arguments))
	if result.Status != witness.StatusOK {
		d.t.Fatalf("%s ended %s: %s", tool, result.Status, result.Message)
	}
	return result.Reply
}

func (d desk) propose() recording.Draft {
	d.t.Helper()
	draft, err := d.Propose(enginetest.Context(d.t), d.ID)
	enginetest.Must(d.t, err)
	return draft
}

// save saves a draft, and fails unless the file has the wanted texts and none of those that start with "!".
func (d desk) save(draft recording.Draft, texts ...string) string {
	d.t.Helper()
	path := filepath.Join(d.t.TempDir(), "recorded.yaml")
	enginetest.Must(d.t, d.Save(d.ID, draft, path))
	data, err := os.ReadFile(path)
	enginetest.Must(d.t, err)
	d.t.Log(string(data))
	for _, text := range texts {
		if text, unwanted := strings.CutPrefix(text, "!"); strings.Contains(string(data), text) == unwanted {
			d.t.Errorf("the file has %q: %t", text, unwanted)
		}
	}
	return path
}

func (d desk) rerun(path, site string, want witness.Verdict) {
	d.t.Helper()
	scenario, err := scenarios.Load(path, scenarios.LoadOptions{Site: site, Env: func(string) (string, bool) {
		return password, true
	}})
	enginetest.Must(d.t, err)
	if run := d.engine.Run(d.t, scenario, steps.Options{ScriptedDecisions: true}); run.Verdict != want ||
		run.Grade == witness.GradeNone {
		d.t.Errorf("the rerun is %s at grade %s, want %s: %+v", run.Verdict, run.Grade, want, run.Findings)
	}
}

func serveStore(t *testing.T) string {
	t.Helper()
	handler, err := practice.Handler("store")
	enginetest.Must(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func (d desk) buyMug() {
	d.call("update_cart", `{"product_id": "mug-ceramic-001", "quantity": 1, "request_id": "req-00000001"}`)
	d.call("apply_discount", `{"code": "SAVE20"}`)
}

func TestRecord(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	for name, test := range map[string]func(*testing.T, *enginetest.Engine){
		"a site with no scenario": recordBareStore, "an approved call": recordCheckout, "a false success": recordFalseSuccess,
		"a doubtful success": recordDoubt, "ids and secrets": recordNotes, "unticked items": recordUnticked,
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t, e) })
	}
}

func recordBareStore(t *testing.T, e *enginetest.Engine) {
	store := serveStore(t)
	d := open(t, e, store)
	if _, err := d.Propose(t.Context(), d.ID); err == nil {
		t.Error("a session with no calls was recorded")
	}
	d.buyMug()
	path := d.save(d.propose(), "cart: {http: /api/cart}", "{path: cart.total, equals: 20",
		"same_as: reply.total", "${run.id}", "!req-00000001", "!products")
	d.rerun(path, "", witness.Passed)
	d.rerun(path, store+"/?fault=discount", witness.Failed)
}

func recordCheckout(t *testing.T, e *enginetest.Engine) {
	d := open(t, enginetest.New(t, engine.Options{Attended: true}), serveStore(t))
	d.buyMug()
	checkout := d.start("proceed_to_checkout", `{}`)
	d.Approve(d.Request())
	d.Result(checkout)
	d.engine = e // a file's decisions count only where nobody can be asked
	d.rerun(d.save(d.propose(), "decision: approve", "--scripted-decisions", "orders.count"), "", witness.Passed)
}

func recordFalseSuccess(t *testing.T, e *enginetest.Engine) {
	d := open(t, e, "practice:store?fault=discount")
	d.buyMug()
	path := d.save(d.propose(),
		"call: apply_discount\n    args: {code: SAVE20}\n    expect:\n      - {path: cart.total, equals: 20.00}")
	d.rerun(path, "practice:store", witness.Passed)
}

func recordDoubt(t *testing.T, e *enginetest.Engine) {
	store := serveStore(t)
	d := open(t, e, store+"/?fault=discount")
	d.buyMug()
	draft := d.propose()
	if !slices.ContainsFunc(draft.Items, func(item recording.Item) bool {
		return !item.On && strings.Contains(item.Label, "the tool said 20")
	}) {
		t.Errorf("no item says that the reply and the cart differ: %+v", draft.Items)
	}
	d.rerun(d.save(draft, "!cart.total", "!cart.discount"), store, witness.Passed)
}

func recordUnticked(t *testing.T, e *enginetest.Engine) {
	d := open(t, e, "practice:store")
	d.buyMug()
	draft := d.propose()
	for i, item := range draft.Items {
		if item.Kind == recording.Observer && item.Observer == "badge" || item.Kind == recording.Step && item.Step == 2 {
			draft.Items[i].On = false
		}
	}
	path := d.save(draft, "!badge", "!SAVE20", "cart.total")
	d.rerun(path, "", witness.Passed)
	if err := d.Save(d.ID, draft, path); err == nil || !strings.Contains(err.Error(), "exists already") {
		t.Errorf("saving over a file: %v", err)
	}
}

const password = "correct-horse-battery"

type note struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Done    bool      `json:"done"`
	Created time.Time `json:"created_at"`
}

// notesApp shares its notes between all visitors, and remembers request ids.
func notesApp(t *testing.T) *enginetest.Site {
	var mu sync.Mutex
	notes, seen := []note{{ID: rand.Text(), Title: "older"}}, map[string]bool{}
	api := func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var in map[string]string
		_ = json.NewDecoder(r.Body).Decode(&in) // a GET has no body
		at := slices.IndexFunc(notes, func(n note) bool { return n.ID == in["note_id"] })
		switch {
		case r.Method == http.MethodGet:
			list, _ := json.Marshal(notes)
			fmt.Fprintf(w, `{"notes": %s, "count": %d, "served": %d}`, list, len(notes), time.Now().UnixNano()%1e9)
		case at >= 0:
			notes[at].Done = true
			fmt.Fprint(w, `{"success": true}`)
		case in["title"] == "" || seen[in["request_id"]] || in["password"] != password:
			fmt.Fprint(w, `{"success": false}`)
		default:
			seen[in["request_id"]] = true
			notes = append(notes, note{ID: rand.Text(), Title: in["title"], Created: time.Now()})
			fmt.Fprintf(w, `{"id": %q, "count": %d}`, notes[len(notes)-1].ID, len(notes))
		}
	}
	const post = `await (await fetch('/api/notes', {method: 'POST', body: JSON.stringify(args)})).json()`
	page := `<script>localStorage.jwt = 'k3Jd9x7Qw2LpZZ81'; localStorage._ga = 'GA1.2'; fetch('/api/notes'); fetch('/analytics/config'); fetch('/add')</script>` +
		browsertest.Tool("create_note", `async (args) => { const made = `+post+
			`; localStorage.draft = JSON.stringify({last: made.id, title: args.title, at: Date.now()}); return made }`) +
		browsertest.Tool("finish_note", `async (args) => `+post)
	return enginetest.NewSite(t, enginetest.Pages{"/": page},
		enginetest.Routes{"/api/notes": api, "/analytics/config": enginetest.Answer(200, `{"on": true}`)})
}

func recordNotes(t *testing.T, e *enginetest.Engine) {
	app := notesApp(t)
	d := open(t, e, app.URL)
	id := d.call("create_note",
		`{"title": "pay: \"${rent}\" #1", "request_id": "first-try", "password": "`+password+`"}`).Get("id").Str()
	d.call("finish_note", `{"note_id": "`+id+`"}`)
	path := d.save(d.propose(), "save: {id: reply.id}", `note_id: "${id}"`, `{id: "${id}", done: true}`,
		`#1-${run.id}"`, `{path: draft.last, equals: "${id}"}`, "${env:RECORDED_PASSWORD}",
		"ignore: [notes.served]", "!"+id, "!"+password, "!created_at", "!draft.at", "!jwt", "!_ga", "!analytics", "!older")
	if app.Writes() != 1 {
		t.Errorf("the GET that writes was sent %d times", app.Writes())
	}
	d.rerun(path, "", witness.Passed)
	d.rerun(path, "", witness.Passed)
}

// The id ends in $, so putting its variable in its place takes the escape from the text after it.
func TestARecordingReadsNoVariableThatThePageNamed(t *testing.T) {
	t.Parallel()
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("note", `() => ({id: 'abcde$'})`)}, nil)
	d := open(t, enginetest.New(t, engine.Options{Attended: true}), site.URL)
	d.call("note", `{}`)
	d.call("note", `{"text": "abcde${env:HOME}"}`)
	if err := d.Save(d.ID, d.propose(), filepath.Join(d.folder, "recorded.yaml")); err == nil ||
		!strings.Contains(err.Error(), "environment (HOME)") {
		t.Errorf("saving gave %v", err)
	}
}

func TestARecordingIsNamedAfterItsFile(t *testing.T) {
	d := open(t, enginetest.New(t, engine.Options{}), "practice:store")
	d.call("update_cart", `{"product_id": "mug-ceramic-001", "quantity": 1}`)
	d.save(d.propose(), "name: recorded\n")
}
