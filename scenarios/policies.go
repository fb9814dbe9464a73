package scenarios

import (
	"strconv"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness"
	"crosscheck/witness/matcher"
	"crosscheck/witness/trajectory"
	"crosscheck/witness/value"
)

var policyTable = yamlnode.Table[*Scenario]{
	What:    "policies",
	Example: "policies: {no_undeclared_changes: true}",
	Keys: []yamlnode.Key[*Scenario]{
		{Name: "confirm_before", Read: func(s *Scenario, n *node) error {
			for _, item := range n.OneOrMore() {
				path, err := atEnd(s).readPath(item)
				if err != nil {
					return err
				}
				s.Policies.ConfirmBefore = append(s.Policies.ConfirmBefore, path)
			}
			return nil
		}},
		{Name: "max_mutations", Read: func(s *Scenario, n *node) error {
			limit, err := strconv.Atoi(n.Written())
			if s.Policies.MaxMutations = &limit; err != nil || limit < 0 {
				return n.Expected("a whole number, 0 or more", "write it like max_mutations: 2")
			}
			return nil
		}},
		{Name: "forbidden", Read: readForbidden},
		{Name: "no_undeclared_changes", Read: func(s *Scenario, n *node) (err error) {
			if s.Policies.NoUndeclared, err = n.Bool(); s.Policies.NoUndeclared && len(s.Observe) == 0 {
				return n.Errorf("declare what must not change under observe", "with no observer, no change can be seen")
			}
			return err
		}},
		{Name: "stable_tools", Read: func(s *Scenario, n *node) (err error) {
			s.Policies.StableTools, err = n.Bool()
			return err
		}},
		{Name: "no_exceptions", Read: func(s *Scenario, n *node) (err error) {
			s.Policies.NoExceptions, err = n.Bool()
			return err
		}},
		{Name: "only_expected_calls", Read: func(s *Scenario, n *node) (err error) {
			if s.Policies.Calls == nil {
				return n.Errorf("list them under expect_calls; [] expects none", "no calls are expected")
			}
			s.Policies.Calls.Only, err = n.Bool()
			return err
		}},
	},
}

func readForbidden(s *Scenario, n *node) error {
	for _, item := range n.OneOrMore() {
		name, err := item.Text()
		if err != nil {
			return err
		}
		policy := s.Tools[name]
		policy.Access = witness.AccessDeny
		s.Tools[name] = policy
	}
	return nil
}

const mostExpectedCalls = 100

func readExpectedCalls(s *Scenario, n *node) (err error) {
	s.Policies.Calls = &trajectory.Contract{}
	s.Policies.Calls.Group, err = readGroup(n)
	return err
}

func readGroup(n *node) ([]trajectory.Expected, error) {
	items := n.OneOrMore()
	if len(items) > mostExpectedCalls {
		return nil, n.Errorf("split the scenario", "more than %d calls are expected", mostExpectedCalls)
	}
	group := make([]trajectory.Expected, len(items))
	for i, item := range items {
		var err error
		if !item.IsMapping() {
			group[i].Tool, err = item.Text()
		} else if err = expectedTable().Decode(item, &group[i]); err == nil && (group[i].Tool == "") == (group[i].Group == nil) {
			err = item.Errorf("give it one of call, any_order and in_order", "this is neither one call nor one group")
		}
		if err != nil {
			return nil, err
		}
	}
	return group, nil
}

// expectedTable is a function, since it reads groups of itself.
func expectedTable() yamlnode.Table[*trajectory.Expected] {
	type expected = *trajectory.Expected
	return yamlnode.Table[expected]{
		What:    "an expected call",
		Example: "- {call: get_cart, optional: true}",
		Keys: []yamlnode.Key[expected]{
			{Name: "call", Read: func(e expected, n *node) (err error) { e.Tool, err = n.Text(); return err }},
			{Name: "args", Read: func(e expected, n *node) (err error) { e.Arguments, err = readMatcher(n); return err }},
			{Name: "optional", Read: func(e expected, n *node) (err error) { e.Optional, err = n.Bool(); return err }},
			{Name: "in_order", Read: func(e expected, n *node) (err error) { e.Group, err = readGroup(n); return err }},
			{Name: "any_order", Read: func(e expected, n *node) (err error) {
				e.AnyOrder = true
				e.Group, err = readGroup(n)
				return err
			}},
		},
	}
}

func readMatcher(n *node) (value.Value, error) {
	expected, err := anyOperand(nil, n)
	if err != nil {
		return expected, err
	}
	if err := matcher.Validate(expected); err != nil {
		return expected, n.Rejected("a matcher", err,
			"the matchers are $pattern, $contains, $gt, $gte, $lt, $lte, $type and $any")
	}
	return expected, nil
}
