package render

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
	"crosscheck/witness/trials"
)

const (
	junitCharacters   = 2000
	junitChannelLines = 10
)

type totals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type testSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	totals
	Suite testSuite `xml:"testsuite"`
}

type testSuite struct {
	totals
	Figures *properties `xml:"properties"`
	Cases   []testCase  `xml:"testcase"`
}

type properties struct {
	All []property `xml:"property"`
}

type property struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	Time    string   `xml:"time,attr"`
	File    string   `xml:"file,attr,omitempty"`
	Line    int      `xml:"line,attr,omitempty"`
	Failure *trouble `xml:"failure"`
	Error   *trouble `xml:"error"`
	Output  string   `xml:"system-out,omitempty"`
}

type trouble struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// junitXML has one test case for each run: a failed run is a failure, and an inconclusive one an error.
func junitXML(document report.Document) ([]byte, error) {
	var suite testSuite
	var milliseconds int64
	seen := map[[2]string]int{}
	for _, run := range document.Runs {
		c := caseOf(run)
		// CI servers fold cases of one name into one, and a pass could then hide a failure.
		key := [2]string{c.Class, c.Name}
		if seen[key]++; seen[key] > 1 {
			c.Name += fmt.Sprintf(" (%d)", seen[key])
		}
		suite.Cases = append(suite.Cases, c)
		milliseconds += run.DurationMS
	}
	inconclusive := len(document.With(witness.Inconclusive))
	if b := document.Benchmark; b != nil {
		unproven := withoutRuns(*b)
		suite.Figures, suite.Cases, inconclusive = figuresOf(*b), append(suite.Cases, unproven...), inconclusive+len(unproven)
	}
	suite.totals = totals{"crosscheck", len(suite.Cases), len(document.With(witness.Failed)),
		inconclusive, seconds(milliseconds)}
	body, err := xml.MarshalIndent(testSuites{totals: suite.totals, Suite: suite}, "", "  ")
	return []byte(xml.Header + string(body) + "\n"), err
}

// figuresOf names each figure by its table, column and row.
func figuresOf(b trials.Benchmark) *properties {
	all := []property{{"benchmark", xmlText(b.Progress())}}
	for _, table := range append(b.Summary(), b.Scenarios()...) {
		for column, heading := range table.Rows[0][1:] {
			for _, row := range table.Rows[1:] {
				all = append(all, property{xmlText(table.Title + " / " + heading + " / " + row[0]), xmlText(row[column+1])})
			}
		}
	}
	return &properties{all}
}

// withoutRuns gives an error for the trials that have no run to stand for them, which would otherwise read as a pass.
func withoutRuns(b trials.Benchmark) (cases []testCase) {
	add := func(name, kind, why string) {
		cases = append(cases, testCase{Name: xmlText(name), Class: "benchmark", Time: seconds(0),
			Error: &trouble{Message: xmlText(why), Type: xmlText(kind)}})
	}
	for _, remark := range trials.Remarks(slices.DeleteFunc(b.Apart(), func(t record.TrialEnded) bool {
		return t.RunID != ""
	})) {
		add(remark.Subject(), remark.Word(), remark.First.Note)
	}
	if len(b.Trials) < b.Planned {
		add("missing trials", string(witness.Inconclusive), b.Progress())
	}
	return cases
}

func caseOf(run report.Run) testCase {
	c := testCase{Name: xmlText(run.Name), Class: xmlText(cmp.Or(run.Source, "crosscheck")), Time: seconds(run.DurationMS)}
	t := &trouble{Message: string(run.Verdict), Type: string(run.Verdict), Text: account(run)}
	if f := run.Primary; f != nil {
		t.Message, t.Type = xmlText(report.Label(*f)+": "+f.Message), xmlText(string(f.Class))
		c.File, c.Line = xmlText(f.File), f.Line
	}
	switch run.Verdict {
	case witness.Passed:
		c.Output = t.Text
	case witness.Failed:
		c.Failure = t
	default:
		c.Error = t
	}
	return c
}

func account(run report.Run) string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, xmlText(fmt.Sprintf(format, args...))) }
	finding := func(f witness.Finding) {
		add("%s %s: %s", f.Severity, report.Label(f), f.Message)
		if where := report.Where(f); where != "" {
			add("  at %s", where)
		}
		if f.Hint != "" {
			add("  hint: %s", f.Hint)
		}
	}
	if run.Unchecked() {
		add("%s", run.Basis())
	}
	if run.Primary != nil {
		finding(*run.Primary)
	}
	add("%s", run.Layers)
	for _, call := range run.AllCalls() {
		add("%s %s: %s", call.Tool, call.Arguments, call.Status)
		if call.WasSent() {
			add("  said  %s", call.Said)
			add("  saw   %s", call.Saw)
			for _, group := range call.Seen().Brief(junitChannelLines) {
				for _, text := range group.Lines {
					add("    %s: %s", group.Channel, text)
				}
			}
		}
	}
	for _, f := range run.Secondary() {
		finding(f)
	}
	for _, result := range run.ChecksThat(witness.NotRun) {
		add("not run: %s %s", result.Path, result.Rule)
	}
	if !run.Unchecked() {
		add("%s", run.Basis())
	}
	add("%s", run.Facts())
	// Jenkins and GitLab attach the file that such a marker names.
	return strings.ReplaceAll(strings.Join(lines, "\n"), "[[ATTACHMENT|", `[[ATTACHMENT\x7c`)
}

// xmlText spells out hidden characters, which include all that XML forbids.
func xmlText(text string) string { return escape.Line(escape.Clip(text, junitCharacters)) }

func seconds(milliseconds int64) string { return fmt.Sprintf("%.3f", float64(milliseconds)/1000) }
