package scenarios_test

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

const secret = "hunter2 (["

func env(name string) (string, bool) { return secret, name == "SECRET" || name == "PASSWORD" }

// parse reads text with a stand-in site, so that the text's first line is line 1.
func parse(text string) (*scenarios.Scenario, error) {
	return scenarios.Parse([]byte(text), "f.yaml", ".", scenarios.LoadOptions{Site: "localhost:3000", Env: env})
}

func mustParse(t *testing.T, text string) *scenarios.Scenario {
	t.Helper()
	s, err := parse(text)
	if err != nil {
		t.Fatal(problem.Sentence(err))
	}
	return s
}

func wantChecks(t *testing.T, checks []check.Check, want ...string) {
	t.Helper()
	var got []string
	for _, c := range checks {
		got = append(got, fmt.Sprint(c.Path, " ", c.Operator, " ", c.Operand, " ", c.Severity, " ", c.Within, " ", c.HoldsFor))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func wantProblem(t *testing.T, input string, err error, want string) {
	t.Helper()
	if err == nil {
		t.Errorf("%s: accepted, want %s", input, want)
	} else if got := problem.Sentence(err); problem.Hint(err) == "" || !regexp.MustCompile(want).MatchString(got) {
		t.Errorf("%s:\n got %s\nwant %s, and a hint", input, got, want)
	}
}

func TestLoadsAWholeScenario(t *testing.T) {
	s, err := scenarios.Load("testdata/mug.yaml", scenarios.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	site := scenarios.Site{Label: "practice:store?fault=discount", Practice: "store", Page: "?fault=discount"}
	if s.Name != "Zoë’s mug with SAVE20" || s.Site != site || s.Timeout != 30*time.Second {
		t.Errorf("got %+v", s)
	}
	if step := s.Steps[1]; step.Line != 13 || step.Call != "apply_discount" || step.Args.String() != `{"code":"SAVE20"}` {
		t.Errorf("got %+v", step)
	}
	wantChecks(t, s.Given, "cart.items count 0 critical 2s 0s")
	wantChecks(t, s.Steps[1].Expect, "cart.total equals 20.00 critical 2s 0s")
	wantChecks(t, s.Expect, `badge equals "1" warning 2s 0s`)
	if fmt.Sprint(s.Tools["apply_discount"].Changes) != "[cart.total cart.discount]" ||
		s.Tools["proceed_to_checkout"].Access != witness.AccessConfirm {
		t.Errorf("got %+v", s.Tools)
	}
}

func TestObservers(t *testing.T) {
	s := mustParse(t, `
observe:
  cart: {http: cart.js, ignore: [token, cart.at, "items[*].key", ..etag]}
  my-api: {http: "localhost:4000/state", ignore: "[0]"}
  rows: {command: [psql, -p, 5432, "", "${env:SECRET}"], volatile: true}
  links: {dom_all: a, attr: href}
  jwt: {cookie: jwt, secret: true}
  own: {tool: get_cart}
  price:
    js: |-
      `+"`$${total} ${unit} $${env:X}`")
	want := []scenarios.Observer{
		{Name: "cart", Kind: "http", Target: "cart.js",
			Ignore: []string{"cart.token", "cart.at", "cart.items[*].key", "cart..etag"}},
		{Name: "my-api", Kind: "http", Target: "http://localhost:4000/state", Ignore: []string{`["my-api"][0]`}},
		{Name: "rows", Kind: "command", Argv: []string{"psql", "-p", "5432", "", secret}, Volatile: true},
		{Name: "links", Kind: "dom_all", Target: "a", Attr: "href"},
		{Name: "jwt", Kind: "cookie", Target: "jwt", Secret: true},
		{Name: "own", Kind: "tool", Target: "get_cart", Args: value.ObjectOf()},
		{Name: "price", Kind: "js", Target: "`$${total} ${unit} ${env:X}`"},
	}
	if !reflect.DeepEqual(s.Observe, want) || !slices.Equal(s.Secrets, []string{secret}) || s.Name != "f" {
		t.Errorf("got  %+v\nwant %+v", s, want)
	}
}

func TestChecksStepsAndTools(t *testing.T) {
	s := mustParse(t, `
expect:
  - {at_most: 9, at_least: 1, path: my-cart.n, within: 0s, holds_for: 1.5 s}
  - {path: page.url, equals: null}
steps:
  - {call: a, decision: deny, status: denied, preflight: false}
  - {call: b, expect: {path: reply.n, same_as: my-cart.n}}
tools:
  a: {fails_when: {path: reply, matches: not found}, changes: []}
  b: {expect: [{path: my-cart.n, changed_by: +1}], changes: page}
observe: {my-cart: {storage: cart}}`)
	wantChecks(t, s.Expect, `["my-cart"].n at_least 1 critical 0s 1.5s`, `["my-cart"].n at_most 9 critical 0s 1.5s`,
		"page.url equals null critical 2s 0s")
	wantChecks(t, s.Steps[1].Expect, `reply.n same_as "[\"my-cart\"].n" critical 2s 0s`)
	wantChecks(t, s.Tools["a"].FailsWhen, `reply matches "not found" critical 2s 0s`)
	wantChecks(t, s.Tools["b"].Expect, `["my-cart"].n changed_by 1 critical 2s 0s`)
	want := scenarios.Step{Line: 6, Call: "a", Args: value.ObjectOf(), Decision: scenarios.Deny,
		Status: witness.StatusDenied, SkipPreflight: true}
	if !reflect.DeepEqual(s.Steps[0], want) || s.Tools["a"].Changes == nil {
		t.Errorf("got %+v and %+v", s.Steps[0], s.Tools["a"])
	}
}

func TestChecksThatProveNothingAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"expect: [{path: cart}]":                             "no operator",
		"expect: [{equals: 1}]":                              `no "path"`,
		"expect: [{path: cart, equal: 1}]":                   `nearest is "equals"`,
		"expect: [{path: cart, equals: }]":                   "must be a value",
		"expect: [{path: crat.n, absent: true}]":             "did you mean cart",
		"expect: [{path: cart.item-count, absent: true}]":    `cart\["item-count"\]`,
		"expect: [{path: page.ulr, absent: true}]":           "page.url or page.title",
		"expect: [{path: page.url.host, absent: true}]":      "page.url or page.title",
		"expect: [{path: page, exists: true}]":               "page.url or page.title",
		"expect: [{path: badge.text, absent: true}]":         "inside a dom observer",
		"expect: [{path: reply.n, absent: true}]":            "there is none here",
		"expect: [{path: cart.n, same_as: $.cart.n}]":        "same as itself",
		"expect: [{path: cart.n, same_as: basket.n}]":        "observer's name",
		"expect: [{path: cart, exists: false}]":              "use absent: true",
		"expect: [{path: cart, unchanged: yes}]":             "must be true",
		"expect: [{path: cart, count: 1.5}]":                 "whole number",
		"expect: [{path: cart, count: -1}]":                  "whole number",
		`expect: [{path: cart, at_least: "1"}]`:              `must be a number, not the text "1"`,
		`expect: [{path: cart, contains: ""}]`:               "nothing to look for",
		`expect: [{path: cart, matches: ""}]`:                "must be text",
		`expect: [{path: cart, matches: "("}]`:               "missing closing",
		"expect: [{path: cart, count: 1, severity: warn}]":   "did you mean warning",
		"expect: [{path: cart, count: 1, within: 5}]":        "no unit; write 5s",
		"given: [{path: cart, unchanged: true}]":             "no earlier reading",
		"tools: {a: {expect: {path: reply, changed_by: 1}}}": "no earlier reading",
		"tools: {a: {fails_when: {path: cart, count: 0}}}":   "not part of the reply",
		"tools: {a: {changes: [total]}}":                     "observer's name",
	} {
		_, err := parse("observe: {cart: {http: /cart}, badge: {dom: b}}\n" + text)
		wantProblem(t, text, err, "^f.yaml:2: .*"+want)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing yet\n":                     ":1: the file is empty",
		"- call: a":                           ":1: a scenario must be a mapping",
		"name: a\nstep: []":                   `:2: unknown key "step" .* nearest is "steps"`,
		"timeout: 0s":                         ":1: .*longer than 0s",
		"timeout: -1s":                        ":1: .*between 0s and 24h",
		"steps:\n  call: a":                   `:2: "steps" must be a list`,
		"steps:\n  - call: a\n  - args: {}":   `:3: this step has no "call"`,
		"steps: [{call: a, args: [1]}]":       `:1: "args" must be a mapping`,
		"steps: [{call: a, status: pending}]": `:1: "status" must be one of`,
		"tools: {a: {fails_when: {path: reply, at_least: 400, at_most: 499}}}": ":1: .*one operator",
		"tools: {a: {access: alow}}":             ":1: .*did you mean allow",
		"observe: {page: {js: x}}":               ":1: an observer cannot be named",
		"observe: {a: {secret: true}}":           ":1: .*does not say what to read",
		"observe: {a: {dom: b, js: c}}":          ":1: .*has both",
		"observe: {a: {http: /a, attr: b}}":      `:1: "attr" does not go with "http"`,
		"observe: {a: {http: 'ftp://b'}}":        ":1: .*not a web address",
		"observe: {a: {command: ls -l}}":         ":1: .*no shell",
		"observe: {a: {js: b, ignore: a}}":       ":1: .*volatile",
		"observe:\n  a:\n    dom: #count":        `:3: "#count" is read as a comment`,
		"observe:\n  a:\n    dom: header #count": `:3: "#count" is read as a comment`,
	} {
		_, err := parse(text)
		wantProblem(t, text, err, "^f.yaml"+want)
	}
}

func TestErrorsNeverQuoteASecret(t *testing.T) {
	for _, text := range []string{
		`site: "%s"`, `site: "http://%s"`, `timeout: "%s"`, `tools: {a: {access: "%s"}}`, `observe: {a: {http: "ftp://%s"}}`,
		`observe: {a: {js: b, ignore: "%s"}}`, `expect: {path: "%s", count: 1}`, `expect: {path: page.url, matches: "%s"}`,
	} {
		_, err := scenarios.Parse(fmt.Appendf(nil, text, "${env:SECRET}"), "f.yaml", ".", scenarios.LoadOptions{Env: env})
		if wantProblem(t, text, err, "env:SECRET"); err != nil && strings.Contains(problem.Sentence(err), "hunter") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	sample, err := os.ReadFile("testdata/mug.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(sample))
	f.Add("steps:\n- &a {call: !!str a, args: {? b : [1, ~]}}\n- <<: *a\n  call: |\n    c\n")
	located := regexp.MustCompile(`^f\.yaml:\d+: [^\n]+$`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parse(text); err != nil && (!located.MatchString(err.Error()) || problem.Hint(err) == "") {
			t.Errorf("no line or no hint: %q", err)
		}
	})
}
