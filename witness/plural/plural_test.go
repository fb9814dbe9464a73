package plural_test

import (
	"testing"

	"crosscheck/witness/plural"
)

func TestOnlyOneIsSingular(t *testing.T) {
	for want, got := range map[string]string{
		"0 calls":   plural.Count(0, "call"),
		"1 call":    plural.Count(1, "call"),
		"21 calls":  plural.Count(21, "call"),
		"1 entry":   plural.Irregular(int64(1), "entry", "entries"),
		"2 entries": plural.Irregular(int64(2), "entry", "entries"),
		"are":       plural.Form(2, "is", "are"),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
