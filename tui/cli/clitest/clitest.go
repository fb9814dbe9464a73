// Package clitest runs the real command line in tests: as a process, in a terminal, and as an MCP server.
package clitest

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"crosscheck/tui/cli"
	"crosscheck/witness/value"
)

// Patience is how long a test waits for an event before it fails. It is no measure of speed.
const Patience = 60 * time.Second

// Main runs a package's tests with the test binary on PATH as crosscheck. Call it from TestMain.
func Main(m *testing.M) {
	// A test's failing run must not report to the job that runs the tests.
	if filepath.Base(os.Args[0]) != "crosscheck" {
		_, _ = os.Unsetenv("GITHUB_ACTIONS"), os.Unsetenv("GITHUB_STEP_SUMMARY")
	}
	testscript.Main(m, map[string]func(){"crosscheck": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

// Home is one home folder, and the commands run in it.
type Home struct {
	t   *testing.T
	Dir string
}

// NewHome returns an empty home.
func NewHome(t *testing.T) Home { return Home{t, t.TempDir()} }

// Command returns a crosscheck command in this home.
func (h Home) Command(args ...string) *exec.Cmd {
	cmd := exec.Command("crosscheck", args...)
	cmd.Env = append(os.Environ(), "CROSSCHECK_HOME="+h.Dir, "TERM=xterm-256color")
	return cmd
}

// JSON runs a command with --json, and returns its document and exit status.
func (h Home) JSON(args ...string) (value.Value, int) {
	h.t.Helper()
	var stderr bytes.Buffer
	cmd := h.Command(append(args, "--json")...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		h.t.Fatal(err)
	}
	document, err := value.Parse(out)
	if err != nil {
		h.t.Fatalf("crosscheck %v printed no JSON document: %v\n%s%s", args, err, out, &stderr)
	}
	return document, cmd.ProcessState.ExitCode()
}

// Agent is an MCP client of crosscheck mcp.
type Agent struct {
	t *testing.T
	*mcp.ClientSession
}

// Agent starts crosscheck mcp with more arguments, and connects to it under a name.
func (h Home) Agent(name string, args ...string) Agent {
	h.t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: name}, nil)
	session, err := client.Connect(context.Background(),
		&mcp.CommandTransport{Command: h.Command(append([]string{"mcp"}, args...)...)}, nil)
	if err != nil {
		h.t.Fatal(err)
	}
	h.t.Cleanup(func() { _ = session.Close() })
	return Agent{h.t, session}
}

// Use calls a tool with arguments written as JSON, and returns its result.
func (a Agent) Use(tool, arguments string) value.Value {
	a.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	result, err := a.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: value.MustParse(arguments)})
	if err != nil {
		a.t.Fatalf("%s: %v", tool, err)
	}
	text := value.MustParse(result.Content[0].(*mcp.TextContent).Text)
	if structured, err := value.From(result.StructuredContent); err != nil || structured.Len() != text.Len() {
		a.t.Fatalf("%s: structured content %s differs from text %s", tool, structured, text)
	}
	return text
}

// Finish waits for a call's result, through any number of pending answers.
func (a Agent) Finish(result value.Value) value.Value {
	a.t.Helper()
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline); {
		if status := result.Get("status").Str(); status != "pending" && status != "running" {
			return result
		}
		result = a.Use("wait_for_call", `{"call_id":`+result.Get("call_id").String()+`}`)
	}
	a.t.Fatalf("the call never ended: %s", result)
	return result
}

// ToolNames lists the tools that the server offers.
func (a Agent) ToolNames() []string {
	a.t.Helper()
	var names []string
	for tool, err := range a.Tools(context.Background(), nil) {
		if err != nil {
			a.t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return names
}

// Want fails the test unless each path of document, given with the JSON that it must equal, does.
func Want(t *testing.T, document value.Value, pathsAndJSON ...string) {
	t.Helper()
	for i := 0; i < len(pathsAndJSON); i += 2 {
		path, want := pathsAndJSON[i], value.MustParse(pathsAndJSON[i+1])
		if got := value.MustPath(path).Select(document); !value.Equal(got, want) {
			t.Fatalf("%s is %s, want %s, in %s", path, got, want, document)
		}
	}
}
