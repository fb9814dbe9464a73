package lint_test

import (
	"slices"
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/lint"
	"crosscheck/witness/value"
)

func TestWhatClientsRefuseIsWarnedOf(t *testing.T) {
	for _, c := range []struct {
		property, want string
		form           bool
	}{
		{`"user[email]": {}`, "user[email]", true},
		{`"a": {"items": {"properties": {"first name": {}}}}`, "first name", false},
		{`"a": {"pattern": "(?=.*\\d)"}`, "a pattern with lookaround", true},
		{`"a": {"type": ["array", "null"]}`, "an array without items in a", false},
		{`"a": {"items": [{}, {}]}`, "a tuple in a", false},
		{`"a": {"prefixItems": [{}]}`, "a tuple in a", false},
	} {
		tool := witness.Tool{Name: "join", Form: c.form,
			Schema: value.MustParse(`{"type": "object", "properties": {` + c.property + `}}`)}
		found := lint.Check(lint.Page{Tools: []witness.Tool{tool}}).Findings
		if !slices.ContainsFunc(found, func(f lint.Finding) bool {
			return strings.HasPrefix(string(f.Rule), "non-portable-") && f.Severity == lint.Warning &&
				strings.Contains(f.Message, c.want)
		}) {
			t.Errorf("%s: no warning of %s in %v", c.property, c.want, found)
		}
	}
}
