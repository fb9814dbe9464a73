package lint_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"crosscheck/witness/lint"
)

var update = flag.Bool("update", false, "rewrite the table of rules in the manual")

func TestManualListsEveryRule(t *testing.T) {
	const path, heading = "../../docs/lint.md", "## Rules\n\n"
	manual, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(manual), heading)
	want += heading + "| Rule | Severity | Finds | Fix |\n|---|---|---|---|\n"
	for _, rule := range lint.Rules {
		want += fmt.Sprintf("| `%s` | %s | %s | %s |\n", rule.ID, rule.Severity, rule.Summary, rule.Fix)
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(manual) != want {
		t.Fatal("docs/lint.md is out of date: run go test ./witness/lint -update")
	}
}
