package reference

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"crosscheck/tui/cli"
)

func commands(t *testing.T, p *page) {
	// Flags take their defaults from the environment.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "CROSSCHECK_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", "~")
	root := cli.Tree()
	root.InitDefaultVersionFlag()
	all := family(root)

	p.paragraph("# Commands")
	var rows [][]string
	for _, cmd := range all {
		rows = append(rows,
			[]string{"[" + code(cmd.CommandPath()) + "](#" + strings.ReplaceAll(cmd.CommandPath(), " ", "-") + ")",
				prose(cmd.Short)})
	}
	p.table(rows, "Command", "Does")
	p.paragraph("`crosscheck completion SHELL` prints [completions](install.md#completions). " +
		"Every command takes `--help` and these flags. " +
		"A name in brackets is a variable that stands in for the flag.")
	flagTable(p, root.PersistentFlags())
	for _, cmd := range all {
		p.paragraph("## " + cmd.CommandPath())
		p.block("text", cmd.UseLine())
		p.paragraph(prose(cmp.Or(cmd.Long, cmd.Short+".")))
		if cmd.Example != "" {
			p.block("sh", strings.TrimSpace(strings.ReplaceAll(cmd.Example, "\n  ", "\n")))
		}
		if cmd == root {
			flagTable(p, cmd.LocalNonPersistentFlags())
		} else {
			flagTable(p, cmd.LocalFlags())
		}
	}
}

func family(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			all = append(all, family(child)...)
		}
	}
	return all
}

func flagTable(p *page, flags *pflag.FlagSet) {
	var rows [][]string
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		takes, usage := pflag.UnquoteUsage(flag)
		name, byDefault := strings.TrimSpace("--"+flag.Name+" "+takes), flag.DefValue
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if slices.Contains([]string{"false", "0", "0s", "[]"}, byDefault) {
			byDefault = ""
		}
		rows = append(rows, []string{code(name), code(byDefault), prose(usage)})
	})
	p.table(rows, "Flag", "Default", "Does")
}

func TestTheCommandsPageIsTheSameOnAnyMachine(t *testing.T) {
	var here, elsewhere page
	commands(t, &here)
	for _, name := range []string{"HOME", "CROSSCHECK_HOME", "CROSSCHECK_BROWSER", "CROSSCHECK_AGENT",
		"TMPDIR", "USER", "XDG_CONFIG_HOME"} {
		t.Setenv(name, "/elsewhere")
	}
	commands(t, &elsewhere)
	if here.String() != elsewhere.String() {
		t.Error("the page depends on the environment")
	}
}
