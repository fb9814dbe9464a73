// Package check evaluates a contract's checks against observations. Check.Evaluate judges one observation. NewWatch
// follows a check over several, until it has a result.
package check

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// Operator is a check's test, named as in a scenario file.
type Operator string

// The operators.
const (
	Equals    Operator = "equals"
	NotEquals Operator = "not_equals"
	Exists    Operator = "exists"
	Absent    Operator = "absent"
	Contains  Operator = "contains"
	Count     Operator = "count"
	Unchanged Operator = "unchanged"
	Changed   Operator = "changed"
	ChangedBy Operator = "changed_by"
	AtLeast   Operator = "at_least"
	AtMost    Operator = "at_most"
	Matches   Operator = "matches"
	SameAs    Operator = "same_as"
	Like      Operator = "like"
)

// Operators lists every operator.
var Operators = []Operator{Equals, NotEquals, Exists, Absent, Contains, Count, Unchanged, Changed,
	ChangedBy, AtLeast, AtMost, Matches, SameAs, Like}

// The roots that a path may have without an observer.
const (
	PageRoot  = "page"
	ReplyRoot = "reply"
)

// DefaultWithin is how long a late write is waited for.
const DefaultWithin = 2 * time.Second

// Check is one test of one path.
type Check struct {
	Path     value.Path
	Operator Operator
	// Operand is a pattern for Matches and a path for SameAs, both as strings.
	Operand  value.Value
	Severity witness.Severity
	// Within is how long a failing check is read again. HoldsFor is how long a passing one must go on passing.
	Within   time.Duration
	HoldsFor time.Duration
	// Brief marks a check that passes at the first moment that it holds, and not at rest.
	Brief bool
	// Template is the path as written, if it has variables. Path has sample values for them until Resolve.
	Template string
	// Once marks the check that a retry changes nothing. It leaves out what moves by itself.
	Once bool
	// Drafted marks a check that an agent may have written, and which so must not read what is masked.
	Drafted bool
	// Location is where the check is written.
	Location witness.Location

	unresolved string
}

// Rule is the check's test in words.
func (c Check) Rule() string {
	words := strings.ReplaceAll(string(c.Operator), "_", " ")
	switch c.Operator {
	case Exists, Absent, Unchanged, Changed:
		return words
	case SameAs:
		return words + " " + c.Operand.Str()
	default:
		return words + " " + c.Operand.String()
	}
}

// Roots lists the roots that the check reads.
func (c Check) Roots() []string {
	if other, err := c.otherPath(); err == nil {
		return []string{c.Path.Root(), other.Root()}
	}
	return []string{c.Path.Root()}
}

// Relative reports whether the check compares with an earlier reading.
func (c Check) Relative() bool {
	return c.Operator == Unchanged || c.Operator == Changed || c.Operator == ChangedBy
}

// Hold is how long the check must go on passing: a late write could break one that asserts that nothing happened.
// local says that no server can write to what it reads.
func (c Check) Hold(local bool) time.Duration {
	assertsNothingHappened := c.needsValue() || c.asksForNothing()
	if c.HoldsFor == 0 && assertsNothingHappened && !local {
		return c.Within
	}
	return c.HoldsFor
}

// NotRun is the result of a check that was never made.
func (c Check) NotRun(why string) witness.CheckResult {
	return witness.CheckResult{Path: cmp.Or(c.Template, c.Path.String()), Rule: c.Rule(),
		Outcome: witness.NotRun, Severity: c.Severity, Detail: why,
		Location: c.Location}
}

// Unobservable returns the check as one that no reading can settle.
func (c Check) Unobservable(why string) Check {
	c.unresolved, c.Within = why, 0
	return c
}

func (c Check) otherPath() (value.Path, error) {
	if c.Operator != SameAs {
		return value.Path{}, errors.New("the check has one path")
	}
	return value.ParsePath(c.Operand.Str())
}
