package evalsreport_test

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"crosscheck/witness/trials/evalsreport"
)

func parse(t *testing.T, data []byte, err error) evalsreport.Report {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	report, err := evalsreport.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestEveryRowOfARealReportIsInOneTrial(t *testing.T) {
	// Each trial is its test's number, its rows, its call-level result and its number of calls.
	const want = "#1[1]right:1 #2[2]right:1 #3[3 4]right:2 #4[5]wrong:0 #5[6]right:1 #6[7]right:1 #7[8]right:0 " +
		"#1[9]right:1 #2[10]wrong:1 #3[11 12]right:2 #4[13 14]wrong:2 #5[15]right:1 #6[16]:0 #7[17]right:0 " +
		"#1[18]right:1 #2[19]right:1 #3[20 21]wrong:1 #4[22]right:1 #5[23]right:1 #6[24]right:1 #7[25]right:0 "
	for _, mode := range []string{"local", "browser"} {
		data, err := os.ReadFile("testdata/" + mode + ".json")
		report, got := parse(t, data, err), ""
		for _, trial := range report.Trials {
			got += fmt.Sprintf("%s%v%s:%d ", trial.Test.Tag(), trial.Rows, trial.CallLevel, len(trial.Calls))
		}
		if got != want || report.Rows != 25 || report.Agent != "openai:mock-"+mode ||
			report.Tests[6] != (evalsreport.Test{Number: 7, Task: "Hello"}) {
			t.Errorf("%s: %s %+v", mode, got, report.Tests)
		}
		if call := report.Trials[2].Calls[0]; call.Tool != "add_topping" ||
			call.Arguments.String() != `{"topping":"🍄","count":10}` {
			t.Errorf("%s: %+v", mode, call)
		}
	}
}

func TestEncodings(t *testing.T) {
	data, err := os.ReadFile("testdata/local.json")
	want := parse(t, data, err)
	for _, e := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM)} {
		encoded, err := e.NewEncoder().Bytes(data)
		if !reflect.DeepEqual(parse(t, encoded, err), want) {
			t.Errorf("%v reads differently", e)
		}
	}
}

func row(name string, run, step int, response string) string {
	return fmt.Sprintf(`{"test":{"name":%q,"messages":[]},"outcome":"pass","runIndex":%d,"stepIndex":%d,"response":%s}`,
		name, run, step, response)
}

func of(rows ...string) string { return `{"results":{"results":[` + strings.Join(rows, ",") + `]}}` }

func TestTestsOfOneWordingAreToldApartByOrder(t *testing.T) {
	report := parse(t,
		[]byte(of(row("a", 1, 1, "null"), row("a", 1, 1, "null"), row("a", 2, 1, "null"), row("a", 2, 1, "null"))), nil)
	if len(report.Tests) != 2 || report.Trials[2].Test.Number != 1 || report.Trials[3].Test.Number != 2 {
		t.Errorf("got %+v", report)
	}
}

func TestAReportThatCannotBeTrustedIsRefusedWhole(t *testing.T) {
	first := row("a", 1, 1, "null")
	var calls []string
	for step := range evalsreport.MaxCalls + 1 {
		calls = append(calls, row("a", 1, step+1, `{"functionName":"f"}`))
	}
	for _, c := range [][2]string{
		{" ", "it is empty"},
		{"[]", "as a suite is"},
		{"7", "an object was expected"},
		{`{"runs":[]}`, "no rows"},
		{`{"results":[]}`, "results has the wrong type"},
		{`{"results":{"results":{}}}`, "not a list"},
		{of(first)[:40], "cut short"},
		{of(first) + "{}", "not JSON"},
		{"{\n\"caf\xe9", "line 2 is not UTF-8"},
		{strings.Repeat(" ", evalsreport.MaxBytes+1), "larger than 64 MB"},
		{of(row(`"]]]]`, 1, 1, strings.Repeat("[", evalsreport.MaxDepth))), "levels deep"},
		{of(strings.Repeat("{},", evalsreport.MaxRows) + "{}"), "more than 10000 rows"},
		{of(calls...), "more than 200 calls"},
		{of(row(strings.Repeat("a", evalsreport.MaxFieldBytes), 1, 1, "null")), "larger than 1 MB"},
		{of(first, "null"), "row 2: its outcome"},
		{of(first, `{"runIndex":"1"}`), "row 2: runIndex has the wrong type"},
		{of(row("a", 0, 0, "null")), "needs a runIndex"},
		{of(`{"outcome":"pass","runIndex":1,"stepIndex":1}`), "no test"},
		{of(row("a", 1, 2, "null")), "row 1: it is step 2"},
		{of(first, row("a", 1, 3, "null")), "row 2: it is step 3"},
		{of(first, row("b", 1, 2, "null")), "row 2: it is step 2"},
		{of(first, row("a", 2, 2, "null")), "row 2: it is step 2"},
		{of(row("a", 1, 1, `{"args":{}}`)), "a call of no tool"},
		{of(row("a", 1, 1, `{"functionName":1}`)), "functionName has the wrong type"},
		{`{"results":{"testCount":2,"results":[` + first + `]}}`, "its testCount is 2, but its rows make 1"},
		{`{"results":{"failCount":1,"results":[` + first + `]}}`, "its failCount is 1, but its rows make 0"},
	} {
		if _, err := evalsreport.Parse([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("want %q, got %v", c[1], err)
		}
	}
}
