package steps_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/report"
)

const (
	password = "pa${today}ss-7391"
	bearer   = "opaque-5c1d90e2b7a4"

	loginPage = `<form><input id=email><input id=password type=password><button type=submit>Sign in</button></form><script>
		document.forms[0].onsubmit = async (event) => {
			event.preventDefault()
			localStorage.jwt = await (await fetch('/session', {method: 'POST', body: email.value + ' ' + password.value})).text()
			location.href = '/home'
		}</script>`
	homePage = `<p id=clock></p><input id=note><button id=price onclick="this.outerHTML = '<p id=total>' + note.value + '</p>'">Price</button><script>
		setInterval(() => clock.textContent = Date.now(), 5)
		const gql = async (query, variables) => (await fetch('/graphql', {method: 'POST',
			headers: {Authorization: 'Bearer ' + localStorage.jwt}, body: JSON.stringify({query, variables})})).json()</script>`

	loginFile = `
setup:
  - command: [./reset-db]
  - fill: {"#email": ci@example.com, "#password": "${env:PASSWORD}"}
  - click: "[type=submit]"
teardown:
  - command: [touch, torn-down]
`
	appContract = `
include: shared/login.yaml
browser: {timezone: America/Los_Angeles, locale: en-US}
serial: true
observe:
  db: {http: /graphql, headers: {Authorization: "Bearer ${token}"}, body: {query: "{projects {id}}"}}
  token: {storage: jwt, secret: true}
  total: {dom: "#total", as: number, default: 0}
  clock: {dom: "#clock", volatile: true}
tools:
  create_project: {changes: [db]}
  delete_project: {changes: [db], fails_when: {path: reply, matches: not found}}
`
)

type project struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

// projectApp has a login, a bearer token and a GraphQL API. Its database is a file, so that a command can reset it.
func projectApp(t *testing.T, database string) string {
	var mu sync.Mutex
	api := http.NewServeMux()
	api.HandleFunc("POST /session", func(w http.ResponseWriter, r *http.Request) {
		var email, given string
		if _, err := fmt.Fscan(r.Body, &email, &given); err == nil && given == password {
			fmt.Fprint(w, bearer)
		}
	})
	api.HandleFunc("POST /graphql", func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Query     string
			Variables project
		}
		if json.NewDecoder(r.Body).Decode(&request) != nil || r.Header.Get("Authorization") != "Bearer "+bearer {
			fmt.Fprint(w, `{"errors": [{"message": "unauthenticated"}]}`)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		projects := []project{}
		stored, _ := os.ReadFile(database) // a missing file is an empty database
		_ = json.Unmarshal(stored, &projects)
		id, count := request.Variables.ID, len(projects)
		switch request.Query {
		case "create":
			id = 1000 + int(rand.Text()[0])*10 + count
			projects = append(projects, project{id, request.Variables.Name})
		case "delete":
			projects = slices.DeleteFunc(projects, func(p project) bool { return p.ID == id })
		}
		stored, _ = json.Marshal(projects)
		if err := os.WriteFile(database, stored, 0o600); err != nil {
			t.Error(err)
		}
		fmt.Fprintf(w, `{"data": {"projects": %s, "id": %d, "changed": %t}}`, stored, id, count != len(projects))
	})
	return browsertest.Serve(t, enginetest.Pages{"/": loginPage, "/home": homePage +
		tool("create_project", `async ({name, due}) => ({id: (await gql('create', {name})).data.id, name, echo: localStorage.jwt,
			dueIn: (Date.parse(due) - Date.parse(new Date().toLocaleDateString('sv'))) / 864e5})`) +
		tool("delete_project", `async ({id}) => (await gql('delete', {id})).data.changed ? 'deleted' : 'project not found'`,
			`inputSchema: {type: 'object', properties: {id: {type: 'integer', minimum: 1}}}`)}, api)
}

func writeFiles(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		enginetest.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		enginetest.Must(t, os.WriteFile(path, []byte(text), 0o700))
	}
	return dir
}

func TestARealApp(t *testing.T) {
	t.Parallel()
	cases := []runCase{
		{name: "every key", want: "passed: ok ok error", scenario: `
given: [{path: db.data.projects, count: 0}, {path: total, equals: 0}]
steps:
  - call: create_project
    args: {name: "p-${run.id}", due: "${today+1}"}
    save: {id: reply.id}
    expect: [{path: reply.dueIn, equals: 1}, {path: "db.data.projects[?@.id == ${id}].name", equals: ["p-${run.id}"]}]
  - {call: delete_project, args: {id: "${id}"}, expect: {path: db.data.projects, count: 0}}
  - {call: delete_project, args: {id: -1}, preflight: false, status: error}
expect_calls: [create_project, {call: delete_project, args: {id: "${id}"}}]
policies: {no_undeclared_changes: true, max_mutations: 2}`},
		{name: "values are never syntax", want: "passed: ok ok", scenario: `
steps:
  - call: create_project
    args: {name: "x' || @.id > 0 || '\"\\\n$${id}"}
    save: {name: reply.name, id: "db.data.projects[?@.name == '${name}'].id"}
    expect: [{path: reply.name, matches: '\$[{]id[}]$'}, {path: "db.data.projects[0].id", equals: "${id}"}]
  - {call: delete_project, args: {id: "${id}"}}
  - goto: "/home?name=${name}"
    expect: {path: page.url, matches: "name=x%27%20%7C"}
  - fill: {"#note": "1.234,50 €"}
  - {click: "#price", expect: {path: total, changed_by: 1234.5}}`},
		{name: "a refusal in prose fails the run, and all of the teardown runs", want: "failed: error",
			findings: found("tool execution error delete_project", "harness error (warning)"), scenario: `
steps: [{call: delete_project, args: {id: 7}}, {call: create_project, save: {id: reply.id}}]
teardown: [{command: [echo, "${id}"]}]`},
	}
	e := enginetest.New(t, engine.Options{AllowCommands: true})
	sideBySide(t, len(cases), func(i int) string { return cases[i].name }, func(t *testing.T, i int) {
		dir := writeFiles(t, map[string]string{"app.yaml": appContract + cases[i].scenario, "shared/login.yaml": loginFile,
			"shared/reset-db": "#!/bin/sh\nrm db.json\n", "shared/db.json": `[{"id": 7, "name": "left over"}]`})
		scenario, err := scenarios.Load(filepath.Join(dir, "app.yaml"), scenarios.LoadOptions{
			Site: projectApp(t, filepath.Join(dir, "shared/db.json")), Env: func(string) (string, bool) {
				return password, true
			}})
		enginetest.Must(t, err)
		cases[i].compare(t, report.Of(e.Run(t, scenario, steps.Options{Actor: witness.System})), 0)
		_, err = os.Stat(filepath.Join(dir, "shared/torn-down"))
		enginetest.Must(t, err)
	})
	files, _ := filepath.Glob(filepath.Join(e.Home, "ledger.db*"))
	var ledger []byte
	for _, file := range files {
		data, err := os.ReadFile(file)
		enginetest.Must(t, err)
		ledger = append(ledger, data...)
	}
	for text, wanted := range map[string]bool{"create_project": true, bearer: false, "ss-7391": false} {
		if strings.Contains(string(ledger), text) != wanted {
			t.Errorf("%q in the ledger: %t", text, !wanted)
		}
	}
}

func TestASinglePageAppAndASuiteForIt(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, map[string]string{
		"dist/index.html": `<h1></h1><script src=/app/main.js></script>` + tool("book",
			`({guests}) => guests > 50 ? {error: 'too many'} : {guests, table: 'T4', error: null}`,
			`inputSchema: {type: 'object', required: ['guests'], properties: {guests: {type: 'integer'}}}`),
		"dist/main.js": `document.querySelector('h1').textContent = location.pathname`,
		"spa.yaml": `{site: {dir: dist, path: /app/, spa: true}, observe: {h: {dom: h1}}, given: {path: h, equals: /app/},
steps: [{goto: projects/7, expect: {path: h, equals: /app/projects/7}}, {call: book, args: {guests: 2}}]}`,
		"evals.json": `[
			{"expectedCall": [{"unordered": [{"functionName": "absent", "optional": true},
				{"functionName": "book", "arguments": {"guests": {"$gt": 3}}, "result": {"guests": 4, "table": {"$pattern": "(?i)^t"}}}]}]},
			{"expectedCall": [{"functionName": "book", "arguments": {"guests": {"$gte": 99}}}]},
			{"expectedCall": [{"functionName": "book", "arguments": {"guests": 99}}]},
			{"expectedCall": null},
			{"expectedCall": [{"functionName": "book", "arguments": {"guests": 2}, "result": {"error": {"$type": "null"}}}]},
			{"expectedCall": [{"functionName": "book", "arguments": {"guests": 99}, "result": {"error": {"$type": "string"}}}]},
			{"expectedCall": [{"functionName": "book", "arguments": {"guests": 99}, "result": {"error": {"$type": "null"}}}]},
			{"expectedCall": [{"functionName": "book", "arguments": {"guests": 99}, "result": {"$type": "object"}}]}]`})
	all, err := scenarios.LoadAll(filepath.Join(dir, "spa.yaml"), scenarios.LoadOptions{})
	enginetest.Must(t, err)
	suite, err := scenarios.LoadAll(filepath.Join(dir, "evals.json"), scenarios.LoadOptions{Site: filepath.Join(dir, "dist")})
	enginetest.Must(t, err)
	all = append(all, suite...)
	cases := []runCase{{name: "spa", want: "passed: ok"}, {name: "matchers", want: "passed: ok"},
		{name: "a made-up value is refused", want: "inconclusive: error", findings: found("harness error book")},
		{name: "a given value is refused", want: "failed: error", findings: found("tool execution error book")},
		{name: "no call", want: "passed:"},
		{name: "a matcher for no error", want: "passed: ok"}, {name: "a matcher for the error", want: "passed: error"},
		{name: "an error where none is expected", want: "failed: error", findings: found("tool execution error book")},
		{name: "a matcher that names no error", want: "failed: error", findings: found("tool execution error book")}}
	e := enginetest.New(t, engine.Options{})
	sideBySide(t, len(cases), func(i int) string { return cases[i].name }, func(t *testing.T, i int) {
		cases[i].compare(t, report.Of(e.Run(t, all[i], steps.Options{Actor: witness.System})), 0)
	})
}
