//go:build realcli && unix

package worker

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"crosscheck/runner/agent/model/modeltest"
	"crosscheck/runner/engine/enginetest"
)

// TestClaudeCode needs crosscheck and claude on PATH. The model is scripted.
func TestClaudeCode(t *testing.T) {
	const agent = `cmd:claude -p --bare --tools "" --strict-mcp-config --mcp-config {mcp_config} --allowedTools mcp__page`
	server := modeltest.New(t, func(asked turn) answer {
		t.Logf("turn %d: tools %v, results %v", asked.Number, asked.Tools, asked.Results)
		if asked.Number == 0 && slices.Contains(asked.Tools, "mcp__page__add") && strings.Contains(asked.Task, "Add one.") {
			return answer{Calls: []call{{Name: "mcp__page__add"}}}
		}
		return answer{Text: "Done."}
	})
	server.RequireKey(testKey)
	site, home := enginetest.NewSite(t, enginetest.Pages{"/": page}, nil), t.TempDir()
	scenario := "site: " + site.URL +
		"/\ntask: Add one.\nobserve: {tally: {http: /state}}\nexpect: [{path: tally.n, equals: 1}]\n"
	enginetest.Must(t, os.WriteFile(filepath.Join(home, "task.yaml"), []byte(scenario), 0o600))
	run := exec.CommandContext(t.Context(), "crosscheck", "run", "task.yaml", "--allow", "add",
		"--max-time", "40s", "--agent", agent)
	run.Dir = home
	run.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "CROSSCHECK_BROWSER=" + os.Getenv("CROSSCHECK_BROWSER"),
		"ANTHROPIC_BASE_URL=" + server.URL, "ANTHROPIC_API_KEY=" + testKey,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1",
		"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS=1"} // the scripted model knows no beta
	output, err := run.CombinedOutput()
	t.Logf("%s", output)
	if err != nil || site.Writes() != 1 {
		t.Errorf("%d writes: %v", site.Writes(), err)
	}
}
