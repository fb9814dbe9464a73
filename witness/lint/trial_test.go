package lint_test

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/lint"
)

func token(feature string, expiry int, more string) string {
	payload := fmt.Sprintf(`{"origin": %q, "feature": %q, "expiry": %d%s}`, "https://shop.example:443", feature, expiry, more)
	head := binary.BigEndian.AppendUint32(append([]byte{2}, make([]byte, 64)...), uint32(len(payload)))
	return base64.StdEncoding.EncodeToString(append(head, payload...))
}

func TestOriginTrial(t *testing.T) {
	const now = 1000
	good, old := token("WebMCP", now+1, ""), token("WebMCP", now, "")
	native := tool("act")
	native.Route = witness.RouteNative
	for _, c := range []struct{ url, tokens, want string }{
		{"https://shop.example/a", good, ""},
		{"https://shop.example/a", old + " junk " + good, ""},
		{"https://shop.example/a", old + " junk", "error trial-token-expired"},
		{"https://shop.example/a", "", "warning no-trial-token"},
		{"https://shop.example/a", good[:len(good)-4], "warning no-trial-token"},
		{"https://shop.example/a", token("Other", now+1, ""), "warning no-trial-token"},
		{"https://www.shop.example/", good, "warning no-trial-token"},
		{"https://www.shop.example/", token("WebMCP", now+1, `, "isSubdomain": true`), ""},
		{"https://myshop.example/", token("WebMCP", now+1, `, "isSubdomain": true`), "warning no-trial-token"},
		{"http://localhost:3000/", "", "info no-trial-token"},
		{"http://localhost:3000/", old, "info trial-token-expired"},
		{"http://localhost:3000/", good, ""},
	} {
		got := ""
		page := lint.Page{URL: c.url, Now: time.Unix(now, 0), TrialTokens: strings.Fields(c.tokens),
			Tools: []witness.Tool{native}}
		for _, f := range lint.Check(page).Findings {
			got += fmt.Sprint(f.Severity, " ", f.Rule)
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestMutingOneTool(t *testing.T) {
	mutes, err := lint.ParseMutes("# agreed\r\nno-hints one  # old\r\n")
	if err != nil {
		t.Fatal(err)
	}
	report := lint.Check(lint.Page{Tools: []witness.Tool{{Name: "one", Description: "A."}, {Name: "two", Description: "B."}}})
	if report.Mute(mutes); report.Muted != 1 || len(report.Findings) != 1 || report.Findings[0].Tool != "two" {
		t.Errorf("got %+v", report)
	}
}
