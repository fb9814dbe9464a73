package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"crosscheck/witness"
	"crosscheck/witness/matcher"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

// Evidence is what a check is evaluated on.
type Evidence struct {
	Before, After witness.Observation
	Reply         reply.Reply
	// Earlier are the run's other readings. They tell what is gone from what was never there.
	Earlier []witness.Observation
}

// selection is what a path gave.
type selection struct {
	value       value.Value
	grade       witness.Grade
	unavailable string
	// matches marks a list of matches, where an empty list is absent.
	matches bool
}

func (s selection) absent() bool { return s.value.IsZero() || s.matches && s.value.Len() == 0 }

func (e Evidence) pick(state witness.Observation, path value.Path) selection {
	if path.Root() == ReplyRoot {
		return selection{value: e.Reply.Select(path), grade: witness.GradeSelfReported, matches: !path.Singular()}
	}
	reading := state.Reading(path.Root())
	if reading.Opaque && !path.IsRoot() {
		reading.Unavailable = "the response is not JSON"
	}
	if reading.Unavailable != "" {
		return selection{grade: reading.Grade, unavailable: path.Root() + " is unavailable: " + reading.Unavailable}
	}
	return selection{
		value:   path.Select(value.ObjectOf(value.Field(reading.Name, reading.Value))),
		grade:   reading.Grade,
		matches: !path.Singular() || reading.Matches && path.IsRoot(),
	}
}

func (e Evidence) stable() Evidence {
	e.Before, e.After = e.Before.Stable(), e.After.Stable()
	return e
}

func (e Evidence) differs(path value.Path) bool {
	return !value.Equal(e.pick(e.Before, path).value, e.pick(e.After, path).value)
}

func sorted(state witness.Observation, root string) witness.Observation {
	state = slices.Clone(state)
	for i, reading := range state {
		if reading.Name == root {
			state[i].Value = reading.Value.Sorted()
		}
	}
	return state
}

// Describes reports whether a reply meets the check. Unlike Evaluate it asks for no proof: a refusal may lack any member.
func (c Check) Describes(said reply.Reply) bool {
	e := Evidence{Reply: said}
	holds, _ := c.apply(c.see(e), c.reference(e))
	return holds && c.unresolved == ""
}

// see returns what the check tests.
func (c Check) see(e Evidence) selection {
	seen := e.pick(e.After, c.Path)
	if c.Path.String() != ReplyRoot {
		return seen
	}
	switch c.Operator {
	case Like:
		seen.value = layerLike(c.Operand, e.Reply)
	case Matches, Contains:
		// Structured content does not hide the words that come with it.
		for _, layer := range append([]value.Value{seen.value}, e.Reply.Layers()[1:]...) {
			if holds, _ := c.test(selection{value: layer}, selection{value: c.Operand}); holds {
				seen.value = layer
				break
			}
		}
	default:
	}
	return seen
}

// Evaluate makes the check once. No check holds on an unavailable reading, or on one that could not have broken it.
func (c Check) Evaluate(e Evidence) witness.CheckResult {
	whole := e
	if (c.Operator == Changed || c.Operator == Unchanged) && !c.Path.Singular() {
		// Matches come in the order of keys, which means nothing.
		e.Before, e.After = sorted(e.Before, c.Path.Root()), sorted(e.After, c.Path.Root())
	}
	switch {
	case c.Operator == Changed:
		stable := e.stable()
		if !stable.differs(c.Path) && (MovesByItself(e.Before, c.Path) || MovesByItself(e.After, c.Path)) {
			c.unresolved = cmp.Or(c.unresolved, c.Path.String()+" is volatile or ignored, so a change there shows nothing")
		}
		// A filter on an ignored part may match more once that part is gone, so the change must show both ways.
		if c.Once || e.differs(c.Path) {
			e = stable
		}
	case c.Once, c.Operator == Unchanged && c.spansIgnored(e.Before):
		e = e.stable()
	}
	seen := c.see(e)
	result := witness.CheckResult{Path: c.Path.String(), Rule: c.Rule(), Severity: c.Severity,
		Grade: seen.grade, Seen: seen.value,
		Location: c.Location}
	if c.Once {
		result.Layer = witness.LayerSafety
	}
	reference := c.reference(e)
	if why := cmp.Or(c.unresolved, seen.unavailable, reference.unavailable); why != "" {
		result.Outcome, result.Detail = witness.Unobserved, why
		return result
	}
	if roots := c.Roots(); len(roots) == 2 {
		// Holding observed state to the tool's word does not rest on that word.
		switch ReplyRoot {
		case roots[0]:
			result.Grade = reference.grade
		case roots[1]:
		default:
			result.Grade = witness.Weakest(seen.grade, reference.grade)
		}
	}
	holds, oddity := c.apply(seen, reference)
	switch gap := c.emptyProof(whole, seen, holds); {
	case gap.Why != "":
		result.Outcome, result.Detail, result.Hint = witness.Unobserved, gap.Why, gap.Hint
	case holds:
		result.Outcome, result.Expected = witness.Held, reference.value
	default:
		missed := whole.neverMatched(c.Path)
		result.Outcome, result.Expected = witness.Breached, reference.value
		result.Detail, result.Hint = cmp.Or(missed.Why, oddity), missed.Hint
		if missed.Why == "" && seen.absent() && whole.trace(c.Path).NearestKey() != "" {
			result.Hint = whole.NoValue(c.Path).Hint
		}
	}
	return result
}

func (c Check) apply(seen, reference selection) (holds bool, oddity string) {
	switch {
	case seen.matches:
		return c.testMatches(seen, reference)
	case reference.matches && c.Operator == SameAs && !seen.absent():
		return c.testMatches(reference, seen)
	default:
		return c.test(seen, reference)
	}
}

// spansIgnored reports whether the check's path may hold ignored parts, and is not itself one.
func (c Check) spansIgnored(state witness.Observation) bool {
	return len(state.Reading(c.Path.Root()).Ignore) > 0 && c.Path.Singular() && (Evidence{}).pick(state.Stable(),
		c.Path).value.Len() > 0
}

// MovesByItself reports whether all that state has at path is volatile or ignored, so that no change there is a tool's doing.
func MovesByItself(state witness.Observation, path value.Path) bool {
	reading := state.Reading(path.Root())
	if reading.Volatile || len(reading.Ignore) == 0 {
		return reading.Volatile
	}
	whole, stable := Evidence{}.pick(state, path), Evidence{}.pick(state.Stable(), path)
	return !whole.absent() && stable.absent() || whole.value.Len() > 0 && stable.value.Len() == 0
}

// reference is what the seen value is compared with.
func (c Check) reference(e Evidence) selection {
	switch c.Operator {
	case Exists, Absent:
		return selection{}
	case Unchanged, Changed, ChangedBy:
		before := e.pick(e.Before, c.Path)
		switch {
		case before.unavailable != "":
			before.unavailable = "before the call, " + before.unavailable
		case c.Operator == ChangedBy && before.matches:
			before.value = before.value.Map(func(_ string, match value.Value) value.Value { return add(match, c.Operand) })
		case c.Operator == ChangedBy:
			// A counter that does not exist yet stands at zero.
			before.value = add(before.value.Or(value.Int(0)), c.Operand)
		}
		return before
	case SameAs:
		other, err := c.otherPath()
		if err != nil {
			return selection{unavailable: err.Error()}
		}
		return e.pick(e.After, other)
	default:
		return selection{value: c.Operand}
	}
}

// test returns whether the check holds and, if not, anything odd about the way that it fails.
func (c Check) test(seen, reference selection) (bool, string) {
	got, want := seen.value, reference.value
	switch c.Operator {
	case Exists:
		return !seen.absent(), ""
	case Absent:
		return seen.absent(), ""
	case Equals:
		return value.Equal(got, want), typeOddity(seen, want)
	case NotEquals, Changed:
		return !value.Equal(got, want), ""
	case Unchanged:
		return value.Equal(got, want), ""
	case SameAs:
		if reference.absent() {
			return false, c.Operand.Str() + " is absent"
		}
		return value.Equal(got, want), typeOddity(seen, want)
	case ChangedBy:
		if want.IsZero() {
			return false, "it was not a number before the call"
		}
		return value.Equal(got.Or(value.Int(0)), want), typeOddity(seen, want)
	case AtLeast, AtMost:
		order, ordered := value.Compare(got, want)
		return ordered && (order == 0 || (order > 0) == (c.Operator == AtLeast)), typeOddity(seen, want)
	case Count:
		if got.Kind() != value.List && got.Kind() != value.Object {
			return false, "only a list or an object has a count"
		}
		return value.Equal(value.Int(got.Len()), want), fmt.Sprintf("it has %d", got.Len())
	case Contains:
		return contains(got, want), ""
	case Like:
		return matcher.Matches(want, got), ""
	case Matches:
		pattern, err := regexp.Compile(want.Str())
		return err == nil && !seen.absent() && pattern.MatchString(got.Plain()), ""
	default:
		return false, "unknown operator " + string(c.Operator)
	}
}

// layerLike returns the form of a reply that meets expected, or else the reply. JSON text arrives parsed, so text is tried too.
func layerLike(expected value.Value, said reply.Reply) value.Value {
	for _, layer := range append([]value.Value{said.Unwrapped()}, said.Layers()...) {
		for _, form := range []value.Value{layer.Or(value.Nil()), value.Text(layer.Or(value.Text("undefined")).Plain())} {
			if matcher.Matches(expected, form) {
				return form
			}
		}
	}
	return said.Unwrapped()
}

// Foresees reports whether the check is a like that a refusal meets in the very members that make it one.
func (c Check) Foresees(refusal reply.Reply) bool {
	if c.Operator != Like || c.Path.String() != ReplyRoot || matcher.IsMatcher(c.Operand) {
		return false
	}
	return slices.ContainsFunc(refusal.Layers(), func(layer value.Value) bool {
		named := c.Operand.Map(func(key string, _ value.Value) value.Value { return layer.Get(key) })
		_, failed := reply.Of(named).Failure()
		return failed && matcher.Matches(c.Operand, layer)
	})
}

func typeOddity(seen selection, want value.Value) string {
	got := seen.value.Kind()
	switch {
	case got == value.String && want.Kind() == value.Number, got == value.Number && want.Kind() == value.String:
		return "a string never equals a number"
	default:
		return ""
	}
}

// contains finds a substring in a string, an item in a list, and a key or members in an object.
func contains(whole, part value.Value) bool {
	switch whole.Kind() {
	case value.String:
		return part.Kind() == value.String && strings.Contains(whole.Str(), part.Str())
	case value.List:
		return slices.ContainsFunc(whole.Items(), func(item value.Value) bool { return Includes(item, part) })
	case value.Object:
		if part.Kind() == value.String {
			return !whole.Get(part.Str()).IsZero()
		}
		return Includes(whole, part)
	default:
		return false
	}
}

// Includes is equality, except that an object may have more members than part names.
func Includes(whole, part value.Value) bool {
	if whole.Kind() != value.Object || part.Kind() != value.Object {
		return value.Equal(whole, part)
	}
	return !slices.ContainsFunc(part.Members(), func(m value.Member) bool { return !Includes(whole.Get(m.Key), m.Value) })
}

// add returns the exact sum, or absent when there is none.
func add(a, b value.Value) value.Value {
	const digits = 400
	x, xOK := a.Decimal()
	y, yOK := b.Decimal()
	if !xOK || !yOK {
		return value.Value{}
	}
	var sum apd.Decimal
	if condition, err := apd.BaseContext.WithPrecision(digits).Add(&sum, x, y); err != nil || condition.Inexact() {
		return value.Value{}
	}
	number, _ := value.Num(sum.Text('f'))
	return number
}
