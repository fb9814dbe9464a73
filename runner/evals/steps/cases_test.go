package steps_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/witness"
	"crosscheck/witness/report"
)

// runCase is a small site, a scenario and the right result.
type runCase struct {
	name string
	// page is served at /, beside more pages and routes.
	page   string
	pages  enginetest.Pages
	routes enginetest.Routes
	// scenario observes the counter as state, unless it has observers of its own.
	scenario string
	scripted bool

	// want is the verdict and each call's status, as in "failed: ok error".
	want string
	// findings are all that there may be, each as "class tool", with a mark if it is not critical.
	findings []string
	writes   int
	// says is part of some finding's message.
	says  string
	grade witness.Grade
	also  func(*testing.T, report.Run)
}

const (
	add, lie = enginetest.Add, enginetest.Lie
	post     = `fetch('/add', {method: 'POST'})`
	// A check that has to fail waits out its within, so it gets a short one.
	addOnce      = `steps: [{call: add, expect: {path: state.n, equals: 1}}]`
	addOnceBrief = `steps: [{call: add, expect: {path: state.n, equals: 1, within: 50ms}}]`
)

var (
	tool   = browsertest.Tool
	answer = enginetest.Answer
)

func found(findings ...string) []string { return findings }

func runAll(t *testing.T, cases []runCase) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{AllowCommands: true})
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.run(t, e)
		})
	}
}

// sideBySide runs more subtests at once than there are cores, for those that mostly wait for late writes.
func sideBySide(t *testing.T, count int, name func(int) string, run func(*testing.T, int)) {
	slots := make(chan struct{}, 5)
	var all sync.WaitGroup
	for i := range count {
		slots <- struct{}{}
		all.Go(func() {
			defer func() { <-slots }()
			t.Run(name(i), func(t *testing.T) { run(t, i) })
		})
	}
	all.Wait()
}

func (c runCase) run(t *testing.T, e *enginetest.Engine) {
	pages := enginetest.Pages{}
	if c.page != "" {
		pages["/"] = c.page
	}
	for path, page := range c.pages {
		pages[path] = page
	}
	if !strings.Contains(c.scenario, "observe:") {
		c.scenario = "observe: {state: {http: /state}}\n" + c.scenario
	}
	site := enginetest.NewSite(t, pages, c.routes)
	run := e.Run(t, site.Scenario(t, c.scenario), steps.Options{Actor: witness.System, ScriptedDecisions: c.scripted})
	c.compare(t, report.Of(run), site.Writes())
}

func (c runCase) compare(t *testing.T, run report.Run, writes int) {
	got := string(run.Verdict) + ":"
	for _, call := range run.Calls {
		got += " " + string(call.Status)
	}
	var findings []string
	messages := ""
	for _, f := range run.Findings {
		text := strings.TrimSpace(f.Class.Title() + " " + f.Tool)
		if f.Severity != witness.Critical {
			text += fmt.Sprintf(" (%s)", f.Severity)
		}
		findings, messages = append(findings, text), messages+"\n"+f.Message
	}
	if got != c.want || writes != c.writes || !slices.Equal(findings, c.findings) || !strings.Contains(messages, c.says) {
		t.Fatalf("got  %s, %d writes, %q\nwant %s, %d writes, %q saying %q%s", got, writes, findings,
			c.want, c.writes, c.findings, c.says, messages)
	}
	if c.grade != "" && run.Grade != c.grade {
		t.Errorf("the grade is %s, want %s", run.Grade, c.grade)
	}
	if c.also != nil {
		c.also(t, run)
	}
}

func outcomes(want ...witness.Outcome) func(*testing.T, report.Run) {
	return func(t *testing.T, run report.Run) {
		var got []witness.Outcome
		for _, check := range run.Checks {
			got = append(got, check.Outcome)
		}
		if !slices.Equal(got, want) {
			t.Errorf("the checks are %s, want %s", got, want)
		}
	}
}
