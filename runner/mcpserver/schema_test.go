package mcpserver

import (
	"testing"

	"crosscheck/witness/value"
)

func TestAMirroredSchemaKeepsOnlyWhatRefusesNoGoodCall(t *testing.T) {
	const open = `{"type":"object","properties":{}}`
	for page, want := range map[string]string{
		`{"$schema":"` + dialect + `","properties":{"a":{}},"additionalProperties":false}`: `{"$schema":"` + dialect + `","type":"object","properties":{"a":{}},"additionalProperties":false}`,

		`{"$schema":"http://json-schema.org/draft-04/schema#"}`:               open,
		`{"patternProperties":{"^a":{}},"additionalProperties":false}`:        open,
		`{"$ref":"#/x","additionalProperties":false}`:                         open,
		`{"properties":{"a":{"$ref":"#/gone"}},"additionalProperties":false}`: open,
		`{"additionalProperties":{"type":"string"}}`:                          open,
	} {
		if got := mirroredSchema(value.MustParse(page)); !value.Equal(got, value.MustParse(want)) {
			t.Errorf("%s is mirrored as %s, not %s", page, got, want)
		}
	}
}
