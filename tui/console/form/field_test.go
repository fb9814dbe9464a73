package form

import (
	"testing"

	"crosscheck/witness/value"
)

func TestAnOptionalStringIsTypedAsText(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type": ["string", "null"]}`:                         "string",
		`{"anyOf": [{"not": {}}, {"type": "string"}]}`:         "string",
		`{"anyOf": [{"type": "integer"}, {"type": "null"}]}`:   "integer",
		`{"anyOf": [{"type": "integer"}, {"type": "string"}]}`: "",
	} {
		if got := kindOf(value.MustParse(schema)); got != want {
			t.Errorf("%s is typed as %q", schema, got)
		}
	}
}
