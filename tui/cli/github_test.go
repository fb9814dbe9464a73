package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crosscheck/tui/cli/clitest"
)

func TestTheJobsSummaryStaysWithinGitHubsLimit(t *testing.T) {
	t.Parallel()
	const limit = 1 << 20
	for room, want := range map[int]string{5000: "false success", 500: "There is no room for 1 more run", 20: "limit of 1 MiB"} {
		summary := filepath.Join(t.TempDir(), "summary.md")
		earlier := strings.Repeat("x", limit-room)
		if err := os.WriteFile(summary, []byte(earlier), 0o600); err != nil {
			t.Fatal(err)
		}
		cmd := clitest.NewHome(t).Command("run", "practice:store?fault=discount")
		var stderr strings.Builder
		cmd.Env, cmd.Stderr = append(cmd.Env, "GITHUB_STEP_SUMMARY="+summary), &stderr
		_ = cmd.Run() // the run fails
		data, err := os.ReadFile(summary)
		added, kept := strings.CutPrefix(string(data), earlier)
		if err != nil || !kept || len(data) > limit || !strings.Contains(added+stderr.String(), want) ||
			cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("with room for %d bytes: %v, %s, kept %t, added %.600q, warned %q", room, err,
				cmd.ProcessState, kept, added, &stderr)
		}
	}
}
