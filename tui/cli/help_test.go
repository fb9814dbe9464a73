package cli_test

import (
	"strings"
	"testing"

	"crosscheck/tui/cli"
)

func help(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	root := cli.Tree()
	root.SetOut(&out)
	root.SetArgs(args)
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestHelpListsEveryCommandWithinEightyColumns(t *testing.T) {
	text := help(t, "--help")
	for _, cmd := range cli.Tree().Commands() {
		if !strings.Contains(text, "\n  "+cmd.Name()+" ") {
			t.Errorf("%s is in no group", cmd.Name())
		}
	}
	for line := range strings.SplitSeq(text, "\n") {
		if len(line) > 80 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestHelpWithATargetListsTheConsolesFlags(t *testing.T) {
	if text := help(t, "TARGET", "--help"); !strings.Contains(text, "--expire-after") {
		t.Errorf("got:\n%s", text)
	}
}
