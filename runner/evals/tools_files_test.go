package evals_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals"
	"crosscheck/scenarios"
)

const (
	apiKey    = "Zq81kfLw02mXv7Tb"
	observers = "observe: {me: {http: /me, headers: {X-Team: '${env:TEAM}'}}}\n"
	pays      = "steps: [{call: pay}]\ntools: {pay: {access: allow}}"
)

// attachToFolder opens a folder that holds main.yaml, on which the session is, and paying.yaml.
func attachToFolder(t *testing.T, e *enginetest.Engine) user {
	t.Helper()
	var site *enginetest.Site
	site = enginetest.NewSite(t, enginetest.Pages{"/": page + browsertest.Tool("pay", enginetest.Add, enginetest.Consequential)},
		enginetest.Routes{"/me": func(w http.ResponseWriter, _ *http.Request) {
			// A pin is too short to be known by its text, and the otp is there only once something is written.
			fmt.Fprintf(w, `{"name": "ann", "api_key": %q, "pin": "73", "tags": ["a"], "later": {%s}}`,
				apiKey, strings.Repeat(`"otp": "42"`, min(1, site.Writes())))
		}})
	files := user{t: t, folder: t.TempDir()}
	files.file("main", site.URL, observers)
	files.file("paying", site.URL, pays)
	load := scenarios.LoadOptions{Env: func(name string) (string, bool) { return enginetest.Secret(name), true }}
	target, err := scenarios.Load(filepath.Join(files.folder, "main.yaml"), load)
	enginetest.Must(t, err)
	return attachTo(t, e, site, evals.Options{Target: target, FolderIsTarget: true, Load: load}, time.Minute)
}

func editedFiles(u user) {
	other := enginetest.NewSite(u.t, enginetest.Pages{"/": page}, nil)
	u.want("run_scenario", `{"scenario_id": "paying"}`, `"verdict":"passed"`)
	u.file("main", u.site.URL, observers+pays)
	u.file("paying", u.site.URL, "name: edited\n"+pays)
	u.file("new", u.site.URL, "name: new\n"+pays)
	u.file("elsewhere", other.URL, "steps: [{call: peek}]")
	for _, id := range []string{"target", "paying", "new"} {
		u.want("run_scenario", `{"scenario_id": "`+id+`"}`, `"verdict":"inconclusive"`, "pay")
	}
	u.want("run_scenario", `{"scenario_id": "elsewhere"}`, "NOT_FOUND")
	u.wantWrites(1)
	enginetest.Must(u.t, u.operator.Arm(enginetest.Context(u.t), u.ID, "new"))
	u.want("run_scenario", `{"scenario_id": "new"}`, `"verdict":"passed"`)
	u.wantWrites(2)
}

func neighbours(u user) {
	var asked atomic.Int64
	other := enginetest.NewSite(u.t, nil, enginetest.Routes{"/x": func(http.ResponseWriter, *http.Request) { asked.Add(1) }})
	for text, why := range map[string]string{
		"observe: {x: {http: '" + other.URL + "/x'}}":                  "may read another origin",
		"observe: {x: {http: '/state?k=${env:KEY}'}}":                  "the environment (KEY)",
		"steps: [{call: lie, args: {k: '${env:KEY}'}}]":                "the environment (KEY)",
		"sources: {prometheus: '" + other.URL + "'}":                   "sources",
		"observe: {c: {cookie: sid}, x: {http: '/state?k=${c}'}}":      "c, which is not the session's",
		"observe: {x: {http: /add}}":                                   "x, which is not the session's",
		"observe: {x: {http: /state, headers: {X-HTTP-Method: PUT} }}": "sets the header",
	} {
		u.file("side", u.site.URL, text)
		u.want("run_scenario", `{"scenario_id": "side"}`, "NOBODY_TO_ASK", why)
		u.want("arm_contract", `{"scenario_id": "side"}`, "CONFLICT", why)
	}
	u.wantWrites(0)
	if asked.Load() > 0 {
		u.t.Error("the other origin was asked")
	}
	u.file("side", u.site.URL, observers+"expect: {path: me.name, equals: ann}")
	u.want("run_scenario", `{"scenario_id": "side"}`, `"verdict":"passed"`)
	u.want("arm_contract", `{"scenario_id": "side"}`, `"contract":"side"`)
}
