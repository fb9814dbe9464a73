// Package check evaluates a contract's checks against observations.
package check

import (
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
	ChangedBy Operator = "changed_by"
	AtLeast   Operator = "at_least"
	AtMost    Operator = "at_most"
	Matches   Operator = "matches"
	SameAs    Operator = "same_as"
)

// Operators lists every operator.
var Operators = []Operator{Equals, NotEquals, Exists, Absent, Contains, Count, Unchanged, ChangedBy, AtLeast, AtMost, Matches, SameAs}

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
}
