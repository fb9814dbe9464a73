package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

const draftSource = "draft"

// DraftKeys are the keys of a scenario that an agent or an imported file may write.
var DraftKeys = []string{"name", "given", "steps", "expect", "expect_calls", "policies", "tools"}

// byStrictness orders access. Leaving it to the tool's hints is stricter than allow.
var byStrictness = []witness.Access{witness.AccessAllow, "", witness.AccessConfirm, witness.AccessOperator, witness.AccessDeny}

var (
	fromRoot     = regexp.MustCompile(`\$\s*[.\[]`)
	envReference = regexp.MustCompile(`\$\$\{|\$\{env:(\w+)\}`)
)

// Confine turns what an agent wrote, or a file brought, into a scenario on the declared one's site, observers,
// setup and access. The steps are not the operator's, so whoever runs them must name their caller.
func Confine(draft value.Value, declared *Scenario) (*Scenario, error) {
	return ConfineWith(draft, declared, nil)
}

// ConfineWith is Confine for a draft that the operator lets read the environment variables that env finds.
func ConfineWith(draft value.Value, declared *Scenario, env func(string) (string, bool)) (*Scenario, error) {
	if err := checkDraftKeys(draft); err != nil {
		return nil, err
	}
	if env == nil {
		if names := EnvNames(draft); len(names) > 0 {
			return nil, problem.New(fmt.Errorf("a draft cannot read the environment (${env:%s})", names[0]),
				"write the value out, or ask the operator to put it in the scenario's setup")
		}
		env = func(string) (string, bool) { return "", false }
	}
	file, err := yamlnode.Parse([]byte(draft.Indented()), draftSource, env)
	if err != nil {
		return nil, err
	}
	s := *declared
	s.Given, s.Steps, s.Expect, s.Policies, s.Tools = nil, nil, nil, judge.Policies{}, map[string]ToolPolicy{}
	// An incident's actions can be commands.
	s.Twin, s.Incident, s.Tasks, s.locations = nil, nil, nil, nil
	file.Verbatim = variablesOf(&s, file.Root).escape
	if err := scenarioTable.Decode(file.Root, &s); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkVariables(&s, file.Root), s.checkSecrets(draft), s.checkSaves(), s.checkAccess(declared)); err != nil {
		return nil, err
	}
	s.inheritTools(declared)
	s.Document = s.documentOver(draft, declared.Document)
	s.Secrets = slices.Concat(declared.Secrets, file.Secrets())
	return &s, nil
}

func checkDraftKeys(draft value.Value) error {
	hint := "a draft has only " + strings.Join(DraftKeys, ", ")
	if draft.Kind() != value.Object {
		return problem.New(errors.New("a draft must be an object"), hint)
	}
	for _, key := range draft.Keys() {
		if !slices.Contains(DraftKeys, key) {
			return problem.New(fmt.Errorf("a draft cannot have %q", key),
				hint+"; the site, observers and setup are the operator's")
		}
	}
	for i, step := range draft.Get("steps").Items() {
		for _, key := range []string{string(Goto), string(Fill), string(Click), string(Command), "during", "decision"} {
			if !step.Get(key).IsZero() {
				return problem.New(fmt.Errorf("step %d cannot have %q", i+1, key),
					"a draft's steps are calls, and only the operator decides about them")
			}
		}
	}
	return nil
}

// checkSecrets also refuses checks on a secret, whose results would give it away a little at a time.
func (s *Scenario) checkSecrets(draft value.Value) error {
	var paths []value.Path
	checks := slices.Concat(s.Given, s.Expect)
	for _, step := range s.Steps {
		checks = append(checks, step.Expect...)
		for _, saved := range step.Save {
			paths = append(paths, saved.Path)
		}
	}
	for _, tool := range s.Tools {
		checks = append(checks, tool.Expect...)
	}
	for _, c := range checks {
		paths = append(paths, c.Path)
		if other, err := value.ParsePath(withSampleValues(c.Operand.Str())); err == nil && c.Operator == check.SameAs {
			paths = append(paths, other)
		}
	}
	for _, o := range s.Observe {
		// A filter reaches any root through $.
		reads := func(p value.Path) bool { return p.Root() == o.Name || fromRoot.MatchString(p.String()) }
		if o.holdsSecret() && (slices.Contains(References(draft), o.Name) || slices.ContainsFunc(paths, reads)) {
			return problem.New(fmt.Errorf("a draft cannot read the secret observer %q", o.Name),
				"check what the secret gives access to instead")
		}
	}
	return nil
}

func (o Observer) holdsSecret() bool {
	named := value.ObjectOf(value.Field(o.Name, value.Text("k3Jd9x7Qw2Lp")))
	if o.Kind == ObserveStorage || o.Kind == ObserveSessionStorage {
		named = named.With(o.Target, named.Get(o.Name))
	}
	return o.Secret || o.Kind == ObserveCookie ||
		o.Kind == ObserveDOM && strings.Contains(strings.ToLower(o.Target), "password") ||
		!value.Equal(mask.New().Value(named), named)
}

// checkSaves keeps a draft's values out of the commands and requests that the operator wrote, which no gate sees.
func (s *Scenario) checkSaves() error {
	used := References(s.Document.Get("teardown"))
	for _, o := range s.Observe {
		used = slices.Concat(used, References(value.ListOf(o.Headers.Or(value.Nil()), o.Body.Or(value.Nil()),
			o.Args.Or(value.Nil()), value.Text(strings.Join(o.Argv, " ")))))
	}
	for _, step := range s.Steps {
		for _, saved := range step.Save {
			if slices.Contains(used, saved.Name) {
				return problem.New(fmt.Errorf("a draft cannot set ${%s}, which the operator's observers or teardown send",
					saved.Name),
					"save it under another name")
			}
		}
	}
	return nil
}

func (s *Scenario) checkAccess(declared *Scenario) error {
	for _, name := range slices.Sorted(maps.Keys(s.Tools)) {
		floor := declared.Tools[name].Access
		// A second registration of a name inherits its restrictions.
		if base := declared.Tools[witness.BaseName(name)].Access; floor == "" && base != witness.AccessAllow {
			floor = base
		}
		if asked := s.Tools[name].Access; asked != "" && slices.Index(byStrictness, asked) < slices.Index(byStrictness, floor) {
			return problem.New(fmt.Errorf("a draft cannot loosen the access to %s from %s to %s",
				name, cmp.Or(floor, "its default"), asked),
				"leave access out, or make it stricter")
		}
	}
	return nil
}

// inheritTools keeps whatever the operator said of a tool and the draft did not.
func (s *Scenario) inheritTools(declared *Scenario) {
	for name, base := range declared.Tools {
		tool := s.Tools[name]
		tool.Access, tool.Idempotent = cmp.Or(tool.Access, base.Access), cmp.Or(tool.Idempotent, base.Idempotent)
		if tool.Changes == nil {
			tool.Changes = base.Changes
		}
		if tool.Expect == nil {
			tool.Expect = base.Expect
		}
		if tool.FailsWhen == nil {
			tool.FailsWhen = base.FailsWhen
		}
		s.Tools[name] = tool
	}
}

// documentOver writes the confined scenario as one file.
func (s *Scenario) documentOver(draft, declared value.Value) value.Value {
	document := WithoutTask(declared).With("incident", value.Value{}).With("fork", value.Value{})
	for _, key := range DraftKeys {
		document = document.With(key, draft.Get(key))
	}
	var tools value.Value
	for _, name := range slices.Sorted(maps.Keys(s.Tools)) {
		tool := value.ObjectOf(declared.Get("tools").Get(name).Members()...)
		for _, member := range draft.Get("tools").Get(name).Members() {
			tool = tool.With(member.Key, member.Value)
		}
		if access := s.Tools[name].Access; access != "" {
			tool = tool.With("access", value.Text(string(access)))
		}
		tools = tools.With(name, tool)
	}
	return document.With("tools", tools)
}

// References lists the roots of the variables in v. It counts $${name} too, which a run fills in if it knows the name.
func References(v value.Value) []string {
	names := vars.Names(strings.ReplaceAll(v.String(), "${", " ${"))
	for i, name := range names {
		names[i], _, _ = strings.Cut(name, ".")
	}
	return names
}

// EnvNames lists the environment variables that a document reads, each once.
func EnvNames(document value.Value) []string {
	var names []string
	for _, match := range envReference.FindAllStringSubmatch(document.String(), -1) {
		if match[1] != "" && !slices.Contains(names, match[1]) {
			names = append(names, match[1])
		}
	}
	return names
}
