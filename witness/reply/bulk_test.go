package reply_test

import (
	"strings"
	"testing"

	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

func TestWithoutBulkKeepsWhatAReplyClaims(t *testing.T) {
	bulky := `{"cart":{"total":20.00,"items":[` + strings.Repeat(`"mug",`, reply.Bulky/4) + `"pen"]},"tags":["a"]}`
	const brief, small = `{"cart":{"total":20.00},"tags":["a"]}`, `{"content":[{"type":"text","text":"done"}]}`
	for said, want := range map[string]string{bulky: brief,
		`{"content":[{"type":"text","text":` + value.Text(bulky).String() + `}]}`: brief, small: small} {
		if got := reply.Of(value.MustParse(said)).WithoutBulk().String(); got != want {
			t.Errorf("%.60s leaves %.100s", said, got)
		}
	}
}
