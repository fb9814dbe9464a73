package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/matcher"
	"crosscheck/witness/problem"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

// Files that a folder of scenarios may hold besides scenarios.
var (
	ErrFragment    = errors.New("it has no steps and no checks, so it is only there to be included")
	ErrNotScenario = errors.New("it is neither a scenario nor a webmcp-evals suite")
)

// pendingForm is how webmcp-evals says awaiting_submit.
const pendingForm = "pending form submission"

// LoadAll reads a scenario, or a webmcp-evals suite as one scenario for each of its cases.
func LoadAll(path string, opts LoadOptions) ([]*Scenario, error) {
	if isPractice(path) || isPage(path) {
		s, err := Resolve(path, opts)
		return []*Scenario{s}, err
	}
	data, err := readFile(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	// Reading YAML is many times slower, and has limits that a report or a lock file need not keep to.
	if isJSON(path) {
		if file, err := value.Parse(data); err == nil && isOtherJSON(file) {
			return nil, notScenario(path)
		}
	}
	file, err := yamlnode.Parse(data, path, nil)
	if err != nil && isTypeScriptConfig(path) {
		return nil, notScenario(path)
	} else if err != nil {
		return nil, err
	}
	switch root := file.Root; {
	case isSuite(root.Raw()):
		file.OnDisk = true
		return readSuite(root.OneOrMore(), path, opts)
	case hasAny(root.Raw(), mainKeys...):
	case isJSON(path) && isOtherJSON(root.Raw()):
		return nil, notScenario(path)
	case isFragment(root.Raw()):
		return nil, problem.New(fmt.Errorf("%s: %w", escape.Line(path), ErrFragment), "run a scenario that includes it")
	}
	opts.onDisk = true
	s, err := Parse(data, path, filepath.Dir(path), opts)
	return []*Scenario{s}, err
}

func notScenario(path string) error {
	return problem.New(fmt.Errorf("%s: %w", escape.Line(path), ErrNotScenario),
		"a scenario has site and steps; a suite is a list of cases with expectedCall")
}

func readSuite(cases []*node, path string, opts LoadOptions) ([]*Scenario, error) {
	if opts.Site == "" {
		return nil, problem.New(fmt.Errorf("%s is a webmcp-evals suite, which names no site", escape.Line(path)),
			"pass --site URL")
	}
	all := make([]*Scenario, len(cases))
	for i, c := range cases {
		parse := func(steps []value.Value) (*Scenario, error) {
			document := value.ObjectOf(value.Field("name", value.Text(caseName(c.Raw(), i))),
				value.Field("steps", value.ListOf(steps...)))
			return Parse([]byte(Literal(document).String()), path, filepath.Dir(path), opts)
		}
		steps, unreadable := caseSteps(c)
		if unreadable == nil {
			all[i], unreadable = parse(steps)
		}
		if unreadable == nil {
			locateSuiteSteps(all[i].Steps, c.Get(expectedCall))
		} else {
			// What is wrong even with no steps, such as the site, is wrong with every case.
			empty, err := parse(nil)
			if err != nil {
				return nil, err
			}
			all[i], empty.Unreadable = empty, unreadable
		}
	}
	return all, nil
}

func caseSteps(c *node) ([]value.Value, error) {
	if err := refuseMisspelt(c, expectedCall); err != nil {
		return nil, err
	}
	if c.Get(expectedCall) == nil {
		return nil, c.Errorf("give it the calls that it expects, or null for none", "this case has no %q", expectedCall)
	}
	return suiteSteps(c.Get(expectedCall))
}

// refuseMisspelt lets other keys pass, since suites have some that only a model's run needs.
func refuseMisspelt(n *node, known ...string) error {
	for _, key := range n.Raw().Keys() {
		if meant := problem.Nearest(key, known); key != meant && n.Get(meant) == nil && resembles(key, meant) {
			return n.Get(key).Errorf("did you mean "+meant+"?", "a suite has no key %q", escape.Line(key))
		}
	}
	return nil
}

// Literal returns v with each ${ escaped, so that a scenario reads it as those very characters.
func Literal(v value.Value) value.Value {
	if v.Kind() == value.String {
		return value.Text(strings.ReplaceAll(v.Str(), "${", "$${"))
	}
	return v.Map(func(_ string, child value.Value) value.Value { return Literal(child) })
}

func caseName(c value.Value, i int) string {
	prompt := ""
	for _, message := range c.Get("messages").Items() {
		prompt = cmp.Or(prompt, strings.TrimSpace(message.Get("content").Str()))
	}
	return cmp.Or(strings.TrimSpace(c.Get("name").Str()), prompt, fmt.Sprintf("Test %d", i+1))
}

// suiteSteps lists a case's calls as steps. Calls that may come in any order are made as they are listed.
func suiteSteps(expected *node) ([]value.Value, error) {
	var steps []value.Value
	for _, call := range expected.OneOrMore() {
		more, err := []value.Value(nil), error(nil)
		if group := groupOf(call); group != nil {
			more, err = suiteSteps(group)
		} else {
			more = make([]value.Value, 1)
			more[0], err = suiteStep(call)
		}
		if err != nil {
			return nil, err
		}
		steps = append(steps, more...)
	}
	return steps, nil
}

func groupOf(call *node) *node { return cmp.Or(call.Get("ordered"), call.Get("unordered")) }

func suiteStep(n *node) (value.Value, error) {
	call := n.Raw()
	if err := refuseMisspelt(n, "functionName", "arguments", "result", "optional", "ordered", "unordered"); err != nil {
		return call, err
	}
	if call.Get("functionName").Str() == "" {
		return call, n.Errorf("give it functionName, ordered or unordered", "this expected call names no tool")
	}
	for _, key := range []string{"arguments", "result"} {
		if err := matcher.Validate(call.Get(key)); err != nil {
			return call, n.Get(key).Rejected("a matcher", err, "correct the matcher")
		}
	}
	if kind := call.Get("arguments").Kind(); kind > value.Null && kind != value.Object {
		return call, n.Get("arguments").Expected("an object", `write it like "arguments": {"size": "Small"}`)
	}
	step := value.ObjectOf(value.Field("call", call.Get("functionName")), value.Field("args", call.Get("arguments")),
		value.Field("make_up", value.Boolean(true)))
	if call.Get("optional").IsTrue() {
		step = step.With("optional", value.Boolean(true))
	}
	result := call.Get("result")
	if _, refusal := reply.Of(matcher.Fixed(result)).Failure(); refusal {
		step = step.With("status", value.Text(string(witness.StatusError)))
	}
	switch {
	case result.Str() == pendingForm:
		return step.With("status", value.Text(string(witness.StatusAwaitingSubmit))), nil
	case result.IsZero():
		return step, nil
	default:
		return step.With("expect", value.ObjectOf(value.Field("path", value.Text("reply")), value.Field("like", result))), nil
	}
}
