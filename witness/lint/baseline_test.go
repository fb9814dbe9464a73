package lint_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"crosscheck/witness"
	"crosscheck/witness/lint"
)

func compare(old, now witness.Tool) []lint.Finding {
	return lint.Compare([]witness.Tool{old}, []witness.Tool{now})
}

func TestArgumentChanges(t *testing.T) {
	const harmless = "harmless-change"
	for _, c := range []struct{ old, now, forwards, backwards string }{
		{`{"type": "number"}`, `{"type": "number"}`, "", ""},
		{`{"type": "number"}`, `{"type": "integer"}`, "type-narrowed", harmless},
		{`{"type": "string"}`, `{"type": "string", "enum": ["a"]}`, "type-narrowed", harmless},
		{`{"maximum": 9}`, `{"maximum": 5}`, "type-narrowed", harmless},
		{`{"anyOf": [{"type": "string"}, {"type": "null"}]}`, `{"type": "string"}`, "type-narrowed", harmless},
		{`{"anyOf": [{"maximum": 9}, {"maxLength": 9}]}`, `{"anyOf": [{"maximum": 5}, {"maxLength": 9}]}`,
			"type-narrowed", harmless},
		{`{"enum": ["a", "b"]}`, `{"enum": ["a"]}`, "enum-value-removed", harmless},
		{`{"enum": ["a", "b"]}`, `{"oneOf": [{"const": "b"}, {"const": "a"}]}`, harmless, harmless},
		{`{"items": {"enum": ["a"]}}`, `{"items": {"enum": ["A"]}}`, "enum-value-removed " + harmless,
			"enum-value-removed " + harmless},
		{`{"properties": {"b": {}}}`, `{}`, "argument-removed", harmless},
		{`{"properties": {"b": {}}}`, `{"properties": {"b": {}}, "required": ["b"]}`, "argument-required", harmless},
		{`{"$ref": "#"}`, `{"$ref": "#", "description": "Itself"}`, harmless, harmless},
	} {
		old, now := withArgument("a", c.old), withArgument("a", c.now)
		wantRules(t, c.old+" to "+c.now, compare(old, now), c.forwards)
		wantRules(t, c.now+" to "+c.old, compare(now, old), c.backwards)
	}
}

func TestToolChanges(t *testing.T) {
	careful := tool("act")
	careful.Hints.Consequential = true
	wantRules(t, "a rename", compare(tool("act"), tool("do")), "tool-removed tool-added")
	wantRules(t, "a lost hint", compare(careful, tool("act")), "hint-dropped")
	wantRules(t, "a new hint", compare(tool("act"), careful), "harmless-change")
	wantRules(t, "a first argument", compare(tool("act"), withArgument("a", `{}`)), "harmless-change")
}

func TestBaselineAsPeopleSaveIt(t *testing.T) {
	for _, saved := range []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM)} {
		data, _ := saved.NewEncoder().Bytes([]byte("{\r\n\"tools\": [{\"name\": \"a\", \"description\": \"é\"}]}\r\n"))
		if tools, err := lint.ParseBaseline(data); err != nil || len(tools) != 1 || tools[0].Description != "é" {
			t.Errorf("%v: got %v, %v", saved, tools, err)
		}
	}
	for text, want := range map[string]string{"": "empty", "{\n\"caf\xe9": "line 2 is not UTF-8",
		"{\n\"tools\": [,": "line 2", `{"error": {}}`: "no list", `{"tools": [null]}`: "no list", `[]`: "no list"} {
		if _, err := lint.ParseBaseline([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
