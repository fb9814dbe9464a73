//go:build realcli && unix

package cli_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"crosscheck/runner/agent/model/modeltest"
	"crosscheck/tui/cli/clitest"
	"crosscheck/witness/value"
)

// realClient is how to run a client program with a scripted model. In each text, MODEL stands for the model's URL and
// SITE for the page's.
type realClient struct {
	configFile, config string
	command, env       []string
}

var realClients = map[string]realClient{
	"claude": {
		"mcp.json", `{"mcpServers": {"crosscheck": {"command": "crosscheck", "args": ["mcp", "SITE"]}}}`,
		[]string{"-p", "Join.", "--bare", "--tools", "", "--strict-mcp-config", "--mcp-config",
			"mcp.json", "--allowedTools", "mcp__crosscheck"},
		[]string{"ANTHROPIC_BASE_URL=MODEL", "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"DISABLE_TELEMETRY=1",
			"DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS=1"},
	},
	"codex": {
		".codex/config.toml", `model = "scripted"
			model_provider = "scripted"
			check_for_update_on_startup = false
			web_search = "disabled"
			analytics.enabled = false
			feedback.enabled = false
			features = {apps = false, plugins = false, remote_plugin = false, daemon_auto_start = false, daemon_updates = false}
			model_providers.scripted = {name = "scripted", base_url = "MODEL/v1", env_key = "SCRIPTED_KEY"}
			[mcp_servers.crosscheck]
			command = "crosscheck"
			args = ["mcp", "SITE"]
			env_vars = ["CROSSCHECK_HOME", "CROSSCHECK_BROWSER", "CROSSCHECK_TOKEN"]
			default_tools_approval_mode = "approve"`,
		[]string{"exec", "--skip-git-repo-check", "Join."},
		[]string{"SCRIPTED_KEY=dummy"},
	},
	"gemini": {
		".gemini/settings.json", `{"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false}, "security": {"auth": {"selectedType": "gemini-api-key"}},
			"mcpServers": {"crosscheck": {"command": "crosscheck", "args": ["mcp", "SITE"], "trust": true,
				"env": {"CROSSCHECK_TOKEN": "$CROSSCHECK_TOKEN"}}}}`,
		[]string{"--model", "scripted", "--prompt", "Join."},
		[]string{"GOOGLE_GEMINI_BASE_URL=MODEL", "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true"},
	},
}

// TestRealClients needs claude, codex and gemini on PATH.
func TestRealClients(t *testing.T) {
	for program, client := range realClients {
		t.Run(program, func(t *testing.T) {
			var answered atomic.Bool
			script := func(turn modeltest.Turn) modeltest.Answer {
				t.Logf("tools %v, results %v", turn.Tools, turn.Results)
				if len(turn.Results) > 0 && strings.Contains(turn.Results[0], joined) {
					answered.Store(true)
				}
				for _, call := range []modeltest.Call{{Name: "_join", Arguments: joinArguments},
					{Name: "_call_page_tool", Arguments: inPageNames}} {
					for _, name := range turn.Tools {
						if strings.HasSuffix(name, call.Name) && len(turn.Results) == 0 {
							return modeltest.Answer{Calls: []modeltest.Call{{Name: name, Arguments: call.Arguments}}}
						}
					}
				}
				return modeltest.Answer{Text: "Done."}
			}
			model := modeltest.New(t, script).URL
			if program == "gemini" {
				model = urlOf(t, geminiModel(script))
			}
			client.run(t, program, strings.NewReplacer("MODEL", model, "SITE", urlOf(t, serveJoinPage)))
			if !answered.Load() {
				t.Error("the model never got the page's reply")
			}
		})
	}
}

func (c realClient) run(t *testing.T, program string, fill *strings.Replacer) {
	home := t.TempDir()
	file := filepath.Join(home, c.configFile)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(fill.Replace(c.config)), 0o600); err != nil {
		t.Fatal(err)
	}
	proxy := urlOf(t, func(w http.ResponseWriter, r *http.Request) {
		t.Logf("refused a request for %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	})
	ctx, cancel := context.WithTimeout(t.Context(), 2*clitest.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, c.command...)
	cmd.Dir, cmd.WaitDelay = home, clitest.Patience/10
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "CROSSCHECK_BROWSER=" + os.Getenv("CROSSCHECK_BROWSER"),
		"HTTPS_PROXY=" + proxy, "HTTP_PROXY=" + proxy, "NO_PROXY=127.0.0.1,localhost"}
	for _, variable := range c.env {
		cmd.Env = append(cmd.Env, fill.Replace(variable))
	}
	output, err := cmd.CombinedOutput()
	if t.Logf("%s", output); err != nil {
		t.Error(err)
	}
}

func urlOf(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// geminiModel speaks just enough of Gemini's own API for its client. It checks nothing.
func geminiModel(script func(modeltest.Turn) modeltest.Answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := value.ParseOrText(string(body))
		var turn modeltest.Turn
		for _, name := range value.MustPath("tools[*].functionDeclarations[*].name").Select(request).Items() {
			turn.Tools = append(turn.Tools, name.Str())
		}
		for _, result := range value.MustPath("contents[*].parts[*].functionResponse").Select(request).Items() {
			turn.Results = append(turn.Results, result.String())
		}
		answer := script(turn)
		part := fmt.Sprintf(`{"text": %q}`, answer.Text)
		for _, call := range answer.Calls {
			part = fmt.Sprintf(`{"functionCall": {"name": %q, "args": %s}}`, call.Name, call.Arguments)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w,
			`data: {"candidates": [{"content": {"role": "model", "parts": [%s]}, "finishReason": "STOP"}]}`+"\n\n", part)
	}
}
