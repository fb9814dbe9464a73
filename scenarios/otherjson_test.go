package scenarios_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crosscheck/scenarios"
	"crosscheck/scenarios/yamlnode"
)

func TestOnlyAScenarioIsHeldToTheLimitOnValues(t *testing.T) {
	many := "[" + strings.Repeat(`{"a": 1},`, yamlnode.MaxNodes) + "{}]"
	for key, skipped := range map[string]bool{"packages": true, "steps": false} {
		path := filepath.Join(t.TempDir(), "file.json")
		if err := os.WriteFile(path, []byte(`{"`+key+`": `+many+`}`), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := scenarios.LoadAll(path, scenarios.LoadOptions{})
		if err == nil || errors.Is(err, scenarios.ErrNotScenario) != skipped ||
			strings.Contains(err.Error(), "more than 20000 values") == skipped {
			t.Errorf("with the key %s: %v", key, err)
		}
	}
}
