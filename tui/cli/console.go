package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"slices"
	"sync"

	"github.com/charmbracelet/x/term"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent/attach"
	"crosscheck/runner/agent/mcpserver"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals"
	"crosscheck/runner/evals/explore"
	"crosscheck/runner/incident"
	"crosscheck/runner/server"
	"crosscheck/tui/console"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
)

func (a *app) consoleCommand() *cobra.Command {
	var flags engineFlags
	cmd := &cobra.Command{
		Use:   "crosscheck TARGET",
		Short: "Watch what a site's WebMCP tools really do",
		Long: "Crosscheck calls a site's WebMCP tools, or lets an agent call them, and shows\n" +
			"what each tool said beside what really changed. A TARGET is a URL, a folder,\n" +
			"an .html file, a scenario file, a folder of them or a practice site.",
		Example: "  crosscheck demo                    # see it work\n" +
			"  crosscheck explore practice:store  # find the tools that lie on a TARGET\n" +
			"  crosscheck https://your.site       # open the console on a TARGET",
		SuggestionsMinimumDistance: 2,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				if _, err := os.Stat(args[0]); err != nil && len(cmd.SuggestionsFor(args[0])) > 0 {
					return problem.New(fmt.Errorf("%q is no command, file or site", args[0]),
						"try crosscheck "+cmd.SuggestionsFor(args[0])[0])
				}
			}
			return arguments(0, 1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			return a.openConsole(cmd.Context(), &flags, args[0], nil)
		},
	}
	flags.addAttended(cmd)
	return cmd
}

const hintNoTerminal = "without one, use crosscheck run FILE or crosscheck mcp TARGET"

// openConsole opens the console on a target. show is nil unless a demo plays in it.
func (a *app) openConsole(ctx context.Context, flags *engineFlags, target string, show *showing) error {
	scenario, err := flags.resolveLive(target)
	if err != nil {
		return err
	}
	terminal, err := localTerminal(hintNoTerminal)
	if err != nil {
		return err
	}
	return a.withEngine(flags, func(_ *engine.Engine, store *ledger.Ledger) error {
		listener, err := attach.Listen(a.home)
		if err != nil {
			return err
		}
		defer listener.Close()
		fmt.Fprintln(os.Stderr, "Opening the site in a browser…")
		b := flags.newBox(scenario)
		if err := b.Open(ctx, localOperator(), scenario, ""); err != nil {
			return err
		}
		goodbye := func(run report.Run) { stdout().Farewell(run, " · crosscheck show "+run.ID+a.homeFlag()) }
		if show != nil {
			goodbye, terminal.Demo = a.demoFarewell, show.pacer
		}
		defer farewell(b, store, goodbye)
		defer b.Close()
		defer b.Engine.KeepAlive(ctx, b.Sessions...)()
		ctx, stop := context.WithCancel(ctx)
		var companions sync.WaitGroup
		defer companions.Wait()
		defer stop()
		companions.Go(func() { listener.Serve(ctx, serveAgents(b)) })
		if show != nil {
			companions.Go(func() { show.play(ctx, b) })
		}
		terminal.Operator, terminal.Exporter = localOperator(), localExporter(store)
		return runConsole(ctx, b, true, terminal)
	})
}

// localTerminal returns this process's terminal, or an error with that hint.
func localTerminal(hint string) (console.Options, error) {
	if !term.IsTerminal(os.Stdin.Fd()) || !term.IsTerminal(os.Stdout.Fd()) || os.Getenv("TERM") == "dumb" {
		return console.Options{}, problem.New(errors.New("the console needs a terminal"), hint)
	}
	return console.Options{Input: os.Stdin, Output: os.Stdout, Environ: os.Environ()}, nil
}

// runConsole runs one operator's console on a box. Only an approver's gets anything that acts.
func runConsole(ctx context.Context, b *server.Server, approver bool, options console.Options) error {
	operator, role := options.Operator, record.Viewer
	if approver {
		role = record.Approver
	}
	defer b.Engine.AttendAs(operator, role)()
	options.Feed, options.Evals = b.Engine, explore.Controls{Controls: evals.Controls{Service: b.Evals, Operator: operator}}
	options.Archive = b.Archive
	options.Tabs = slices.Concat(trialTabs(b, operator, approver), claimTabs(b, operator, approver))
	if !approver {
		return console.Run(ctx, options)
	}
	controls := b.Engine.Controls(operator)
	options.Controls, options.Incidents = controls, incident.Controls{Service: b.Incidents, Operator: operator}
	return cmp.Or(console.Run(ctx, options), controls.Close())
}

// farewell ends the session and says where its run can be found.
func farewell(b *server.Server, store *ledger.Ledger, say func(report.Run)) {
	session, err := b.Engine.Session(b.Sessions[0])
	if err == nil {
		err = session.Finish(context.Background())
	}
	if err != nil {
		warn(err)
		return
	}
	if run, err := findRun(store, session.Scope.Run); err == nil {
		say(run)
	}
}

func serveAgents(b *server.Server) func(context.Context, attach.Greeting, mcp.Transport) {
	return func(ctx context.Context, greeting attach.Greeting, transport mcp.Transport) {
		var source mcpserver.Source
		source, err := b.Source(greeting.Session, greeting.Toolsets)
		if err != nil {
			source = mcpserver.Refusing{Err: err}
		}
		// However an agent's connection ends, the console shows that it has gone.
		_ = mcpserver.Serve(ctx, source, buildVersion(), transport)
	}
}

func localOperator() witness.Actor {
	if me, err := user.Current(); err == nil && me.Username != "" {
		return witness.Operator.Named(me.Username)
	}
	return witness.Operator
}

// homeFlag is what a command needs to find this home, if that is not the default.
func (a *app) homeFlag() string {
	if a.home == defaultHome() {
		return ""
	}
	return " " + escape.Shell("--home", a.home)
}
