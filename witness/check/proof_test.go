package check_test

import (
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

const (
	held       = witness.Held
	breached   = witness.Breached
	unobserved = witness.Unobserved
)

// written reads "PATH | OPERATOR | OPERAND".
func written(text string) check.Check {
	parts := append(strings.Split(text, " | "), "true")
	return check.Check{Path: value.MustPath(parts[0]), Operator: check.Operator(parts[1]), Operand: value.MustParse(parts[2])}
}

// evidence takes a backend's readings, the oldest first. A lone one stands for both before and after.
func evidence(readings ...string) (e check.Evidence) {
	for _, text := range readings {
		reading := state(text)
		reading[0].Grade = witness.GradeBackend
		e.Earlier = append(e.Earlier, reading)
	}
	n := len(readings)
	return check.Evidence{Before: e.Earlier[max(0, n-2)], After: e.Earlier[n-1], Earlier: e.Earlier[:max(0, n-2)]}
}

const rows = `[{"id": 1, "status": "todo", "n": 1, "tags": ["a"]}, {"id": 2, "status": "done", "n": 5}]`

func TestNoEmptyProof(t *testing.T) {
	const refused = `{"ok": false, "error": "not_authed"}`
	for _, c := range []struct {
		check    string
		readings []string
		want     witness.Outcome
		hint     string
	}{
		{"s.count | unchanged", []string{`{"n": 0}`}, unobserved, "s.n"},
		{"s.count | not_equals | 1", []string{`{"n": 0}`}, unobserved, "s.n"},
		{"s.count | changed_by | 0", []string{`{"n": 0}`}, unobserved, "s.n"},
		{"s | unchanged", []string{""}, unobserved, "default"},
		{"s.itms[?@.id == 1] | absent", []string{`{"items": [], "n": 0}`}, unobserved, "s.items"},
		{"s.itms[*] | count | 0", []string{`{"items": []}`}, unobserved, "s.items"},
		{"s.itms[*] | equals | []", []string{`{"items": []}`}, unobserved, "s.items"},
		{"s.crt.items | count | 0", []string{`{"cart": {}}`}, unobserved, "s.cart"},
		{"s.items.id | absent", []string{`{"items": [{"id": 1}]}`}, unobserved, ""},
		{"s.items[0] | absent", []string{`{"items": "[1]"}`}, unobserved, ""},
		{"s.a | absent", []string{""}, unobserved, ""},
		{"s[?@.id == 3].due | absent", []string{rows}, unobserved, ""},
		{"s[?@.id == 1].stats | unchanged", []string{rows}, unobserved, "status"},
		{"s[?@.task_id == 1] | absent", []string{rows}, unobserved, "key is id"},
		{"s[?@.stauts == 'late'] | absent", []string{rows}, unobserved, "status"},
		{"s[?@.id == '1'] | absent", []string{rows}, unobserved, ""},
		{"s[?@.id == 1] | absent", []string{`{"rows": ` + rows + `}`}, unobserved, "rows"},

		{"s | absent", []string{""}, held, ""},
		{"s.coupon | absent", []string{`{"n": 0}`}, held, ""},
		{"s.user.name | absent", []string{`{"user": null}`}, unobserved, ""},
		{"s.a.b | absent", []string{`{"a": {"b": 1}}`, ""}, held, ""},
		{"s.a.b | absent", []string{`{"a": {}}`, "{}", "{}"}, held, ""},
		{"s.a | unchanged", []string{`{"a": 1}`, "{}", "{}"}, held, ""},
		{"s.a | not_equals | 1", []string{`{"a": 1}`, "{}"}, held, ""},
		{"s[?@.id == 1] | absent", []string{rows, "[]"}, held, ""},
		{"s[?@.id == 1] | absent", []string{"[]"}, held, ""},
		{"s[?@.id == 3] | count | 0", []string{rows}, held, ""},
		{"s[?@.flagged == true] | absent", []string{rows}, held, ""},
		{"s[?@.id == 1].due | absent", []string{rows}, held, ""},
		{"s.a | unchanged", []string{"{}", `{"a": 1}`}, breached, ""},
		{"s.a | equals | 1", []string{"{}"}, breached, ""},

		{"s.items[?@.id == 1] | absent", []string{`{"items": [{"id": 1}]}`, refused}, unobserved, "login"},
		{"s.items | absent", []string{refused}, unobserved, "login"},
		{"s.items | absent", []string{`{"statusCode": 401, "message": "no"}`}, unobserved, "login"},
		{"s.items | count | 0", []string{`{"error": "no", "items": []}`}, unobserved, "login"},
		{"s.items | count | 1", []string{`{"status": "failed"}`}, unobserved, "login"},
		{"s | unchanged", []string{refused}, unobserved, "login"},
		{"s | changed", []string{rows, refused}, unobserved, "login"},
		{"s.n | changed_by | 1", []string{refused, `{"n": 1}`}, unobserved, "login"},
		{`s.error | equals | "not_authed"`, []string{refused}, held, ""},
		{"s.ok | equals | true", []string{refused}, breached, ""},
		{"s.error | absent", []string{refused}, breached, ""},
		{"s.url | absent", []string{`{"id": 7, "status": "failed", "error": "disk full"}`}, held, ""},
		{"s.items | unchanged", []string{`{"items": [1], "error": "bad coupon"}`}, held, ""},
	} {
		if got := written(c.check).Evaluate(evidence(c.readings...)); got.Outcome != c.want ||
			!strings.Contains(got.Hint, c.hint) {
			t.Errorf("%s on %s is %+v", c.check, c.readings, got)
		}
	}
}

func TestAValueMustHoldForEveryMatch(t *testing.T) {
	const earlier = `[{"id": 2, "n": 4}, {"id": 1, "n": 0}, {"id": 3, "status": "todo"}]`
	for text, want := range map[string]witness.Outcome{
		`s[?@.id == 1].status | equals | "todo"`:      held,
		`s[?@.id == 1].status | equals | ["todo"]`:    held,
		`s[*].status | equals | "todo"`:               breached,
		`s[?@.id == 9].status | equals | "todo"`:      breached,
		`s[?@.id == 1].status | not_equals | "todo"`:  breached,
		`s[*].status | not_equals | "todo"`:           breached,
		`s[*].status | not_equals | "late"`:           held,
		`s[?@.id == 3].status | not_equals | "todo"`:  breached,
		`s[?@.id == 9].status | not_equals | "todo"`:  unobserved,
		`s[*].n | at_least | 1`:                       held,
		`s[*].n | at_most | 1`:                        breached,
		`s[?@.id == 9].n | at_most | 1`:               breached,
		`s[*].n | changed_by | 1`:                     held,
		`s[*].n | changed_by | 2`:                     breached,
		`s[*].status | matches | "^(todo|done)$"`:     held,
		`s[*].status | matches | "todo"`:              breached,
		`s[*].status | contains | "todo"`:             held,
		`s[?@.id == 1].tags | contains | "a"`:         held,
		`s[?@.id == 1] | like | {"n": {"$gte": 1}}`:   held,
		`s[?@.id == 9] | like | {"$any": true}`:       breached,
		`s[?@.id == 1].n | same_as | "s[0].id"`:       held,
		`s[0].id | same_as | "s[?@.id == 1].n"`:       held,
		`s[?@.id == 9].n | same_as | "s[?@.id == 8]"`: breached,
	} {
		if got := written(text).Evaluate(evidence(earlier, rows)); got.Outcome != want {
			t.Errorf("%s is %+v", text, got)
		}
	}
}

func TestABareReplyIsUnwrapped(t *testing.T) {
	const empty, both = `{"content": [{"type": "text", "text": "[]"}]}`, `{"content": [{"text": "Saved"}], "structuredContent": {"content": "a"}}`
	for _, c := range []struct {
		said, check string
		want        witness.Outcome
	}{
		{empty, "reply | count | 0", held},
		{empty, "reply | count | 1", breached},
		{empty, "reply[*] | absent", held},
		{empty, `reply.content[0].text | equals | "[]"`, held},
		{empty, `reply | like | {"content": [{"text": "[]"}]}`, held},
		{both, `reply | equals | {"content": "a"}`, held},
		{both, `reply.content | equals | "a"`, held},
		{both, `reply.content[0].text | equals | "Saved"`, held},
		{both, `reply | contains | "Saved"`, held},
		{both, `reply | matches | "text"`, breached},
		{both, `reply.data.error | absent`, unobserved},
		{`"Saved"`, `reply.error | absent`, held},
		{`{"state": "bad"}`, `reply.status | not_equals | "bad"`, unobserved},
	} {
		if got := written(c.check).Evaluate(check.Evidence{Reply: reply.Of(value.MustParse(c.said))}); got.Outcome != c.want {
			t.Errorf("%s on %s is %+v", c.check, c.said, got)
		}
	}
	if !written(`reply.status | not_equals | "ok"`).Describes(reply.Of(value.Text("no"))) {
		t.Error("a refusal has to have the member that it is known by lacking")
	}
}
