package reply_test

import (
	"testing"

	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

func TestFailure(t *testing.T) {
	for said, want := range map[string]string{
		`{"success": false}`:                                         `{"success":false}`,
		`{"ok": false, "message": "no"}`:                             "no",
		`{"status": "ERROR", "message": "no"}`:                       "no",
		`{"error": {"message": "no"}}`:                               "no",
		`{"structuredContent": {"error": "no"}}`:                     "no",
		`{"isError": true, "content": [{"text": "no"}]}`:             "no",
		`{"data": null, "errors": [{"message": "no"}]}`:              `{"data":null,"errors":[{"message":"no"}]}`,
		`{"error": null}`:                                            "",
		`{"error": ""}`:                                              "",
		`{"error": false, "isError": false}`:                         "",
		`{"error": 0}`:                                               "",
		`{"error": {}}`:                                              "",
		`{"job": {"status": "error"}}`:                               "",
		`{"file": "a.go", "errors": [{"message": "a lint result"}]}`: "",
		`"Error: sold out"`:                                          "",
	} {
		if reason, failed := reply.Of(value.MustParse(said)).Failure(); reason != want || failed != (want != "") {
			t.Errorf("%s gives %q, %t", said, reason, failed)
		}
	}
}

func TestAnMCPResultIsReadThrough(t *testing.T) {
	said := reply.Of(value.MustParse(`{"content": [{"type": "text", "text": "{\"total\": 20.00}"}]}`))
	if selected, claimed := said.Select(value.MustPath("reply.total")), said.Claim(value.MustPath("cart.total")); selected.String() != "20.00" || claimed.String() != "20.00" {
		t.Errorf("Select gives %s, and Claim %s", selected, claimed)
	}
}

func TestAGistDropsOnlyWrapping(t *testing.T) {
	const block = `{"type":"text","text":"Added"}`
	if got := reply.Of(value.MustParse(`{"content":[` + block + `]}`)).Gist().Plain(); got != "Added" {
		t.Errorf("the gist is %s", got)
	}
	for _, whole := range []string{`{"content":[` + block + `],"isError":true}`, `{"content":[` + block + `,` + block + `]}`, `{"content":[{"type":"image"}]}`} {
		if got := reply.Of(value.MustParse(whole)).Gist().Plain(); got != whole {
			t.Errorf("the gist of %s is %s", whole, got)
		}
	}
}
