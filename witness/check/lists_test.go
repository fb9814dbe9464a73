package check_test

import (
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/judge"
)

func TestAPathThatStopsAboveItsList(t *testing.T) {
	const wrapped = `{"rows": ` + rows + `, "page": 1, "n": 9}`
	for _, c := range []struct {
		check    string
		readings []string
		want     witness.Outcome
		hint     string
	}{
		{`s | contains | {"status": "done"}`, []string{wrapped}, unobserved, "s.rows"},
		{`s | contains | {"id": 2, "n": 5}`, []string{wrapped}, unobserved, "s.rows"},
		{`s | contains | {"id": 2}`, []string{`{"data": {"errors": [], "rows": ` + rows + `}}`}, unobserved, "s.data.rows"},
		{`s | contains | "a"`, []string{`{"tags": ["a"]}`}, unobserved, "s.tags"},
		{`s | count | 2`, []string{wrapped}, unobserved, "s.rows"},
		{`s | count | 0`, []string{`{"rows": []}`}, unobserved, "s.rows"},

		{`s | contains | "rows"`, []string{wrapped}, held, ""},
		{`s | count | 3`, []string{wrapped}, held, ""},
		{`s | contains | {"status": "late"}`, []string{wrapped}, breached, ""},
		{`s | contains | {"n": 5}`, []string{wrapped}, breached, ""},
		{`s | count | 7`, []string{wrapped}, breached, ""},
		{`s | count | 0`, []string{`{"rows": [1], "errors": []}`}, breached, ""},
		{`s | count | 2`, []string{`{"a": [1, 2], "b": [3]}`, `{"a": [1, 2]}`}, breached, ""},
	} {
		if got := written(c.check).Evaluate(evidence(c.readings...)); got.Outcome != c.want ||
			!strings.HasSuffix(got.Hint, c.hint) {
			t.Errorf("%s on %s is %+v", c.check, c.readings, got)
		}
	}
}

func TestAFailedContainsNamesTheNearestRow(t *testing.T) {
	for _, c := range []struct{ operand, list, want, unwanted string }{
		{`{"id": 2, "status": "todo", "n": 1}`, rows, `s does not contain the expected row; the nearest row, at [1] with ` +
			`{"id":2}, has {"status":"done","n":5}, expected {"status":"todo","n":1}`, "tags"},
		{`{"status": "done", "due": 1}`, rows, `at [1] with {"id":2}, lacks due`, "todo"},
		{`{"status": "Done"}`, rows, `has {"status":"done"}, expected {"status":"Done"}`, "todo"},
		{`{"title": "Beans", "column": "todo"}`, `[{"title": "A", "column": "todo"}, {"title": "B", "column": "todo"}, ` +
			`{"title": "Beans", "column": "backlog"}]`, `at [2], has {"column":"backlog"}`, "[0]"},
		{`{"status": "late"}`, rows, "expected that it contains", "nearest"},
		{`{"name": "password", "value": "x"}`, `[{"name": "password", "value": "hunter-two"}]`, "nearest row", "hunter"},
	} {
		result := written("s | contains | " + c.operand).Evaluate(evidence(c.list))
		if found := judge.Unblamed([]witness.CheckResult{result}); result.Outcome != breached ||
			!strings.Contains(found[0].Message, c.want) || strings.Contains(found[0].Message, c.unwanted) {
			t.Errorf("%s gives %+v", c.operand, found)
		}
	}
}
