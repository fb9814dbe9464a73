package evals

import (
	"cmp"
	"maps"
	"slices"

	"crosscheck/runner/engine"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/origin"
	"crosscheck/witness/value"
)

// backendOf names the backend that a site's calls reach.
func backendOf(site scenarios.Site) string {
	if site.Practice != "" {
		return "practice:" + site.Practice
	}
	return cmp.Or(origin.Of(site.URL), site.Dir)
}

// Leaving access to the tool's hints is stricter than allow.
var byStrictness = []witness.Access{witness.AccessAllow, "", witness.AccessConfirm, witness.AccessOperator, witness.AccessDeny}

func stricter(a, b witness.Access) witness.Access {
	return byStrictness[max(slices.Index(byStrictness, a), slices.Index(byStrictness, b))]
}

// tightened returns a scenario in which no tool is freer than the declared one makes it.
// With ownAllows, it may still allow the tools of which the declared one says nothing.
func tightened(scenario, declared *scenarios.Scenario, ownAllows bool) *scenarios.Scenario {
	tight := *scenario
	tight.Tools = maps.Clone(scenario.Tools)
	names := slices.Concat(slices.Collect(maps.Keys(scenario.Tools)), slices.Collect(maps.Keys(declared.Tools)))
	slices.Sort(names)
	for _, name := range names {
		tool, floor := tight.Tools[name], declared.Tools[name].Access
		if base := declared.Tools[witness.BaseName(name)].Access; floor == "" && base != witness.AccessAllow {
			floor = base
		}
		if floor == "" && ownAllows || stricter(tool.Access, floor) == tool.Access {
			continue
		}
		tool.Access = floor
		tight.Tools[name], tight.Document = tool, withAccess(tight.Document, name, floor)
	}
	return &tight
}

func withAccess(document value.Value, tool string, access witness.Access) value.Value {
	rule := document.Get("tools").Get(tool).Or(value.ObjectOf()).With("access", value.Value{})
	if access != "" {
		rule = rule.With("access", value.Text(string(access)))
	}
	return document.With("tools", document.Get("tools").With(tool, rule))
}

// overlaid returns the declared contract with all that another adds to it. The site, setup and steps stay as declared.
func overlaid(declared, added *scenarios.Scenario) (*scenarios.Scenario, error) {
	both := *declared
	both.Name, both.Source = added.Name, added.Source
	both.Secrets = slices.Concat(declared.Secrets, added.Secrets)
	both.Document = declared.Document.With("name", scenarios.Literal(value.Text(added.Name)))
	if err := addObservers(&both, added); err != nil {
		return nil, err
	}
	if !value.Equal(declared.Document.Get("given"), added.Document.Get("given")) {
		both.Given, both.Document = slices.Concat(declared.Given, added.Given), joined(both.Document, added.Document, "given")
	}
	if !value.Equal(declared.Document.Get("expect"), added.Document.Get("expect")) {
		both.Expect, both.Document = slices.Concat(declared.Expect, added.Expect), joined(both.Document,
			added.Document, "expect")
	}
	if len(declared.Steps) == 0 {
		both.Steps, both.Document = added.Steps, both.Document.With("steps", added.Document.Get("steps"))
	}
	addRules(&both, added)
	addPolicies(&both, added)
	return &both, nil
}

// joined appends the items that other has under a key to those of into.
func joined(into, other value.Value, key string) value.Value {
	var items []value.Value
	for _, list := range []value.Value{into.Get(key), other.Get(key)} {
		if items = append(items, list.Items()...); list.Kind() != value.List && !list.IsZero() {
			items = append(items, list)
		}
	}
	if len(items) == 0 {
		return into
	}
	return into.With(key, value.ListOf(items...))
}

func addObservers(both, added *scenarios.Scenario) error {
	if added.Sources.Conflict(both.Sources) {
		return engine.Refuse(witness.CodeConflict, "%s has other sources than the session; run it instead", added.Name)
	}
	for _, o := range added.Observe {
		own, other := both.Document.Get("observe").Get(o.Name), added.Document.Get("observe").Get(o.Name)
		if own.IsZero() {
			o.Dir = cmp.Or(o.Dir, added.Dir)
			both.Observe = append(slices.Clip(both.Observe), o)
			both.Document = both.Document.With("observe", both.Document.Get("observe").With(o.Name, other))
		} else if !value.Equal(own, other) {
			return engine.Refuse(witness.CodeConflict, "%s has another observer named %s than the session; run it instead",
				added.Name, o.Name)
		}
	}
	return nil
}

// addRules takes a tool's checks and restrictions. It leaves fails_when, and any wider changes, as those excuse a tool.
func addRules(both, added *scenarios.Scenario) {
	both.Tools = maps.Clone(both.Tools)
	for _, name := range slices.Sorted(maps.Keys(added.Tools)) {
		tool, more := both.Tools[name], added.Tools[name]
		rule, moreRule := both.Document.Get("tools").Get(name).Or(value.ObjectOf()), added.Document.Get("tools").Get(name)
		if !value.Equal(rule.Get("expect"), moreRule.Get("expect")) {
			tool.Expect, rule = slices.Concat(tool.Expect, more.Expect), joined(rule, moreRule, "expect")
		}
		if tool.Changes == nil && !both.Policies.NoUndeclared {
			tool.Changes, rule = more.Changes, rule.With("changes", moreRule.Get("changes"))
		}
		if tool.Idempotent == "" {
			tool.Idempotent, rule = more.Idempotent, rule.With("idempotent", moreRule.Get("idempotent"))
		}
		if base := both.Tools[witness.BaseName(name)].Access; tool.Access == "" && base != witness.AccessAllow {
			tool.Access = base
		}
		if more.Access != "" {
			tool.Access = stricter(tool.Access, more.Access)
		}
		both.Tools[name] = tool
		both.Document = withAccess(both.Document.With("tools", both.Document.Get("tools").With(name, rule)), name, tool.Access)
	}
}

func addPolicies(both, added *scenarios.Scenario) {
	own, more := &both.Policies, added.Policies
	written, moreWritten := both.Document.Get("policies"), added.Document.Get("policies")
	take := func(key string) { written = written.With(key, moreWritten.Get(key)) }
	if !value.Equal(written.Get("confirm_before"), moreWritten.Get("confirm_before")) {
		own.ConfirmBefore, written = slices.Concat(own.ConfirmBefore, more.ConfirmBefore), joined(written,
			moreWritten, "confirm_before")
	}
	if more.MaxMutations != nil && (own.MaxMutations == nil || *more.MaxMutations < *own.MaxMutations) {
		own.MaxMutations = more.MaxMutations
		take("max_mutations")
	}
	if more.NoUndeclared {
		own.NoUndeclared = true
		take("no_undeclared_changes")
	}
	if more.StableTools {
		own.StableTools = true
		take("stable_tools")
	}
	if more.NoExceptions {
		own.NoExceptions = true
		take("no_exceptions")
	}
	if own.Calls == nil && more.Calls != nil {
		own.Calls, both.Document = more.Calls, both.Document.With("expect_calls", added.Document.Get("expect_calls"))
		take("only_expected_calls")
	}
	if written.Len() > 0 {
		both.Document = both.Document.With("policies", written)
	}
}
