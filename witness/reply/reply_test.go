package reply_test

import (
	"testing"

	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

func TestFailure(t *testing.T) {
	for said, want := range map[string]string{
		`{"success": false}`:                                                `{"success":false}`,
		`{"ok": false, "message": "no"}`:                                    "no",
		`{"status": "ERROR", "message": "no"}`:                              "no",
		`{"error": {"message": "no"}}`:                                      "no",
		`{"structuredContent": {"error": "no"}}`:                            "no",
		`{"isError": true, "content": [{"text": "no"}]}`:                    "no",
		`{"data": null, "errors": [{"message": "no"}]}`:                     `{"data":null,"errors":[{"message":"no"}]}`,
		`{"error": null}`:                                                   "",
		`{"error": ""}`:                                                     "",
		`{"error": false, "isError": false}`:                                "",
		`{"error": 0}`:                                                      "",
		`{"error": {}}`:                                                     "",
		`{"job": {"status": "error"}}`:                                      "",
		`{"file": "a.go", "errors": [{"message": "a lint result"}]}`:        "",
		`"Error: sold out"`:                                                 "Error: sold out",
		`{"content": [{"type": "text", "text": " ERROR: sold out"}]}`:       " ERROR: sold out",
		`{"content": [{"text": "The log:"}, {"text": "Error: disk full"}]}`: "",
		`"Errors found: 0"`:                                                 "",
		`"Sorry, that is sold out"`:                                         "",
		`{"status": "Failed", "reason": "no"}`:                              "no",
		`{"success": true, "status": "failed"}`:                             "",
		`{"success": true, "error": "the receipt was not sent"}`:            "",
		`{"isError": true, "structuredContent": {"success": true}}`:         `{"success":true}`,
	} {
		if reason, failed := reply.Of(value.MustParse(said)).Failure(); reason != want || failed != (want != "") {
			t.Errorf("%s gives %q, %t", said, reason, failed)
		}
	}
}

func TestAnMCPResultIsReadThrough(t *testing.T) {
	said := reply.Of(value.MustParse(`{"content": [{"type": "text", "text": "{\"total\": 20.00}"}]}`))
	if selected, claimed := said.Select(value.MustPath("reply.total")),
		said.Claim(value.MustPath("cart.total")); selected.String() != "20.00" || claimed.String() != "20.00" {
		t.Errorf("Select gives %s, and Claim %s", selected, claimed)
	}
}

func TestAFailedStatusIsDataToAReadOnlyTool(t *testing.T) {
	for said, want := range map[string]bool{
		`{"status": "failed"}`: false, `{"content": [{"text": "{\"status\": \"failed\"}"}]}`: false,
		`{"status": "error"}`: true, `{"success": false}`: true, `"Error: no such job"`: true,
	} {
		if _, failed := reply.Of(value.MustParse(said)).ReadFailure(); failed != want {
			t.Errorf("%s gives %t", said, failed)
		}
	}
}

func TestUnwrapped(t *testing.T) {
	for said, want := range map[string]string{
		`{"content": [{"type": "text", "text": "[]"}]}`:                                 `[]`,
		`{"content": [{"type": "text", "text": "no"}], "isError": true}`:                `"no"`,
		`{"content": [{"type": "text", "text": "one"}], "structuredContent": {"n": 1}}`: `{"n":1}`,
		`{"content": [{"text": "a"}, {"text": "b"}]}`:                                   `"a\nb"`,
		`{"content": [{"text": "a"}, {"text": "{}"}, {"type": "image"}]}`:               `["a",{},{"type":"image"}]`,
		`{"content": [{"id": 1, "text": "a row"}]}`:                                     `{"content":[{"id":1,"text":"a row"}]}`,
		`{"content": [], "page": 1}`:                                                    `{"content":[],"page":1}`,
		`{"content": "a note"}`:                                                         `{"content":"a note"}`,
		`"done"`:                                                                        `"done"`,
	} {
		if got := reply.Of(value.MustParse(said)).Unwrapped().String(); got != want {
			t.Errorf("%s gives %s", said, got)
		}
	}
}
