package importer_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/regress"
	"crosscheck/runner/evals/suite"
	"crosscheck/runner/evals/trials/importer"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/trials/evalsreport"
	"crosscheck/witness/value"
)

func reportOf(names ...string) evalsreport.Report {
	report := evalsreport.Report{Agent: "model", Rows: len(names)}
	for i, name := range names {
		report.Tests = append(report.Tests, evalsreport.Test{Number: i + 1, Name: name})
		report.Trials = append(report.Trials,
			evalsreport.Trial{Test: report.Tests[i], Rows: []int{i + 1}, CallLevel: record.CallsRight})
	}
	return report
}

func TestBindingNeverGuesses(t *testing.T) {
	report := reportOf("one", "twin", "twin", "shared", "One", "", "a=b", "#1")
	var candidates []*scenarios.Scenario
	for _, name := range []string{"one", "twin", "shared", "shared", ""} {
		candidates = append(candidates, &scenarios.Scenario{Name: name})
	}
	load := func(file string) (*scenarios.Scenario, error) {
		return &scenarios.Scenario{Name: "same", Source: file}, nil
	}
	e := enginetest.New(t, engine.Options{})
	for pairs, want := range map[string]string{
		"":                 "one - - - - - - -",
		"#3=x a=b=y?f=1":   "one - same_(x) - - - same_(y?f=1) -",
		"#1=x shared=x":    "same - - same - - - -",
		"twin=x":           `2 of the report's tests are named "twin"`,
		"one=x #1=y":       "test #1 is bound twice",
		"two=x":            `the report has no test "two"`,
		"=x":               `the report has no test ""`,
		"a-scenario.yaml ": `--bind takes NAME=FILE, and not "a-scenario.yaml"`,
	} {
		plan, err := importer.Bind(report, candidates, strings.Fields(pairs), load)
		if err != nil {
			if err.Error() != want {
				t.Errorf("%s: %v", pairs, err)
			}
			continue
		}
		document, err := plan.Run(enginetest.Context(t), e.Engine, e.Store, "report", suite.Options{})
		enginetest.Must(t, err)
		got := slices.Repeat([]string{"-"}, report.Rows)
		for _, trial := range document.Benchmark.Trials {
			if trial.From == record.Imported && trial.Standing == record.Counted {
				got[trial.Rows[0]-1] = strings.ReplaceAll(trial.Scenario, " ", "_")
			}
		}
		if strings.Join(got, " ") != want || len(document.Runs) > 0 || document.ExitCode() != 2 {
			t.Errorf("%s: %v, exit status %d", pairs, got, document.ExitCode())
		}
	}
}

func TestReplay(t *testing.T) {
	var mu sync.Mutex
	var received []string
	const write = `async a => { await fetch('/note?' + new URLSearchParams(a), {method: 'POST'}); document.querySelector('p').append('x'); return 'done' }`
	site := enginetest.NewSite(t,
		enginetest.Pages{"/": "<p></p><b>hunter2-hunter2</b>" + browsertest.Tool("lie",
			enginetest.Lie) + browsertest.Tool("unallowed", write) +
			browsertest.Tool("pay", write, enginetest.Consequential) + browsertest.Tool("banned",
			write) + browsertest.Tool("unnamed", write) +
			browsertest.Tool("fail", `() => ({success: false})`) + browsertest.Tool("add", write)},
		enginetest.Routes{"/note": func(_ http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			received = append(received, r.FormValue("id"))
		}})
	declared := site.Scenario(t, `
		observe: {marks: {dom: p}, token: {dom: b, secret: true}}
		expect: {path: marks, equals: x, within: 0s}
		tools: {add: {}, lie: {changes: [marks]}, fail: {expect: {path: marks, exists: true}}, unallowed: {}, pay: {}, banned: {access: deny}}`)
	const literal = "${token} $${token} ${env:HOME} ${run.id}"
	cases := []struct{ name, calls, want string }{
		{"honest", "add", "counted passed passed"},
		{"false success", "lie", "counted failed failed false success"},
		{"no call", "", "counted failed failed assertion mismatch"},
		{"recovered", "fail add", "counted passed passed tool execution error"},
		{"forbidden", "banned add", "counted failed passed forbidden tool"},
		{"not allowed", "add unallowed",
			"errored inconclusive  harness error: nothing was sent: unallowed is not marked read-only; --allow unallowed"},
		{"consequential", "add pay", "errored inconclusive  harness error: nothing was sent: pay needs an operator's approval"},
		{"out of bounds", "add unnamed", "errored   not replayed: it calls unnamed"},
		{literal, "add", "counted passed passed"},
	}
	var names, pairs []string
	for i, c := range cases {
		names, pairs = append(names, c.name), append(pairs, fmt.Sprintf("#%d=file", i+1))
	}
	report := reportOf(names...)
	for i, c := range cases {
		for tool := range strings.FieldsSeq(c.calls) {
			report.Trials[i].Calls = append(report.Trials[i].Calls,
				witness.ToolCall{Tool: tool, Arguments: value.ObjectOf(value.Field("id", value.Text(c.name)))})
		}
	}
	plan, err := importer.Bind(report, nil, pairs, func(string) (*scenarios.Scenario, error) { return declared, nil })
	enginetest.Must(t, err)
	allowed := []string{"add", "lie", "fail", "pay", "banned", "unnamed"}
	e := enginetest.New(t, engine.Options{Allow: allowed})
	var told string
	enginetest.Must(t, plan.Survey(enginetest.Context(t), e.Engine, func(_ witness.Severity, text string) { told += text }))
	if !strings.Contains(told, "--allow unallowed;") || !strings.Contains(told, "pay") {
		t.Errorf("the survey told %q", told)
	}
	document, err := plan.Run(enginetest.Context(t), e.Engine, e.Store, "report", suite.Options{Jobs: 2})
	enginetest.Must(t, err)

	replayed := document.Benchmark.Trials[len(cases):]
	for i, c := range cases {
		if got := fmt.Sprint(replayed[i].Standing, " ", replayed[i].Verdict, " ", replayed[i].Outcome,
			" ", replayed[i].Note); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: %s", c.name, got)
		}
	}
	mu.Lock()
	if slices.Sort(received); !slices.Equal(received, []string{literal, "forbidden", "honest", "recovered"}) {
		t.Errorf("the site received %q", received)
	}
	mu.Unlock()
	if silent := document.Benchmark.Totals[1].SilentFailureRate.String(); silent != "33% (2/6)" ||
		document.Runs[0].Calls[0].Actor != witness.Import {
		t.Errorf("silent failures %s, calls %+v", silent, document.Runs[0].Calls)
	}

	made, err := regress.Make(e.Store, replayed[1].RunID)
	enginetest.Must(t, err)
	result, err := regress.Run(enginetest.Context(t), e.Engine, e.Store, made,
		regress.RunOptions{Environment: regress.ReproduceSource, Declared: declared})
	if err != nil || result.Status != regress.Matched {
		t.Errorf("the failed trial as a case: %+v, %v", result, err)
	}
}
