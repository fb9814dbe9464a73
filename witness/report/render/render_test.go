package render_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
	"crosscheck/witness/report/render"
	"crosscheck/witness/trials"
	"crosscheck/witness/value"
)

const hostile = "</code><script>x</script> ]]> [a](b) @team\n# \x00\x1b\u202e\uffff\xff"

func sample() report.Document {
	lie := witness.Finding{Class: witness.FalseSuccess, Severity: witness.Critical, Tool: "save",
		CallID: "e1", Message: hostile, Hint: hostile}
	return report.Document{Runs: []report.Run{
		{ID: "r1", Name: "idle", Verdict: witness.Passed, Calls: []report.Call{{Tool: "look"}}},
		{ID: "r2", Name: hostile, Source: hostile, Site: hostile, Verdict: witness.Failed, ToolsAfterMS: 42,
			Layers:   report.Layers{Outcome: report.Failed},
			Primary:  &lie,
			Findings: []witness.Finding{{Class: witness.ToolExecutionError, Severity: witness.Warning, Tool: hostile}, lie},
			Calls: []report.Call{{ID: "e1", Tool: hostile, Arguments: value.Text(hostile),
				Route: witness.RouteShim, Said: hostile, Saw: hostile,
				Effects: witness.Effects{Looks: []string{hostile}, OutOfSight: []string{"a canvas"},
					Page: []witness.PageChange{{Kind: witness.Removed, Role: "row", Before: hostile, Frame: hostile}}}}},
			Checks: []witness.CheckResult{{Path: "cart.total", Rule: hostile, Outcome: witness.NotRun}}},
		report.NotRun("idle", "", errors.New(hostile)),
	}}
}

func TestEveryFormatSaysTheSameAndKeepsPageTextAsText(t *testing.T) {
	page, pageErr := render.HTML.Render(sample())
	cases, casesErr := render.JUnit.Render(sample())
	if err := errors.Join(pageErr, casesErr); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"html": string(page), "junit": string(cases),
		"markdown": string(markdown(t, sample()))} {
		for _, want := range []string{"calls ran, nothing checked", "not checked", "not run",
			"cart.total", "tools after 42 ms", "route: shim",
			"out of sight", "a canvas", " removed in ", `\x00\x1b\u202e\uffff\xff`} {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
		if lead := strings.Index(text, "false success in save"); lead < 0 || lead > strings.Index(text, "tool execution error") {
			t.Errorf("%s does not lead with the primary finding", name)
		}
		live := []string{"<script", "\x00", "\x1b", "\u202e", "\n# "}
		if name == "markdown" {
			text, live = regexp.MustCompile("`[^`\n]+`").ReplaceAllString(text, ""), append(live, "[a]", "@team")
		}
		if slices.ContainsFunc(live, func(part string) bool { return strings.Contains(text, part) }) {
			t.Errorf("%s lets page text through:\n%s", name, text)
		}
	}
}

func TestReportsShowABenchmarkAndKeepItsTextAsText(t *testing.T) {
	agent := "a|b " + hostile
	benchmark := trials.Benchmark{ID: "e7", Name: hostile, Planned: 3}.With(
		record.TrialEnded{From: record.Live, Scenario: hostile, Agent: agent, Number: 1,
			Standing: record.Counted, CallLevel: record.CallsRight,
			Outcome: witness.Failed, Verdict: witness.Failed, RunID: "r2", Note: hostile},
		record.TrialEnded{From: record.Imported, Scenario: "other", Agent: agent, Number: 1,
			Standing: record.Unbound, Note: hostile})
	document := report.Document{Benchmark: &benchmark}
	page, err := render.HTML.Render(document)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"html": string(page), "markdown": string(markdown(t, document))} {
		for _, want := range []string{"2 of 3 trials", "0% (0/1)", "0%–79%", "n/a", "1 (silent)",
			"1 unbound", "crosscheck case make r2"} {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
		live := []string{"<script", "\x00", "\x1b", "\u202e", "\n# "}
		if name == "markdown" {
			if regexp.MustCompile(`(?m)^\|.*a\|b`).MatchString(text) {
				t.Errorf("an agent's name adds a column:\n%s", text)
			}
			text = regexp.MustCompile("`[^`\n]+`").ReplaceAllString(text, "")
		}
		if slices.ContainsFunc(live, func(part string) bool { return strings.Contains(text, part) }) {
			t.Errorf("%s lets a report's text through:\n%s", name, text)
		}
	}
	unbound := trials.Benchmark{}.With(benchmark.Apart()...)
	if failed, unproven := document.ExitCode(), (report.Document{Benchmark: &unbound}).ExitCode(); failed != 1 || unproven != 2 {
		t.Errorf("trials without runs exit %d and %d", failed, unproven)
	}
}

func TestOnlyAnObservedRunIsACountedTrial(t *testing.T) {
	for name, c := range map[string]struct {
		run  report.Run
		want string
	}{
		"passed": {report.Run{Verdict: witness.Passed,
			Layers: report.Layers{Trajectory: report.Passed, Outcome: report.Passed}}, "counted passed right passed"},
		"by wrong calls": {report.Run{Verdict: witness.Failed,
			Layers: report.Layers{Trajectory: report.Failed, Outcome: report.Passed}}, "counted failed wrong passed"},
		"false success": {sample().Runs[1], "counted failed  failed"},
		"unchecked":     {sample().Runs[0], "errored inconclusive  "},
		"not run":       {sample().Runs[2], "errored inconclusive  "},
		"unfinished": {report.Run{Verdict: report.Running, Layers: report.Layers{Outcome: report.Inconclusive}},
			"errored inconclusive  "},
	} {
		got := c.run.Trial()
		if fmt.Sprint(got.Standing, " ", got.Verdict, " ", got.CallLevel, " ", got.Outcome) != c.want ||
			got.Standing == record.Errored && got.Note == "" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestJUnitTellsFailuresFromErrors(t *testing.T) {
	var got struct {
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Cases    []struct {
			Name    string    `xml:"name,attr"`
			Failure *struct{} `xml:"failure"`
			Error   *struct{} `xml:"error"`
		} `xml:"testsuite>testcase"`
	}
	data, err := render.JUnit.Render(sample())
	if err := errors.Join(err, xml.Unmarshal(data, &got)); err != nil {
		t.Fatal(err)
	}
	if c := got.Cases; got.Failures != 1 || got.Errors != 1 || len(c) != 3 || c[1].Failure == nil ||
		c[2].Error == nil || c[0].Name == c[2].Name {
		t.Errorf("got %s", data)
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	text := string(markdown(t, report.Document{Runs: slices.Repeat(sample().Runs, 300)}))
	if len(text) > 65536 || !strings.Contains(text, "no room for") || !strings.Contains(text, "300 failed") {
		t.Errorf("%d bytes, ending in %q", len(text), text[len(text)-200:])
	}
}

func markdown(t *testing.T, document report.Document) []byte {
	t.Helper()
	text, err := render.Markdown.Render(document)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestAnUnknownFormatListsTheKnownOnes(t *testing.T) {
	if format, err := render.Named("junit"); err != nil || format.Ending != ".xml" {
		t.Errorf("junit ends in %q: %v", format.Ending, err)
	}
	const want = `there is no format "pdf"; choose markdown, junit, html or json`
	if _, err := render.Named("pdf"); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestJUnitHoldsFiguresAndTrialsWithoutRuns(t *testing.T) {
	benchmark := trials.Benchmark{Planned: 3}.
		With(record.TrialEnded{Scenario: "mug", Agent: "x", From: record.Live, Number: 1, Standing: record.Counted,
			Verdict: witness.Passed, RunID: "a"}).
		With(record.TrialEnded{Scenario: "cup", Agent: "x", From: record.Imported, Number: 1, Standing: record.Unbound,
			Note: hostile})
	document := report.Document{Runs: []report.Run{{ID: "a", Verdict: witness.Passed}}, Benchmark: &benchmark}
	data, err := render.JUnit.Render(document)
	for _, want := range []string{`name="mug / x (live) / pass rate" value="100% (1/1)"`,
		`name="mug / x (live) / 95% interval" value="21%–100%"`,
		`tests="3" failures="0" errors="2"`, `type="unbound"`, `message="2 of 3 trials"`, `\x00\x1b\u202e`} {
		if err != nil || !strings.Contains(string(data), want) {
			t.Errorf("%v: no %s in %s", err, want, data)
		}
	}
}
