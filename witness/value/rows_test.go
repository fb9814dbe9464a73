package value_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"crosscheck/witness/value"
)

func TestRowsAreMatchedByIdentity(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{`[{"id":1},{"id":2},{"id":3}]`, `[{"id":2},{"id":3}]`, `s[0] {"id":1} absent`},
		{`["a","b"]`, `["c","a","b"]`, `s[0] absent "c"`},
		{`["a","a","b"]`, `["a","b"]`, `s[1] "a" absent`},
		{`["a","b"]`, `["b","c"]`, `s[0] "a" absent; s[1] absent "c"`},
		{`[1,2,3]`, `[1,5,3.0]`, `s[1] 2 5`},
		{`[{"id":1,"n":0}]`, `[{"id":2,"n":0}]`, `s[0] {"id":1,"n":0} absent; s[0] absent {"id":2,"n":0}`},
		{`[{"id":1},{"id":2,"n":0}]`, `[{"id":2,"n":1}]`, `s[0] {"id":1} absent; s[0].n 0 1`},
		{`[{"id":1,"n":0},{"id":2}]`, `[{"id":2},{"id":1,"n":1}]`, `s[1].n 0 1`},
		{`[{"sku":"a","n":1},{"sku":"b","n":1}]`, `[{"sku":"b","n":2}]`, `s[0] {"sku":"a","n":1} absent; s[0].n 1 2`},
		{`[{"n":1},{"n":2}]`, `[{"n":3},{"n":4}]`, `s[0].n 1 3; s[1].n 2 4`},
		{`[{"a":1,"b":20},7,8]`, `[7,{"b":2e1,"a":1.0},8]`, `s reordered`},
	} {
		var got []string
		for _, change := range value.Diff("s", value.MustParse(c.before), value.MustParse(c.after)) {
			if change.Reordered {
				got = append(got, change.Path+" reordered")
			} else {
				got = append(got, fmt.Sprint(change.Path, " ", change.Before, " ", change.After))
			}
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s to %s gives %q", c.before, c.after, got)
		}
	}
}

func TestALongListInAnotherOrder(t *testing.T) {
	const rows = 50_000
	var before []value.Value
	for i := range rows {
		before = append(before, value.ObjectOf(value.Field("id", value.Int(i))))
	}
	after := slices.Clone(before[1:])
	slices.Reverse(after)
	if changes := value.Diff("s", value.ListOf(before...), value.ListOf(after...)); len(changes) != 2 || !changes[1].Reordered {
		t.Errorf("there are %d changes", len(changes))
	}
}

func TestNumbersInFiltersAreExact(t *testing.T) {
	state := value.MustParse(`{"s": [{"a1": 1234567890123456789}, {"a1": 1234567890123456790}, {"a1": 0.3}, {"a1": 5},
		{"a1": 123456789012345678901234567890}, {"a1": "== 7", "l": [1, 2]}, {"a1": -1e400}]}`)
	for filter, want := range map[string]string{
		"@.a1 == 1234567890123456790":            "[1234567890123456790]",
		"1234567890123456789==@.a1":              "[1234567890123456789]",
		"@.a1 == 1234567890123456791":            "[]",
		"@.a1 == 123456789012345678901234567890": "[123456789012345678901234567890]",
		"@.a1 > 1234567890123456789":             "[1234567890123456790,123456789012345678901234567890]",
		"@.a1 == 0.30000000000000001":            "[]",
		"@.a1 == 0.30 || @.a1 == 5e0":            "[0.3,5]",
		"@.a1 < -1e399":                          "[-1e400]",
		"@.a1 == $.s[0].a1":                      "[1234567890123456789]",
		"'5' == @.a1":                            "[]",
		"@.a1 == '== 7'":                         `["== 7"]`,
		"length(@.l) == 2 && @.l[1] == 2":        `["== 7"]`,
	} {
		if got := value.MustPath("s[?" + filter + "].a1").Select(state).String(); got != want {
			t.Errorf("%s gives %s", filter, got)
		}
	}
}

func TestAPathReachesOnlyItsOwnRows(t *testing.T) {
	const two = `[{"id":1,"n":0},{"id":2,"n":0}]`
	for _, c := range []struct{ path, before, after, outside string }{
		{"s[?@.id == 1]", two, `[{"id":2,"n":0}]`, ""},
		{"s[?@.id == 1]", two, `[]`, "s[1]"},
		{"s[?@.id == 1]", two, `[{"id":2,"n":1}]`, "s[0].n"},
		{"s[?@.id == 1]", two, `null`, "s"},
		{"s[?@.id == 1]", `null`, `[{"id":1}]`, ""},
		{"s[?@.id == 1]", two, `[{"id":2,"n":0},{"id":1,"n":0}]`, ""},
		{"s[?@.id == 3]", two, `[{"id":2,"n":0},{"id":1,"n":0}]`, "s"},
		{"s[?@.id == 1].n", two, `[{"id":1,"n":1,"at":5},{"id":2,"n":0}]`, ""},
		{"s[?@.n == 1]", two, `[{"id":3,"n":1},{"id":1,"n":0},{"id":2,"n":1}]`, ""},
		{"s[*].n", two, `[]`, ""},
		{"s[-1]", `[1]`, `[1,2]`, ""},
		{"s[0]", two, `[{"id":2,"n":0}]`, ""},
		{"s[0]", two, `[]`, "s[1]"},
	} {
		before, after := value.MustParse(`{"s":`+c.before+`}`), value.MustParse(`{"s":`+c.after+`}`)
		reach, outside := value.MustPath(c.path).Reach(before, after), ""
		for _, change := range value.Locate(before, after) {
			if !reach.Covers(change) {
				outside += change.Path
			}
		}
		if outside != c.outside {
			t.Errorf("%+v leaves %q", c, outside)
		}
	}
}
