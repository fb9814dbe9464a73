package escape_test

import (
	"testing"

	"crosscheck/witness/escape"
)

func TestClipBytesSplitsNoCharacter(t *testing.T) {
	for limit, want := range map[int]string{3: "ca…", 4: "caé…", 5: "caés"} {
		if got := escape.ClipBytes("caés", limit); got != want {
			t.Errorf("within %d bytes: got %q, want %q", limit, got, want)
		}
	}
}
