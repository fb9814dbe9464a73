package cli

import (
	"context"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	"crosscheck/runner/attach"
	"crosscheck/runner/engine"
	"crosscheck/runner/mcpserver"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

func (a *app) mcpCommand() *cobra.Command {
	var flags engineFlags
	var toolsetNames []string
	cmd := &cobra.Command{
		Use:   "mcp [TARGET]",
		Short: "Serve MCP on stdio",
		Long:  "Serve MCP on stdio. Bare, it attaches to the open console. With a TARGET it runs alone, with nobody to ask.",
		Args:  arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			toolsets, err := parseToolsets(toolsetNames)
			if err != nil {
				return err
			}
			if len(args) == 1 {
				return a.serveAlone(cmd.Context(), &flags, args[0], toolsets)
			}
			for _, name := range []string{"allow", "allow-commands", "headed", "scenarios", "site"} {
				if cmd.Flags().Changed(name) {
					return problem.New("give a TARGET, or leave that to the console's operator", "--%s means nothing when attaching to a console", name)
				}
			}
			return serveStdio(cmd.Context(), a.console(toolsets))
		},
	}
	flags.addUnattended(cmd)
	flags.addScenarios(cmd)
	cmd.Flags().StringSliceVar(&toolsetNames, "tools", nil, "offer these `toolsets` (default: those that the target needs)")
	return cmd
}

func (a *app) serveAlone(ctx context.Context, flags *engineFlags, target string, toolsets []agent.Toolset) error {
	scenario, err := flags.resolveLive(target)
	if err != nil {
		return err
	}
	return a.withEngine(flags, func(e *engine.Engine, _ *ledger.Ledger) error {
		l, err := openLive(ctx, e, flags, witness.System, scenario)
		if err != nil {
			return err
		}
		defer l.evals.Close()
		return serveStdio(ctx, l.source(toolsets))
	})
}

func serveStdio(ctx context.Context, source mcpserver.Source) error {
	err := mcpserver.Serve(ctx, source, buildVersion(), &mcp.StdioTransport{})
	if errors.Is(err, io.EOF) || errors.Is(err, mcp.ErrConnectionClosed) || ctx.Err() != nil {
		return nil //nolint:nilerr // a client that leaves is how this command ends
	}
	return err
}

// console is the source of tools that the open console serves.
func (a *app) console(toolsets []agent.Toolset) *mcpserver.Remote {
	return &mcpserver.Remote{Version: buildVersion(), Dial: func(ctx context.Context) (mcp.Transport, error) {
		return attach.Dial(ctx, a.home, attach.Greeting{Toolsets: toolsets})
	}}
}

func (a *app) callCommand() *cobra.Command {
	var name string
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
				return problem.New(`write it as '{"name": "value"}'`, "the arguments are not a JSON object")
			}
			// Interrupting the command withdraws its call.
			ctx, withdraw := context.WithCancelCause(context.WithoutCancel(cmd.Context()))
			defer withdraw(nil)
			context.AfterFunc(cmd.Context(), func() { withdraw(agent.ErrWithdrawn) })
			source := a.console(agent.Toolsets)
			source.Attach(context.WithoutCancel(ctx), name)
			return printResult(source.Call(ctx, args[0], input))
		},
	}
	cmd.Flags().StringVar(&name, "agent", "cli", "the agent's `name` in the ledger")
	return cmd
}

func printResult(result agent.Result) error {
	if err := printJSON(result.Value); err != nil {
		return err
	}
	switch {
	case witness.Code(result.Value.Get("code").Str()) == witness.CodeNoConsole:
		warn(problem.New("open one with crosscheck TARGET", "%s", result.Value.Get("message").Str()))
		return exitStatus(exitUnproven)
	case result.Failed:
		return exitStatus(1)
	default:
		return nil
	}
}
