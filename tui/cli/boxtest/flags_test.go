//go:build linux

package boxtest

import (
	"strings"
	"testing"
)

func TestAFlagForHTTPIsNotIgnoredWithoutIt(t *testing.T) {
	t.Parallel()
	cmd := newBox(t).command("--http", "", "--agent-page")
	text, _ := cmd.CombinedOutput() // the status is checked
	if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(text), "need --http") {
		t.Errorf("it ended with %d: %s", cmd.ProcessState.ExitCode(), text)
	}
}
