package scenarios_test

import (
	"strings"
	"testing"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

func declaredScenario(t *testing.T) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Parse([]byte(`
site: http://localhost:3000
setup: [{click: "#login"}]
observe:
  cart: {http: /api/cart}
  pin: {storage: pin, secret: true}
  login: {storage: access_token}
  row: {command: [lookup, "${id}"]}
steps: [{call: add, save: {id: reply.id}}]
expect: [{path: cart.total, equals: 1}]
tools:
  add: {access: allow, changes: [cart]}
  pay: {access: confirm}
policies: {forbidden: [wipe]}
`), "declared.yaml", ".", scenarios.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestConfineRefuses(t *testing.T) {
	for draft, want := range map[string]string{
		`[]`:                                                       "must be an object",
		`{"site":"http://localhost:1"}`:                            `cannot have "site"`,
		`{"observe":{"x":{"js":"1"}}}`:                             `cannot have "observe"`,
		`{"setup":[]}`:                                             `cannot have "setup"`,
		`{"include":"a.yaml"}`:                                     `cannot have "include"`,
		`{"steps":[{"command":["true"]}]}`:                         `cannot have "command"`,
		`{"steps":[{"goto":"/"}]}`:                                 `cannot have "goto"`,
		`{"steps":[{"click":"a"}]}`:                                `cannot have "click"`,
		`{"steps":[{"fill":{"a":"b"}}]}`:                           `cannot have "fill"`,
		`{"name":"${env:HOME}"}`:                                   "cannot read the environment",
		`{"tools":{"pay":{"access":"allow"}}}`:                     "cannot loosen",
		`{"tools":{"other":{"access":"allow"}}}`:                   "cannot loosen",
		`{"tools":{"wipe#2":{"access":"confirm"}}}`:                "cannot loosen",
		`{"steps":[{"call":"pay","decision":"approve"}]}`:          `cannot have "decision"`,
		`{"steps":[{"call":"add","args":{"a":"${pin}"}}]}`:         "secret observer",
		`{"steps":[{"call":"add","args":{"a":"$${pin}"}}]}`:        "secret observer",
		`{"steps":[{"call":"add","args":{"a":"${login.value}"}}]}`: "secret observer",
		`{"steps":[{"call":"add","save":{"a":"pin"}}]}`:            "secret observer",
		`{"expect":[{"path":"pin","matches":"^1"}]}`:               "secret observer",
		`{"expect":[{"path":"cart.total","same_as":"pin"}]}`:       "secret observer",
		`{"expect":[{"path":"cart.items[?$.pin > 5]","count":0}]}`: "secret observer",
		`{"steps":[{"call":"echo","save":{"id":"reply.text"}}]}`:   "cannot set ${id}",
		`{"expect":[{"path":"orders","exists":true}]}`:             "does not start with an observer",
	} {
		if _, err := scenarios.Confine(value.MustParse(draft), declaredScenario(t)); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", draft, err, want)
		}
	}
}

func TestConfineKeepsWhatTheOperatorDeclared(t *testing.T) {
	declared := declaredScenario(t)
	s, err := scenarios.Confine(value.MustParse(`{"name":"mine","steps":[{"call":"pay","args":{"sum":"${cart.total}"}}],
		"tools":{"add":{"access":"confirm"},"pay":{"changes":["cart"]}}}`), declared)
	if err != nil {
		t.Fatal(err)
	}
	if s.Name != "mine" || s.Site != declared.Site || len(s.Observe) != 4 || len(s.Setup) != 1 ||
		len(s.Expect) != 0 || s.Steps[0].Call != "pay" {
		t.Errorf("got %+v", s)
	}
	if declared.Tools["add"].Access != witness.AccessAllow {
		t.Error("the declared scenario was changed")
	}
	// The document is what a case is made from, so it must say the same.
	again, err := scenarios.Parse([]byte(s.Document.With("observe", value.MustParse(`{"cart":{"http":"/"}}`)).String()),
		"again", ".", scenarios.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, tools := range []map[string]scenarios.ToolPolicy{s.Tools, again.Tools} {
		if tools["add"].Access != witness.AccessConfirm || len(tools["add"].Changes) != 1 ||
			tools["pay"].Access != witness.AccessConfirm || tools["wipe"].Access != witness.AccessDeny {
			t.Errorf("tools %+v", tools)
		}
	}
}
