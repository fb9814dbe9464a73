package agent

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"

	"crosscheck/witness"
)

// Cited is an argument that cites evidence: an id alone, or an id with a quote.
type Cited struct {
	ID    witness.EvidenceID `json:"id"`
	Quote string             `json:"quote"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Cited) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.ID) == nil {
		return nil
	}
	type withQuote Cited
	return json.Unmarshal(data, (*withQuote)(c))
}

func citedSchema() *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{
		{Type: "string"},
		{Type: "object", Required: []string{"id"},
			Properties: map[string]*jsonschema.Schema{"id": {Type: "string"}, "quote": {Type: "string"}}},
	}}
}
