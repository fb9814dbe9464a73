package scenarios_test

import (
	"slices"
	"strings"
	"testing"

	"crosscheck/scenarios"
)

func TestRewordingsAreFrozenInAFileAsItWasSaved(t *testing.T) {
	for name, c := range map[string]struct{ file, keeps string }{
		"plain":           {"# ours\nsite: practice:store\ntask: one\nrewordings: [two]", "# ours\n"},
		"a block between": {"task: one\nrewordings:\n- two\n\n# why\nsite: practice:store\n", "# why\nsite"},
		"Windows":         {"\ufeffsite: practice:store\r\ntask: one\r\nrewordings:\r\n  - two\r\n", "\"two\"\r\n"},
		"JSON":            {`{"site": "practice:store", "task": "one", "rewordings": ["two"]}`, `"site": `},
	} {
		const hostile = "three: \"#\"\nsteps: []"
		data, err := scenarios.WithRewordings([]byte(c.file), "a.yaml", []string{"two", hostile})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		s, err := scenarios.Parse(data, "a.yaml", ".", scenarios.LoadOptions{})
		if err != nil || !slices.Equal(s.Tasks, []string{"one", "two", hostile}) || !strings.Contains(string(data), c.keeps) {
			t.Errorf("%s became %q: %v", name, data, err)
		}
	}
	if data, err := scenarios.WithRewordings([]byte("{site: practice:store, task: one}"), "a.yaml",
		[]string{"two"}); err == nil {
		t.Errorf("a flow mapping became %q", data)
	}
}

func TestATaskIsChecked(t *testing.T) {
	for text, want := range map[string]string{`task: " "`: "must be text", "rewordings: [a]": "no task",
		"task: buy ${it}": "nothing sets the variable"} {
		if _, err := scenarios.Parse([]byte("site: practice:store\n"+text), "a.yaml", ".",
			scenarios.LoadOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}
