package reference

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness/lint"
)

const folder = "../../docs/reference"

var update = flag.Bool("update", false, "rewrite docs/reference")

func TestTheReferenceIsCurrent(t *testing.T) {
	for name, write := range map[string]func(*testing.T, *page){
		"commands.md": commands, "keys.md": keys, "tools.md": tools, "rules.md": rules,
	} {
		t.Run(name, func(t *testing.T) {
			var p page
			p.paragraph("<!-- Written from the code by `make docs`. Do not edit. -->")
			write(t, &p)
			path, want := filepath.Join(folder, name), strings.TrimSpace(p.String())+"\n"
			if *update {
				enginetest.Must(t, os.WriteFile(path, []byte(want), 0o644))
			}
			if got, _ := os.ReadFile(path); string(got) != want {
				t.Errorf("docs/reference/%s is stale: run make docs", name)
			}
		})
	}
}

func rules(_ *testing.T, p *page) {
	p.paragraph("# Lint rules")
	p.paragraph("What [`crosscheck lint`](lint.md) looks for.")
	var rows [][]string
	for _, rule := range lint.Rules {
		rows = append(rows, []string{code(string(rule.ID)), fmt.Sprint(rule.Severity), prose(rule.Summary), prose(rule.Fix)})
	}
	p.table(rows, "Rule", "Severity", "Finds", "Fix")
}
