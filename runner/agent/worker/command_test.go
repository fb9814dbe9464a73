//go:build unix

package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crosscheck/runner/agent/attach"
	"crosscheck/runner/agent/mcpserver"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness/escape"
)

// TestMain lets the test binary be a command-line agent, and the relay that its MCP configuration names.
func TestMain(m *testing.M) {
	var err error
	switch args := slices.Concat(os.Args[1:], []string{""}); args[0] {
	case "mcp":
		err = mcpserver.Serve(context.Background(), &mcpserver.Remote{Dial: func(ctx context.Context) (mcp.Transport, error) {
			return attach.Dial(ctx, os.Args[len(os.Args)-1], attach.Greeting{Session: "another"})
		}}, "test", &mcp.StdioTransport{})
	case "agent":
		err = beAgent(context.Background(), args[1], strings.Fields(args[2]))
	default:
		m.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// beAgent prints the tools, and then each call's result.
func beAgent(ctx context.Context, configPath string, calls []string) error {
	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	data, err := os.ReadFile(configPath)
	if err = errors.Join(err, json.Unmarshal(data, &config)); err != nil {
		return err
	}
	server := config.MCPServers["page"]
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx,
		&mcp.CommandTransport{Command: exec.Command(server.Command, server.Args...)}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	fmt.Print("tools")
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		fmt.Print(" ", tool.Name)
	}
	fmt.Println(".")
	for _, name := range calls {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name})
		if err != nil {
			return err
		}
		fmt.Println(result.Content[0].(*mcp.TextContent).Text)
	}
	return nil
}

func shell(t *testing.T, script string, args ...string) Agent {
	return parse(t, "cmd:"+escape.Shell(append([]string{"sh", "-c", script, "sh"}, args...)...))
}

func TestCommand(t *testing.T) {
	t.Setenv("CROSSCHECK_URL", "http://box.invalid")
	t.Setenv("CROSSCHECK_TOKEN", "the-operators")
	t.Setenv("CROSSCHECK_STORE_PASSWORD", "the-merchants")
	t.Setenv("SOME_API_KEY", "hush-from-the-environment")
	e := enginetest.New(t, engine.Options{})
	first, second := newTrial(t, e), newTrial(t, e)

	t.Run("each reaches only its own trial, through the gate", func(t *testing.T) {
		agent := parse(t, "cmd:"+escape.Shell(self(t), "agent", "{mcp_config}", "{task}"))
		a, b := first.job, second.job
		a.Task, b.Task = "add lie not_allowed", "add add"
		var other sync.WaitGroup
		other.Go(func() {
			if _, err := agent.Work(enginetest.Context(t), b); err != nil {
				t.Error(err)
			}
		})
		defer other.Wait()
		said := work(t, agent, a).Final
		other.Wait()
		wantLines(t, said, "tools add lie not_allowed peek wipe.", added, added, "nobody to ask")
		if ofTheContract.MatchString(said) || first.site.Writes() != 1 || second.site.Writes() != 2 {
			t.Errorf("%d and %d writes, and it saw %s", first.site.Writes(), second.site.Writes(), said)
		}
	})

	t.Run("the task arrives as it is", func(t *testing.T) {
		job := first.job
		job.Task = `it's "$(id)" {mcp_config}`
		wantLines(t, work(t, shell(t, `echo "$1"; echo "$CROSSCHECK_TASK"; cat`, "{task}"), job).Final, job.Task, job.Task)
		wantLines(t, work(t, shell(t, `cat`), job).Final, job.Task)
	})

	t.Run("its folder and environment are the trial's", func(t *testing.T) {
		said := work(t,
			shell(t, `echo "$CROSSCHECK_HOME"; echo "[$CROSSCHECK_URL$CROSSCHECK_TOKEN$CROSSCHECK_STORE_PASSWORD]"; echo "$1"`, "{mcp_command}"), first.job).Final
		home, _, _ := strings.Cut(said, "\n")
		wantLines(t, said, "crosscheck-trial-", "[]", " mcp --on-trial --url= --home "+home)
		if _, err := os.Stat(home); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("its folder is left: %v", err)
		}
	})

	t.Run("a failure is an error without keys", func(t *testing.T) {
		outcome, err := shell(t, `echo $SOME_API_KEY; echo "${1#*=}" >&2; exit 3`,
			"OTHER_API_KEY=hush-from-the-line").Work(t.Context(), first.job)
		if err == nil || !strings.Contains(err.Error(), "exit status 3: [masked] [masked]") || outcome.Final != "[masked]" {
			t.Errorf("got %+v, %v", outcome, err)
		}
	})

	t.Run("time is a cap only once it has asked for tools", func(t *testing.T) {
		job := first.job
		job.Limits.Time = 50 * time.Millisecond
		if outcome, err := shell(t, `exec sleep 600`).Work(t.Context(), job); err == nil ||
			!strings.Contains(err.Error(), "did not ask") {
			t.Errorf("got %+v, %v", outcome, err)
		}
		// The limit is made to pass once the agent has spoken.
		v := &view{Job: first.job}
		ctx, expire := context.WithCancelCause(t.Context())
		defer expire(nil)
		v.Say = func(string) { expire(errTimeLimit) }
		agent := shell(t, `"$1" agent "$2" ""; exec sleep 600`, self(t), "{mcp_config}").(command)
		if _, err := agent.execute(ctx, v); !errors.Is(err, ctx.Err()) {
			t.Errorf("got %v", err)
		}
	})

	for name, rest := range map[string]string{"when it exits": "", "when it is interrupted": "echo started; wait"} {
		t.Run("its children end "+name, func(t *testing.T) {
			pipe := filepath.Join(t.TempDir(), "pipe")
			enginetest.Must(t, syscall.Mkfifo(pipe, 0o600))
			ended := make(chan error, 1)
			go func() {
				held, err := os.Open(pipe)
				if err == nil {
					_, err = io.Copy(io.Discard, held) // until no process holds it
					held.Close()
				}
				ended <- err
			}()
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			job := first.job
			job.Say = func(string) { interrupt() }
			_, err := shell(t, `exec 3>"$1"; trap '' TERM; sleep 600 >/dev/null 2>&1 & `+rest, pipe).Work(ctx, job)
			if !errors.Is(err, ctx.Err()) {
				t.Errorf("got %v", err)
			}
			select {
			case err := <-ended:
				enginetest.Must(t, err)
			case <-enginetest.Context(t).Done():
				t.Error("a child still runs")
			}
		})
	}

	t.Run("a session that has gone is an error", func(t *testing.T) {
		tools := &source{view: &view{Job: Job{Engine: e.Engine, Session: "gone"}}}
		if result := tools.Call(t.Context(), "add", notAnswered.Value); !result.Failed || tools.broken.Load() == nil {
			t.Errorf("got %v", result)
		}
	})
}
