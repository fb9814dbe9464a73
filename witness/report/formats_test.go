package report_test

import (
	"encoding/xml"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/report"
	"crosscheck/witness/report/htmlreport"
	"crosscheck/witness/report/junit"
	"crosscheck/witness/report/markdownreport"
	"crosscheck/witness/value"
)

const hostile = "</code><script>x</script> ]]> [a](b) @team\n# \x00\x1b\u202e\uffff\xff"

func sample() report.Document {
	lie := witness.Finding{Class: witness.FalseSuccess, Severity: witness.Critical, Tool: "save", CallID: "e1", Message: hostile, Hint: hostile}
	return report.Document{Runs: []report.Run{
		{ID: "r1", Name: "idle", Verdict: witness.Passed, Calls: []report.Call{{Tool: "look"}}},
		{ID: "r2", Name: hostile, Source: hostile, Site: hostile, Verdict: witness.Failed, ToolsAfterMS: 42, Layers: report.Layers{Outcome: report.Failed},
			Primary: &lie, Findings: []witness.Finding{{Class: witness.ToolExecutionError, Severity: witness.Warning, Tool: hostile}, lie},
			Calls:  []report.Call{{ID: "e1", Tool: hostile, Arguments: value.Text(hostile), Route: witness.RouteShim, Said: hostile, Saw: hostile}},
			Checks: []witness.CheckResult{{Path: "cart.total", Rule: hostile, Outcome: witness.NotRun}}},
		report.NotRun("idle", "", errors.New(hostile)),
	}}
}

func TestEveryFormatSaysTheSameAndKeepsPageTextAsText(t *testing.T) {
	page, pageErr := htmlreport.Of(sample())
	cases, casesErr := junit.Of(sample())
	if err := errors.Join(pageErr, casesErr); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"html": string(page), "junit": string(cases), "markdown": string(markdownreport.Of(sample()))} {
		for _, want := range []string{"calls ran, nothing checked", "not checked", "not run", "cart.total", "tools after 42 ms", "route: shim", `\x00\x1b\u202e\uffff\xff`} {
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
	data, err := junit.Of(sample())
	if err := errors.Join(err, xml.Unmarshal(data, &got)); err != nil {
		t.Fatal(err)
	}
	if c := got.Cases; got.Failures != 1 || got.Errors != 1 || len(c) != 3 || c[1].Failure == nil || c[2].Error == nil || c[0].Name == c[2].Name {
		t.Errorf("got %s", data)
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	text := string(markdownreport.Of(report.Document{Runs: slices.Repeat(sample().Runs, 300)}))
	if len(text) > 65536 || !strings.Contains(text, "no room for") || !strings.Contains(text, "300 failed") {
		t.Errorf("%d bytes, ending in %q", len(text), text[len(text)-200:])
	}
}
