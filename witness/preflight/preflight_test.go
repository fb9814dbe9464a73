package preflight_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crosscheck/witness/preflight"
	"crosscheck/witness/value"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct{ schema, arguments, want string }{
		{`null`, `{"a": 1}`, ""},
		{`null`, `[]`, "must be an object"},
		{`{"properties": {"a": {"enum": ["small", "large"]}}}`, `{"a": "Larg"}`, `nearest allowed value is "large"`},
		{`{"properties": {"a": {"oneOf": [{"const": "red"}, {"const": "blue"}]}}}`, `{"a": "blu"}`,
			`nearest allowed value is "blue"`},
		{`{"properties": {"a": {"enum": ["🍕", "🍄"]}}}`, `{"a": "mushroom"}`, `not allowed; the allowed values are ["🍕","🍄"]`},
		{`{"properties": {"a": {"enum": ["🍕", "🍄"]}}}`, `{"a": "🍅"}`, "the allowed values are"},
		{`{"properties": {"a": {"enum": ["red", "green"]}}}`, `{"a": "purple"}`, "the allowed values are"},
		{`{"properties": {"a": {"enum": [100, 850]}}}`, `{"a": 900}`, "the allowed values are [100,850]"},
		{`{"properties": {"a": {"enum": [1, 2]}}}`, `{"a": "2"}`, "nearest allowed value is 2"},
		{`{"properties": {"a": {"items": {"maximum": 5}}}}`, `{"a": [1, 6]}`,
			"a[1] is 6; the nearest allowed value is the maximum, 5"},
		{`{"properties": {"a": {"type": "integer"}}}`, `{"a": "1"}`, "must be of type integer"},
		{`{"properties": {"a": {"type": "integer"}}}`, `{"a": 1.0}`, ""},
		{`{"properties": {"a": {"multipleOf": 0.01}}}`, `{"a": 19.99}`, ""},
		{`{"properties": {"query": {}}, "required": ["query"]}`, `{"q": 1}`, "query is required (the call has q"},
		{`{"properties": {"size": {}}, "additionalProperties": false}`, `{"sise": 1}`, "the nearest is size"},
		{`{"properties": {"a": {"pattern": "^(?=x)"}}}`, `{"a": "x"}`, ""},
		{`{"properties": {"a": {"type": "text"}, "b": {"type": "number", "required": true}}}`,
			`{"a": 1, "b": "2"}`, "argument b is"},
	} {
		schema, _ := preflight.Compile(value.MustParse(c.schema))
		if err := schema.Check(value.MustParse(c.arguments)); (err == nil) != (c.want == "") ||
			err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s against %s gives %v, want %q", c.arguments, c.schema, err, c.want)
		}
	}
}

func TestAReferenceToAFileIsNotFollowed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := preflight.Compile(value.ObjectOf(value.Field("$ref",
		value.Text("file://"+filepath.ToSlash(file))))); err == nil {
		t.Error("the file was read")
	}
}
