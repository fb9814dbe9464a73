package trajectory_test

import (
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/trajectory"
	"crosscheck/witness/value"
)

func TestFindings(t *testing.T) {
	type group = []trajectory.Expected
	a, b, c := trajectory.Expected{Tool: "a"}, trajectory.Expected{Tool: "b"}, trajectory.Expected{Tool: "c"}
	firstA := trajectory.Expected{Tool: "a", Arguments: value.MustParse(`{"at":{"$lt":1}}`)}
	for _, test := range []struct {
		expected    group
		only        bool
		calls, want string
	}{
		{group{a, b}, false, "c a c b", ""},
		{group{a, b}, false, "b a b", ""},
		{group{a, b}, false, "b a", "trajectory order violation b"},
		{group{a, a}, false, "a", "missing expected tool a"},
		{group{firstA}, false, "b a", "missing expected tool a"},
		{group{a}, true, "a a", "unexpected tool a"},
		{nil, true, "c", "unexpected tool c"},
		{group{{Group: group{a, b}, AnyOrder: true}, c}, true, "b a c", ""},
		{group{{Group: group{a, b}, AnyOrder: true}, c}, true, "b c a", "trajectory order violation c"},
		{group{{Group: group{a, firstA}, AnyOrder: true}}, true, "a a", ""},
		{group{{Tool: "a", Optional: true}, a, {Group: group{b, c}, Optional: true}}, true, "a", ""},
	} {
		var calls []trajectory.Call
		for i, tool := range strings.Fields(test.calls) {
			calls = append(calls,
				trajectory.Call{ToolCall: witness.ToolCall{Tool: tool,
					Arguments: value.ObjectOf(value.Field("at", value.Int(i)))}})
		}
		var got []string
		for _, f := range (trajectory.Contract{Expected: trajectory.Expected{Group: test.expected},
			Only: test.only}).Findings(calls) {
			got = append(got, f.Class.Title()+" "+f.Tool)
		}
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%q against %+v: got %q, want %q", test.calls, test.expected, got, test.want)
		}
	}
}
