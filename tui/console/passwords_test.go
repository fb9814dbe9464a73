package console_test

import (
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestAPasswordIsNeverDrawn(t *testing.T) {
	t.Parallel()
	s := withTool(t, `{"properties":{"a":{"type":"string","format":"password"},"b":{"type":"string","writeOnly":true},
		"api_key":{"type":"string"},"user":{"type":"string"}}}`)
	u := sit(t, s, 80, 24)
	u.opensNote()
	u.press("ЖЖ1", tab, "ЖЖ22", tab, "ЖЖ333", tab, "ada")
	u.sees("[ada")
	if strings.Contains(u.bytes(), "Ж") {
		t.Errorf("a password was drawn:\n%s", u.screen())
	}
	u.press(enter)
	s.wantOrder(t, `note {"a":"ЖЖ1","b":"ЖЖ22","api_key":"ЖЖ333","user":"ada"}`)
}

// Only the page knows that a form's tool puts an argument in a password field.
func TestAFormForgetsWhatTheLedgerMasked(t *testing.T) {
	t.Parallel()
	s := withTool(t, `{"properties":{"user":{"type":"string"},"word":{"type":"string"}}}`)
	u := sit(t, s, 80, 24)
	u.opensNote()
	u.press("ada", tab, "sesame", enter)
	s.wantOrder(t, `note {"user":"ada","word":"sesame"}`)
	s.add(alice, record.CallStarted{ToolCall: witness.ToolCall{Tool: "note",
		Arguments: json(`{"user":"ada","word":"[masked]"}`)}})
	u.sees("[masked]")
	u.opensNote()
	u.press(tab, ctrlP, enter)
	s.wantOrder(t, `note {"user":"ada"}`)
}
