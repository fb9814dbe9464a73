package regress_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"crosscheck/data/bundle"
	"crosscheck/data/ledger"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/regress"
	"crosscheck/witness/value"
)

var must = enginetest.Must

// A live agent makes a ticket and closes it with a password. Closing says ok, and does nothing until it is fixed.
func TestALiveAgentsFailureBecomesAGateInAnotherHome(t *testing.T) {
	const password = "correct-horse-battery"
	var tickets atomic.Int64
	var fixed atomic.Bool
	var site *enginetest.Site
	site = enginetest.NewSite(t,
		enginetest.Pages{"/": browsertest.Tool("open", `async () => (await fetch('/open', {method: 'POST'})).json()`) +
			browsertest.Tool("close",
				`async a => { await fetch('/close?' + new URLSearchParams(a), {method: 'POST'}); return {success: true} }`)},
		enginetest.Routes{
			"/open": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"ticket":{"id":%d}}`, tickets.Add(1)) },
			"/close": func(_ http.ResponseWriter, r *http.Request) {
				if fixed.Load() && r.FormValue("id") == fmt.Sprint(tickets.Load()) && r.FormValue("password") == password {
					site.Counter.Add(1)
				}
			}})
	e := enginetest.New(t, engine.Options{Allow: []string{"open", "close"}})
	live := e.Open(t,
		site.Scenario(t, "observe: {state: {http: '"+site.URL+
			"/state'}}\ntools: {close: {expect: {path: state.n, changed_by: 1, within: 50ms}}}"))
	live.Result(live.Start("open", `{}`))
	live.Result(live.Start("close", `{"id":1,"password":"`+password+`"}`))

	made, err := regress.Make(e.Store, live.Run().Run)
	must(t, err)
	path := filepath.Join(t.TempDir(), "ticket.json")
	must(t, made.Write(path))
	file, err := os.ReadFile(path)
	must(t, err)
	if bytes.Contains(file, []byte(password)) || bytes.Contains(file, []byte(e.Home)) ||
		!slices.Equal(made.Env(), []string{"CASE_PASSWORD"}) {
		t.Fatalf("the case needs %v and holds %s", made.Env(), file)
	}
	if again, err := regress.Make(e.Store, "last"); err != nil || again.Hash() != made.Hash() {
		t.Errorf("the same run gave another hash, or %v", err)
	}
	sealed, err := bundle.Parse(file)
	must(t, err)
	fitsSchema(t, "", file)
	fitsSchema(t, "#/$defs/case", []byte(sealed.Attachments[0].Text))

	c, err := regress.Read(path)
	must(t, err)
	t.Setenv("CASE_PASSWORD", password)
	ci := enginetest.New(t, engine.Options{Allow: c.Allowance(regress.RunOptions{})})
	expect := func(what string, options regress.RunOptions, want regress.Status) {
		t.Helper()
		options.Env = c.Env()
		if result, err := regress.Run(enginetest.Context(t), ci.Engine, ci.Store, c, options); err != nil ||
			result.Status != want {
			t.Fatalf("%s: %s (%v, %+v), want %s", what, result.Status, err, result.Run.Findings, want)
		}
	}
	expect("the source", regress.RunOptions{Environment: regress.ReproduceSource}, regress.Matched)
	if remade, err := regress.Make(ci.Store, "last"); err != nil || remade.ChosenBy != regress.ByImport {
		t.Errorf("a case of a case's run is not marked as imported: %v", err)
	}
	fixed.Store(true)
	expect("the fixed build", regress.RunOptions{}, regress.Matched)
	expect("another start", regress.RunOptions{}, regress.NotRun)
	if site.Counter.Load() != 1 {
		t.Error("calls were made from another starting state")
	}
	expect("a source that is fixed", regress.RunOptions{Environment: regress.ReproduceSource, AnyStart: true}, regress.Differed)
}

func fitsSchema(t *testing.T, fragment string, document []byte) {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../../../docs/schemas/case.schema.json" + fragment)
	must(t, err)
	must(t, schema.Validate(value.MustParse(string(document)).Native()))
}

// sealedBy writes a case as the owner of a home could, and reads it back.
func sealedBy(t *testing.T, db *ledger.Ledger, author regress.Author, build, scenario string) (*regress.Case, error) {
	t.Helper()
	key, err := db.Key()
	must(t, err)
	text := fmt.Sprintf(
		`{"version":1,"name":"n","build":%q,"chosen_by":%q,"original":{"verdict":"failed","critical_classes":["schema_drift"]},"scenario":%s}`, build, author, scenario)
	sealed, err := bundle.Sign(bundle.Bundle{Header: bundle.Header{Use: bundle.Case},
		Attachments: []bundle.Attachment{{Name: "case.json", Text: text}}}, key)
	must(t, err)
	path := filepath.Join(t.TempDir(), "case.json")
	must(t, sealed.Write(path))
	return regress.Read(path)
}

func TestACaseFromElsewhereIsConfined(t *testing.T) {
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("pay", enginetest.Add, enginetest.Consequential)}, nil)
	other := enginetest.NewSite(t, nil, nil)
	e := enginetest.New(t, engine.Options{AllowCommands: true, Allow: []string{"pay"}})
	elsewhere, err := ledger.Open(t.TempDir())
	must(t, err)
	defer elsewhere.Close()
	run := func(db *ledger.Ledger, author regress.Author, build, scenario string,
		options regress.RunOptions) (regress.Result, error) {
		c, err := sealedBy(t, db, author, build, scenario)
		if err != nil {
			return regress.Result{}, err
		}
		return regress.Run(enginetest.Context(t), e.Engine, e.Store, c, options)
	}
	otherHost := strings.TrimPrefix(other.URL, "http://")
	for scenario, want := range map[string]string{
		`{"observe":{"x":{"command":["true"]}}}`:                                       "is a command observer",
		`{"observe":{"x":{"js":"1"}}}`:                                                 "is a js observer",
		`{"observe":{"x":{"tool":"pay"}}}`:                                             "is a tool observer",
		`{"observe":{"x":{"http":"/add","body":{"a":1}}}}`:                             "posts",
		`{"observe":{"x":{"http":"` + other.URL + `/add"}}}`:                           "another origin",
		`{"observe":{"x":{"http":"//` + otherHost + `/add"}}}`:                         "another origin",
		`{"observe":{"y":{"dom":"p"},"x":{"http":"/${y}/` + otherHost + `/add"}}}`:     "another origin",
		`{"observe":{"x":{"http":"/add","headers":{"X-HTTP-Method-Override":"PUT"}}}}`: "sets the header",
		`{"setup":[{"click":"button"}]}`:                                               `cannot have "setup"`,
		`{"include":"other.yaml"}`:                                                     "cannot include",
		`{"steps":[{"goto":"/add"}]}`:                                                  `cannot have "goto"`,
		`{"steps":[{"call":"pay","decision":"approve"}]}`:                              `cannot have "decision"`,
		`{"steps":[{"call":"pay","args":{"a":"${env:PATH}"}}]}`:                        "read the environment (PATH)",
		`{"site":"` + filepath.ToSlash(t.TempDir()) + `"}`:                             "cannot choose a folder",
	} {
		for db, author := range map[*ledger.Ledger]regress.Author{elsewhere: regress.ByOperator, e.Store: regress.ByImport} {
			if _, err := run(db, author, site.URL, scenario, regress.RunOptions{ScriptedDecisions: true}); err == nil ||
				!strings.Contains(err.Error(), want) {
				t.Errorf("%s by the %s: got %v, want %q", scenario, author, err, want)
			}
		}
	}

	const pays = `{"steps":[{"call":"pay"}],"tools":{"pay":{"access":"allow"}}}`
	if result, err := run(elsewhere, regress.ByOperator, site.URL, pays, regress.RunOptions{}); err != nil ||
		result.Status != regress.NotRun || site.Writes()+other.Writes() > 0 {
		t.Fatalf("a case allowed itself a consequential call: %+v, %v", result, err)
	}
	declared := regress.RunOptions{Declared: site.Scenario(t, "tools: {pay: {access: allow}}")}
	if result, err := run(elsewhere, regress.ByOperator, other.URL, pays, declared); err != nil ||
		result.Status != regress.Matched {
		t.Errorf("on the operator's scenario: %+v, %v", result, err)
	}
	if result, err := run(e.Store, regress.ByOperator, site.URL, pays, regress.RunOptions{}); err != nil ||
		result.Status != regress.Matched || site.Writes() != 2 {
		t.Errorf("in its own home: %+v, %v", result, err)
	}

	remote, err := sealedBy(t, elsewhere, regress.ByOperator, "https://shop.example", pays)
	must(t, err)
	if len(remote.Allowance(regress.RunOptions{})) > 0 || len(remote.Allowance(regress.RunOptions{Site: site.URL})) != 1 {
		t.Error("a remote site's tools are allowed only where the operator names the site")
	}
}
