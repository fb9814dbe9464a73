package cli

import (
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"
)

// addCommands groups the commands by job, in the order of the manual's tasks.
func (a *app) addCommands(root *cobra.Command) {
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Find lying tools", a.exploreCommand(), a.lintCommand(), a.auditCommand(), a.loginCommand())
	group("Test in CI", a.runCommand(), a.probeCommand(), a.mergeCommand(), a.diffCommand(), a.caseCommand())
	group("Watch an agent", a.mcpCommand(), a.callCommand())
	group("Measure agents", a.benchmarksCommand(), a.importCommand(), a.rewordCommand())
	group("Be on call", a.serveCommand(), a.selfCommand(), a.exportCommand())
	group("Demos and replays", a.demoCommand(), a.replayCommand())
	const last = "The ledger and this machine"
	group(last, a.runsCommand(), a.showCommand(), a.verifyCommand(), a.backupCommand(), a.pruneCommand(),
		a.doctorCommand())
	root.SetCompletionCommandGroupID(last)
}

func init() {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("columns", func() int {
		columns, _, _ := term.GetSize(os.Stdout.Fd()) // 0, when it is no terminal, wraps nothing
		return columns
	})
}

// usageTemplate leaves the console's flags out of the first page of help, which lists the commands.
const usageTemplate = `
{{- define "command"}}
  {{rpad .Name .NamePadding}} {{.Short}}
{{- end}}
{{- if and (not .HasParent) (not .Flags.Args) -}}
Start with:
{{.Example}}
{{- range $group := .Groups}}

{{.Title}}
{{- range $.Commands}}{{if eq .GroupID $group.ID}}{{template "command" .}}{{end}}{{end}}
{{- end}}

"crosscheck COMMAND --help" lists a command's flags, and
"crosscheck TARGET --help" those of the console. --version prints the version.
{{- else -}}
Usage:
  {{.UseLine}}
{{- if and .HasParent .HasExample}}

Examples:
{{.Example}}
{{- end}}
{{- if and .HasParent .HasAvailableSubCommands}}

Commands:
{{- range .Commands}}{{if .IsAvailableCommand}}{{template "command" .}}{{end}}{{end}}
{{- end}}

Flags:
{{.LocalFlags.FlagUsagesWrapped columns | trimTrailingWhitespaces}}
{{- if .HasAvailableInheritedFlags}}

Global Flags:
{{.InheritedFlags.FlagUsagesWrapped columns | trimTrailingWhitespaces}}
{{- end}}
{{- end}}
`
