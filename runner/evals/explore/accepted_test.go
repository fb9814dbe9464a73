package explore_test

import (
	"os"
	"strings"
	"testing"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/explore"
)

func TestAcceptedFindingsAreReadAsAnyFileIs(t *testing.T) {
	folder := t.TempDir()
	path, err := explore.Accept(folder, "a:threw")
	enginetest.Must(t, err)
	utf16 := "\xff\xfe" + strings.Join(strings.Split("b:threw\r\n", ""), "\x00") + "\x00"
	enginetest.Must(t, os.WriteFile(path, []byte(utf16), 0o600))
	_, err = explore.Accept(folder, "b:threw", "c:threw")
	if text, _ := os.ReadFile(path); err != nil || string(text) != "b:threw\nc:threw\n" {
		t.Errorf("a UTF-16 file became %q: %v", text, err)
	}
	enginetest.Must(t, os.WriteFile(path, []byte("b:threw\nc:threw # caf\xe9\n"), 0o600))
	if _, err = explore.Accept(folder, "d:threw"); err == nil || !strings.Contains(err.Error(), "line 2 is not UTF-8") {
		t.Errorf("a file in Windows-1252 gives %v", err)
	}
}
