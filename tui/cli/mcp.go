package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	"crosscheck/runner/agent/attach"
	"crosscheck/runner/agent/mcpserver"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/runner/engine"
	"crosscheck/runner/server/httpapi"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// reachFlags say where an agent's side finds its console.
type reachFlags struct {
	url, session string
	toolsets     []string
}

func (r *reachFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.url, "url", os.Getenv("CROSSCHECK_URL"),
		"attach to the shared box at this `URL`, with the credential in CROSSCHECK_TOKEN (CROSSCHECK_URL)")
	cmd.Flags().StringVar(&r.session, "session", "", "work in the session of this `name` (default: the first)")
}

func (a *app) mcpCommand() *cobra.Command {
	var flags engineFlags
	var reach reachFlags
	var onTrial bool
	cmd := &cobra.Command{
		Use:   "mcp [TARGET]",
		Short: "Connect an agent to the console or a TARGET, by MCP on stdio",
		Long:  "Serve MCP on stdio. Bare, it attaches to the open console. With a TARGET it runs alone, with nobody to ask.",
		Args:  arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			misplaced := []string{"allow", "allow-commands", "connect", "headed", "site", "scenarios",
				"state", "header", "basic-auth", "trust-cert"}
			hint := "give a TARGET, or leave that to the console's operator"
			if len(args) == 1 {
				misplaced, hint = []string{"url", "session"}, "leave out the TARGET to attach to a console"
			}
			for _, name := range misplaced {
				if cmd.Flags().Changed(name) {
					return problem.New(fmt.Errorf("--%s means nothing here", name), hint)
				}
			}
			if len(args) == 1 {
				return a.serveAlone(cmd.Context(), &flags, args[0], reach.toolsets)
			}
			source, err := a.console(reach)
			if err != nil {
				return err
			}
			if onTrial {
				return serveStdio(cmd.Context(), mcpserver.Uncoached{Source: source})
			}
			return serveStdio(cmd.Context(), source)
		},
	}
	flags.addUnattended(cmd)
	flags.addScenarios(cmd)
	cmd.Flags().BoolVar(&onTrial, "on-trial", false, "give the client no instructions")
	cmd.Flags().Lookup("on-trial").Hidden = true
	reach.add(cmd)
	cmd.Flags().StringSliceVar(&reach.toolsets, "tools", nil,
		"offer these `toolsets`: page, incident, eval, claims (default: those that the target needs)")
	return cmd
}

func (a *app) serveAlone(ctx context.Context, flags *engineFlags, target string, toolsetNames []string) error {
	toolsets, err := agent.ParseToolsets(toolsetNames)
	if err != nil {
		return err
	}
	scenario, err := flags.resolveLive(target)
	if err != nil {
		return err
	}
	return a.withEngine(flags, func(*engine.Engine, *ledger.Ledger) error {
		b := flags.newBox(scenario)
		defer b.Close()
		source := b.Opening(scenario, toolsets)
		serving, stopServing := context.WithCancel(ctx)
		defer stopServing()
		opening, stopOpening := context.WithCancel(ctx)
		defer stopOpening()
		served := make(chan error, 1)
		go func() {
			served <- serveStdio(serving, source)
			// With no client, the command still says whether the page opens.
			if source.Used() {
				stopOpening()
			}
		}()
		err := b.Open(opening, witness.System, scenario, "")
		if err == nil {
			defer b.Engine.KeepAlive(ctx, b.Sessions...)()
			source.Finish(b.Sessions[0], nil)
			return <-served
		}
		if opening.Err() != nil {
			stopServing()
			return <-served
		}
		// A client hides why its server has ended, but shows a refused call.
		masker := b.Engine.Masker()
		source.Finish("", problem.New(fmt.Errorf("%s", masker.Text(err.Error())),
			strings.TrimPrefix(masker.Text(problem.Hint(err))+"; then restart this MCP server", "; then ")))
		if !source.Used() {
			stopServing()
		}
		return cmp.Or(<-served, err)
	})
}

func serveStdio(ctx context.Context, source mcpserver.Source) error {
	err := mcpserver.Serve(ctx, source, buildVersion(), &mcp.StdioTransport{})
	if errors.Is(err, io.EOF) || errors.Is(err, mcp.ErrConnectionClosed) || ctx.Err() != nil {
		return nil //nolint:nilerr // a client that leaves is how this command ends
	}
	return err
}

// console is the source of tools that an open console or a shared box serves.
func (a *app) console(reach reachFlags) (*mcpserver.Remote, error) {
	toolsets, err := agent.ParseToolsets(reach.toolsets)
	dial := func(ctx context.Context) (mcp.Transport, error) {
		return attach.Dial(ctx, a.home, attach.Greeting{Toolsets: toolsets, Session: reach.session})
	}
	if reach.url != "" && err == nil {
		dial = func(context.Context) (mcp.Transport, error) {
			return httpapi.Transport(reach.url, os.Getenv("CROSSCHECK_TOKEN"), reach.session, reach.toolsets)
		}
		_, err = dial(context.Background())
	}
	return &mcpserver.Remote{Version: buildVersion(), Dial: dial}, err
}

var agentToolName = regexp.MustCompile(`^[a-z0-9_]*$`)

func (a *app) callCommand() *cobra.Command {
	var name string
	var reach reachFlags
	for _, toolset := range agent.Toolsets {
		reach.toolsets = append(reach.toolsets, string(toolset))
	}
	cmd := &cobra.Command{
		Use:   "call TOOL [JSON]",
		Short: "Call one agent tool against the open console",
		Long: "Call one agent tool against the open console, as an agent, and print its result as JSON.\n" +
			"It exits 1 if the call was refused or failed, and 2 if no console is open.",
		Example: "  crosscheck call list_page_tools\n  crosscheck call apply_discount '{\"code\": \"SAVE20\"}'",
		Args:    arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			input, err := value.Parse([]byte(append(args, "{}")[1]))
			if err != nil || input.Kind() != value.Object {
				return problem.New(errors.New("the arguments are not a JSON object"), `write it as '{"name": "value"}'`)
			}
			// Interrupting the command withdraws its call.
			ctx, withdraw := context.WithCancelCause(context.WithoutCancel(cmd.Context()))
			defer withdraw(nil)
			context.AfterFunc(cmd.Context(), func() { withdraw(agent.ErrWithdrawn) })
			source, err := a.console(reach)
			if err != nil {
				return err
			}
			source.Attach(context.WithoutCancel(ctx), name)
			tool := args[0]
			// No agent tool has such a name, so it is a page's own name for one of its tools.
			if !agentToolName.MatchString(tool) {
				tool, input = pagetools.CallTool, value.ObjectOf(value.Field("name", value.Text(tool)),
					value.Field("arguments", input))
			}
			return printResult(source.Call(ctx, tool, input))
		},
	}
	cmd.Flags().StringVar(&name, "agent", "cli", "the agent's `name` in the ledger; a credential has its own")
	reach.add(cmd)
	return cmd
}

func printResult(result agent.Result) error {
	if err := printJSON(result.Value); err != nil {
		return err
	}
	switch {
	case witness.Code(result.Value.Get("code").Str()) == witness.CodeNoConsole:
		warn(problem.New(fmt.Errorf("%s", result.Value.Get("message").Str()), "open one with crosscheck TARGET"))
		return exitStatus(exitUnproven)
	case result.Failed:
		return exitStatus(1)
	default:
		return nil
	}
}
