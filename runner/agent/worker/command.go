package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	program "crosscheck/runner/command"

	"crosscheck/scenarios/login"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

const (
	commandPrefix = "cmd:"
	taskMark      = "{task}"
	// exitTime is how long a command has to end once asked, and its children to let go of its output.
	exitTime = time.Second
)

// command is an agent that is a program of the operator's.
type command struct {
	line  string
	words []string
}

func parseCommand(line string) (Agent, error) {
	words, err := splitWords(line)
	if err != nil {
		return nil, err
	}
	if len(words) == 0 {
		return nil, problem.New(errors.New("no program is named"), "write cmd:PROGRAM ARGS")
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, problem.New(fmt.Errorf("there is no program %q to run", words[0]),
			"install it or give its path; no shell reads the command")
	}
	return command{strings.TrimSpace(line), words}, nil
}

func (c command) Name() string {
	name := commandPrefix + c.line
	for _, key := range c.keys() {
		name = strings.ReplaceAll(name, key, "…")
	}
	return name
}

// keys lists the providers' keys that the command gets. One may be on its line, as in env NAME=KEY PROGRAM.
func (c command) keys() (keys []string) {
	for _, variable := range append(os.Environ(), c.words...) {
		if name, key, _ := strings.Cut(variable, "="); len(key) >= shortestKey &&
			(strings.HasSuffix(name, "_API_KEY") || strings.HasSuffix(name, "AUTH_TOKEN")) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (c command) Work(ctx context.Context, job Job) (Outcome, error) {
	for _, key := range c.keys() {
		job.hide(key)
	}
	return job.run(ctx, filepath.Base(c.words[0]), c.execute)
}

// execute serves the view from a private folder for as long as the command runs.
func (c command) execute(ctx context.Context, v *view) (Outcome, error) {
	home, err := os.MkdirTemp("", "crosscheck-trial-")
	if err != nil {
		return Outcome{}, fmt.Errorf("make the agent's folder: %w", err)
	}
	defer os.RemoveAll(home)
	cmd, err := c.prepare(ctx, v.Task, home)
	if err != nil {
		return Outcome{}, err
	}
	session, err := v.Engine.Session(v.Session)
	if err != nil {
		return Outcome{}, err
	}
	cmd.Env = withoutLogin(cmd.Env, session.Login().Credentials().Settings)
	tools := &source{view: v}
	stop, err := tools.serve(ctx, home)
	if err != nil {
		return Outcome{}, err
	}
	defer stop()
	stdout, stderr := &transcript{say: v.say}, &transcript{say: func(string) {}}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	err = program.RunAlone(cmd)
	outcome := Outcome{Final: stdout.end()}
	switch {
	case tools.broken.Load() != nil:
		return outcome, *tools.broken.Load()
	case err != nil && errors.Is(context.Cause(ctx), errTimeLimit) && !tools.used.Load():
		return outcome, problem.New(fmt.Errorf("%s did not ask for the page's tools within %s", c.words[0], v.Limits.Time),
			"check that it runs unattended, and that its command line passes {mcp_config} on")
	case err != nil && ctx.Err() != nil:
		return outcome, ctx.Err()
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		const quotedCharacters = 300
		said := []rune(v.Engine.Masker().Text(strings.Join(strings.Fields(outcome.Final+" "+stderr.end()), " ")))
		quoted := escape.Line(string(said[max(0, len(said)-quotedCharacters):]))
		return outcome,
			problem.New(fmt.Errorf("%s", strings.TrimSuffix(fmt.Sprintf("%s: %v: %s", c.words[0], err, quoted), ": ")),
				"run the command by itself to see what it needs")
	case !tools.used.Load():
		v.note(witness.Warning,
			c.words[0]+" ended without asking for the page's tools; does its command line pass {mcp_config} on?")
	}
	return outcome, nil
}

// prepare writes the MCP configuration into home, and fills in the command.
func (c command) prepare(ctx context.Context, task, home string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find the crosscheck program: %w", err)
	}
	// The empty --url overrides a CROSSCHECK_URL from the agent's own settings, which would lead to a shared server.
	server := value.ObjectOf(value.Field("command", value.Text(self)),
		value.Field("args", value.ListOf(value.Text("mcp"), value.Text("--on-trial"), value.Text("--url="),
			value.Text("--home"), value.Text(home))))
	config := value.ObjectOf(value.Field("mcpServers", value.ObjectOf(value.Field("page", server))))
	configPath := filepath.Join(home, "mcp.json")
	if err := os.WriteFile(configPath, []byte(config.Indented()), 0o600); err != nil {
		return nil, fmt.Errorf("write the agent's MCP configuration: %w", err)
	}
	// One pass, so that a task that speaks of {mcp_config} stays as it is.
	fill := strings.NewReplacer(taskMark, task, "{mcp_config}", configPath, "{mcp_command}",
		escape.Shell(self, "mcp", "--on-trial", "--url=", "--home", home))
	var arguments []string
	for _, word := range c.words[1:] {
		arguments = append(arguments, fill.Replace(word))
	}
	cmd := exec.CommandContext(ctx, c.words[0], arguments...)
	// With its own home, an agent that runs crosscheck by itself reaches this trial rather than an open console.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), operatorsOwn), "CROSSCHECK_TASK="+task,
		"CROSSCHECK_MCP_CONFIG="+configPath, "CROSSCHECK_HOME="+home)
	cmd.WaitDelay = exitTime
	if !slices.ContainsFunc(c.words, func(word string) bool { return strings.Contains(word, taskMark) }) {
		cmd.Stdin = strings.NewReader(task + "\n")
	}
	return cmd, nil
}

// withoutLogin drops the variables that let one in to the site, with which an agent could go around the gate.
func withoutLogin(environment []string, way login.Settings) []string {
	secrets := append(way.Secrets(), way.BasicAuth)
	return slices.DeleteFunc(environment, func(variable string) bool {
		name, text, _ := strings.Cut(variable, "=")
		return name == "CROSSCHECK_BASIC_AUTH" || strings.HasPrefix(name, "CROSSCHECK_HEADER_") ||
			len(text) >= shortestKey && slices.Contains(secrets, text)
	})
}

// operatorsOwn reports whether a variable leads out of the trial or holds a credential of Crosscheck's.
func operatorsOwn(variable string) bool {
	return strings.HasPrefix(variable, "CROSSCHECK_URL=") || program.IsSecret(variable)
}
