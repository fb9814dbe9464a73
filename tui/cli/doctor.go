package cli

import (
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"crosscheck/runner/browser"
	"crosscheck/runner/doctor"
	"crosscheck/tui/console"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check that Crosscheck can work on this machine",
		Long: "Try the browser, WebMCP, the sandbox, the home folder and the terminal,\n" +
			"and say how to fix what does not work.\n" +
			"It exits 0 when Crosscheck can work here, warnings or not, and 1 when it cannot.",
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			report := doctor.Examine(cmd.Context(),
				doctor.Options{Browser: browser.Options{Path: a.browser}, Home: a.home, Terminal: describeTerminal()})
			// An interrupted check says nothing about the machine.
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			if !a.json {
				stdout().Doctor(report)
			} else if err := printJSON(report); err != nil {
				return err
			}
			if !report.Usable {
				return exitStatus(1)
			}
			return nil
		},
	}
}

func describeTerminal() doctor.Terminal {
	width, height, _ := term.GetSize(os.Stdout.Fd()) // with none, the size is zero
	least := console.SmallestSize()
	return doctor.Terminal{
		Attached: term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stdout.Fd()),
		Width:    width, Height: height, MinWidth: least.Width, MinHeight: least.Height, Getenv: os.Getenv,
	}
}
