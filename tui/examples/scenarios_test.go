package examples

import (
	"path"
	"testing"

	"crosscheck/scenarios"
)

func TestScenariosLoad(t *testing.T) {
	found := 0
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			if !b.isScenario() {
				continue
			}
			found++
			text := b.text
			if !b.hasKey("site") {
				text += "\nsite: http://localhost:3000\n"
			}
			anyVariable := func(string) (string, bool) { return "example", true }
			if _, err := scenarios.Parse([]byte(text), "example.yaml", path.Join(root, path.Dir(p.name)),
				scenarios.LoadOptions{Env: anyVariable}); err != nil {
				t.Errorf("%s: %v", b.at, err)
			}
		}
	}
	atLeast(t, 10, found)
}
