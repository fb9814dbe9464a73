// Package trajectory compares the calls that were made with the calls that were expected.
package trajectory

import (
	"fmt"
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/matcher"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// Expected is one call, or a group of them.
type Expected struct {
	Tool string
	// Arguments may hold matchers. Absent, it accepts any.
	Arguments value.Value
	Optional  bool

	Group    []Expected
	AnyOrder bool
}

// Resolve fills in the variables of the expected arguments. Those with a variable that was never set stay as written.
func (e Expected) Resolve(lookup vars.Lookup) Expected {
	if arguments, err := vars.Value(e.Arguments, lookup); err == nil {
		e.Arguments = arguments
	}
	e.Group = slices.Clone(e.Group)
	for i, member := range e.Group {
		e.Group[i] = member.Resolve(lookup)
	}
	return e
}

// Call is a call that was made.
type Call struct {
	ID witness.EvidenceID
	witness.ToolCall
}

// Contract is the calls that a run must make.
type Contract struct {
	Expected
	// Only makes any further call a finding.
	Only bool
}

// leaf is an expected call with the leaves that must come before it.
type leaf struct {
	Expected
	after []int
}

func (e Expected) flatten(leaves []leaf, after []int, optional bool) []leaf {
	if e.Optional = e.Optional || optional; e.Tool != "" {
		return append(leaves, leaf{e, after})
	}
	for _, member := range e.Group {
		first := len(leaves)
		leaves = member.flatten(leaves, after, e.Optional)
		for i := first; i < len(leaves) && !e.AnyOrder; i++ {
			after = append(slices.Clip(after), i)
		}
	}
	return leaves
}

func (l leaf) accepts(call Call) bool {
	return l.Tool == call.Tool && (l.Arguments.IsZero() || matcher.Matches(l.Arguments, call.Arguments))
}

// Findings judges calls, which are in the order that they were made.
func (c Contract) Findings(calls []Call) []witness.Finding {
	leaves := c.flatten(nil, nil, false)
	var findings []witness.Finding
	add := func(class witness.Class, tool string, id witness.EvidenceID, format string, args ...any) {
		findings = append(findings, witness.Finding{Class: class, Severity: witness.Critical, Tool: tool,
			CallID: id, Message: fmt.Sprintf(format, args...)})
	}
	taken := pairUp(leaves, calls)
	for i, l := range leaves {
		switch {
		case l.Optional || slices.Contains(taken, i):
		case slices.ContainsFunc(calls, func(call Call) bool { return call.Tool == l.Tool && !l.accepts(call) }):
			add(witness.MissingExpectedTool, l.Tool, "", "%s was called, but not with the expected arguments", l.Tool)
		default:
			add(witness.MissingExpectedTool, l.Tool, "", "an expected call of %s was not made", l.Tool)
		}
	}
	if len(findings) == 0 && !(&search{leaves: leaves, calls: calls, budget: searchBudget}).inOrder(nil) {
		early, late := disorder(leaves, taken)
		add(witness.OrderViolation, calls[early].Tool, calls[early].ID, "%s was called before %s, but is expected after it",
			calls[early].Tool, calls[late].Tool)
	}
	for i, call := range calls {
		if c.Only && taken[i] < 0 {
			add(witness.UnexpectedTool, call.Tool, call.ID, "%s was called, and is not among the expected calls", call.Tool)
		}
	}
	return findings
}

// pairUp gives each call the leaf that it meets, or -1: as many pairs as there can be, required leaves first.
func pairUp(leaves []leaf, calls []Call) []int {
	taken := slices.Repeat([]int{-1}, len(calls))
	var place func(l int, tried []bool) bool
	place = func(l int, tried []bool) bool {
		for _, free := range []bool{true, false} {
			for i, call := range calls {
				if tried[i] || free != (taken[i] < 0) || !leaves[l].accepts(call) {
					continue
				}
				if tried[i] = true; free || place(taken[i], tried) {
					taken[i] = l
					return true
				}
			}
		}
		return false
	}
	for _, optional := range []bool{false, true} {
		for l := range leaves {
			if leaves[l].Optional == optional {
				place(l, make([]bool, len(calls)))
			}
		}
	}
	return taken
}

// disorder returns two paired calls of which the first should have come after the second.
func disorder(leaves []leaf, taken []int) (early, late int) {
	for early, l := range taken {
		for late := early + 1; l >= 0 && late < len(taken); late++ {
			if slices.Contains(leaves[l].after, taken[late]) && !leaves[l].Optional && !leaves[taken[late]].Optional {
				return early, late
			}
		}
	}
	return 0, len(taken) - 1
}

const searchBudget = 200_000

// search looks for a way to meet the required leaves in their order.
type search struct {
	leaves []leaf
	calls  []Call
	budget int
}

// inOrder extends chosen, which holds a call for each leaf so far. With its budget spent, it accuses nobody.
func (s *search) inOrder(chosen []int) bool {
	if s.budget--; len(chosen) == len(s.leaves) || s.budget < 0 {
		return true
	}
	next := s.leaves[len(chosen)]
	if next.Optional {
		return s.inOrder(append(chosen, -1))
	}
	from := 0
	for _, earlier := range next.after {
		from = max(from, chosen[earlier]+1)
	}
	for i := from; i < len(s.calls); i++ {
		if next.accepts(s.calls[i]) && !slices.Contains(chosen, i) && s.inOrder(append(chosen, i)) {
			return true
		}
	}
	return false
}
