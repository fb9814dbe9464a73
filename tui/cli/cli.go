// Package cli is the command line. Main runs it. Each command has a file of its own, and a place in the table in
// help.go.
package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"crosscheck/tui/printer"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

// version is set by the linker in a release.
var version string

// exitUnproven is the status of bad usage, unreadable input and inconclusive runs.
const exitUnproven = 2

// exitStatus ends a command that has already said what there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// app is the flags that every command takes.
type app struct {
	home    string
	browser string
	json    bool
}

// Main runs a command line and returns its exit status.
func Main(args []string) int {
	paceCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	a := &app{}
	root := a.commands()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	warn(err)
	// A bad flag can stop parsing before --json is reached.
	if a.json || slices.Contains(args, "--json") {
		type failure struct {
			Message string `json:"message"`
			Hint    string `json:"hint,omitempty"`
		}
		_ = printJSON(map[string]failure{"error": {err.Error(), problem.Hint(err)}}) // the status is 2 either way
	}
	return exitUnproven
}

func (a *app) commands() *cobra.Command {
	root := a.consoleCommand()
	root.Version = buildVersion()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd, "%v", err) })
	flags := root.PersistentFlags()
	flags.StringVar(&a.home, "home", defaultHome(), "`folder` of the ledger, its key and the agents' socket (CROSSCHECK_HOME)")
	flags.StringVar(&a.browser, "browser", os.Getenv("CROSSCHECK_BROWSER"), "`path` of Chromium or Chrome (CROSSCHECK_BROWSER)")
	flags.BoolVar(&a.json, "json", false, "print one JSON document and nothing else")
	a.addCommands(root)
	root.SetUsageTemplate(usageTemplate)
	return root
}

func defaultHome() string {
	user, _ := os.UserHomeDir() // with none, the working folder stands in
	return cmp.Or(os.Getenv("CROSSCHECK_HOME"), filepath.Join(user, ".crosscheck"))
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version)
	}
	return cmp.Or(version, "unknown")
}

func usageError(cmd *cobra.Command, format string, args ...any) error {
	return problem.New(fmt.Errorf(format, args...), "usage: "+cmd.UseLine()+"; --help says more")
}

// arguments accepts from least to most arguments; a negative most sets no limit.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(cmd, "%s needs more arguments", cmd.Name())
		case most >= 0 && len(args) > most:
			return usageError(cmd, "%s does not take the argument %q", cmd.Name(), args[most])
		default:
			return nil
		}
	}
}

func warn(err error) {
	fmt.Fprintln(os.Stderr, "crosscheck:", escape.Line(err.Error()))
	if hint := problem.Hint(err); hint != "" {
		fmt.Fprintln(os.Stderr, "hint:", escape.Line(hint))
	}
}

func printJSON[T any](document T) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := os.Stdout.WriteString(escape.JSON(out.String()))
	return err
}

func stdout() *printer.Printer { return printer.New(os.Stdout) }
