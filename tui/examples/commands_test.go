package examples

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"crosscheck/tui/cli"
)

var bareWord = regexp.MustCompile(`^[a-z-]+$`)

func TestCommandLinesParse(t *testing.T) {
	found := 0
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			for _, command := range b.invocations() {
				found++
				if err := parse(command.args); err != nil {
					t.Errorf("%s: crosscheck %s: %v", b.at, strings.Join(command.args, " "), err)
				}
			}
		}
	}
	atLeast(t, 25, found)
}

// parse does all that the command line does before it runs a command.
func parse(args []string) error {
	tree := cli.Tree()
	tree.InitDefaultHelpCmd()
	tree.InitDefaultCompletionCmd()
	tree.InitDefaultVersionFlag()
	cmd, rest, err := tree.Find(args)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil || cmd.Flags().Changed("help") {
		return err
	}
	// The top command would take a command that is gone for a target.
	if first := cmd.Flags().Arg(0); cmd.HasSubCommands() && bareWord.MatchString(first) {
		return fmt.Errorf("%s is no command; write a folder as ./%[1]s", first)
	}
	return cmp.Or(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

func TestBadCommandLinesAreNoticed(t *testing.T) {
	for _, line := range []string{"teleport", "run a.yaml --teleport", "case teleport", "doctor extra",
		"demo --pace slowly", "completion teleport"} {
		if parse(strings.Fields(line)) == nil {
			t.Errorf("crosscheck %s parses", line)
		}
	}
}
