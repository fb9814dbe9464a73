package scenarios

import (
	"cmp"
	"regexp"
	"strings"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// checkDraft is one check of a file. Each of its operators becomes a Check that starts from common.
type checkDraft struct {
	scope  scope
	common check.Check
	checks []check.Check
}

type checkKey = yamlnode.Key[*checkDraft]

// Operators come last, since each takes a copy of the keys before them.
var checkTable = yamlnode.Table[*checkDraft]{
	What:    "a check",
	Example: "{path: cart.total, equals: 20.00}",
	Keys: []checkKey{
		{Name: "path", Read: readCheckPath},
		{Name: "severity", Read: func(d *checkDraft, n *node) (err error) {
			d.common.Severity, err = yamlnode.OneOf(n, witness.Critical, witness.Warning, witness.Info)
			return err
		}},
		{Name: "within", Read: func(d *checkDraft, n *node) (err error) { d.common.Within, err = n.Duration(); return err }},
		{Name: "holds_for", Read: func(d *checkDraft, n *node) (err error) {
			d.common.HoldsFor, err = n.Duration()
			d.common.Brief = d.common.HoldsFor == 0
			return err
		}},
		operatorKey(check.Equals, anyOperand),
		operatorKey(check.NotEquals, anyOperand),
		operatorKey(check.Exists, trueOperand("absent: true")),
		operatorKey(check.Absent, trueOperand("exists: true")),
		operatorKey(check.Contains, partOperand),
		operatorKey(check.Count, countOperand),
		operatorKey(check.Unchanged, sinceEarlier(trueOperand("changed: true"))),
		operatorKey(check.Changed, sinceEarlier(trueOperand("unchanged: true"))),
		operatorKey(check.ChangedBy, sinceEarlier(numberOperand)),
		operatorKey(check.AtLeast, numberOperand),
		operatorKey(check.AtMost, numberOperand),
		operatorKey(check.Matches, patternOperand),
		operatorKey(check.SameAs, pathOperand),
		operatorKey(check.Like, func(_ *checkDraft, n *node) (value.Value, error) { return readMatcher(n) }),
	},
}

// readChecks reads one check or a list of them.
func readChecks(n *node, sc scope) ([]check.Check, error) {
	var checks []check.Check
	for _, item := range n.OneOrMore() {
		more, err := readCheck(item, sc)
		if err != nil {
			return nil, err
		}
		checks = append(checks, more...)
	}
	return checks, nil
}

// readCheck returns a Check for each operator of n.
func readCheck(n *node, sc scope) ([]check.Check, error) {
	draft := checkDraft{scope: sc,
		common: check.Check{Severity: witness.Critical, Within: check.DefaultWithin, Location: n.Location()}}
	if err := checkTable.Decode(n, &draft); err != nil {
		return nil, err
	}
	if draft.common.Path.IsZero() {
		return nil, n.Errorf("write it like "+checkTable.Example, `this check has no "path"`)
	}
	if len(draft.checks) == 0 {
		return nil, n.Errorf("add one of "+operatorNames(),
			"the check on %s has no operator, so it tests nothing", n.Get("path"))
	}
	return draft.checks, nil
}

func operatorNames() string {
	names := make([]string, len(check.Operators))
	for i, operator := range check.Operators {
		names[i] = string(operator)
	}
	return strings.Join(names, ", ")
}

func readCheckPath(d *checkDraft, n *node) (err error) {
	d.common.Path, err = d.scope.readPath(n)
	d.common.Template = d.scope.template(n)
	if err == nil && d.common.Path.IsRoot() && d.common.Path.Root() == check.PageRoot {
		return n.Errorf("use page.url or page.title", "a check cannot test the page as a whole")
	}
	return err
}

type operandReader func(*checkDraft, *node) (value.Value, error)

func operatorKey(operator check.Operator, read operandReader) checkKey {
	return checkKey{Name: string(operator), Read: func(d *checkDraft, n *node) (err error) {
		c := d.common
		c.Operator = operator
		c.Operand, err = read(d, n)
		d.checks = append(d.checks, c)
		return err
	}}
}

func anyOperand(_ *checkDraft, n *node) (value.Value, error) {
	if n.IsBlank() {
		return value.Value{}, n.Expected("a value", `write null or "" if you mean one of those`)
	}
	return n.Value()
}

func partOperand(d *checkDraft, n *node) (value.Value, error) {
	part, err := anyOperand(d, n)
	if err == nil &&
		(value.Equal(part, value.Text("")) || value.Equal(part, value.ObjectOf()) || value.Equal(part, value.ListOf())) {
		return part, n.Errorf("name the part to look for, or use exists: true", `"contains" has nothing to look for`)
	}
	return part, err
}

func trueOperand(opposite string) operandReader {
	return func(_ *checkDraft, n *node) (value.Value, error) {
		if yes, err := n.Bool(); err != nil || !yes {
			return value.Value{}, n.Expected("true", "write true without quotes; for the opposite, use "+opposite)
		}
		return value.Boolean(true), nil
	}
}

func numberOperand(_ *checkDraft, n *node) (value.Value, error) {
	if vars.IsWhole(n.Written()) {
		return n.Value()
	}
	return n.Number()
}

func countOperand(_ *checkDraft, n *node) (value.Value, error) {
	if vars.IsWhole(n.Written()) {
		return n.Value()
	}
	number, _ := n.Number()
	if decimal, ok := number.Decimal(); ok {
		if count, err := decimal.Int64(); err == nil && count >= 0 {
			return value.Int(int(count)), nil
		}
	}
	return value.Value{}, n.Expected("a whole number, 0 or more", "write it like count: 2, without quotes")
}

func patternOperand(_ *checkDraft, n *node) (value.Value, error) {
	pattern, err := n.Text()
	if err != nil {
		return value.Value{}, err
	}
	if _, err := regexp.Compile(withSampleValues(pattern)); err != nil {
		return value.Value{}, n.Rejected("a regular expression", err,
			"patterns are RE2, with no lookaround; contains looks for plain text")
	}
	return value.Text(pattern), nil
}

func pathOperand(d *checkDraft, n *node) (value.Value, error) {
	other, err := d.scope.readPath(n)
	written := cmp.Or(d.scope.template(n), other.String())
	if err == nil && written == cmp.Or(d.common.Template, d.common.Path.String()) {
		return value.Value{}, n.Errorf("name another path, or use unchanged: true", "%s is always the same as itself", n)
	}
	return value.Text(written), err
}

// sinceEarlier guards an operator that compares two readings.
func sinceEarlier(read operandReader) operandReader {
	return func(d *checkDraft, n *node) (value.Value, error) {
		if d.common.Path.Root() == check.ReplyRoot {
			return value.Value{}, n.Errorf("check an observer instead, or use equals",
				"a reply has no earlier reading to compare with")
		}
		if !d.scope.earlier {
			return value.Value{}, n.Errorf("move the check under expect, or use equals",
				"before the first call there is no earlier reading to compare with")
		}
		return read(d, n)
	}
}
