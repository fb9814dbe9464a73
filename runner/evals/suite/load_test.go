package suite_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/suite"
	"crosscheck/scenarios"
)

const oneStep = "steps: [{call: get_cart}]"

// load reads the folder "evals" among files. Text that starts with an arrow makes a link.
func load(t *testing.T, files map[string]string) []suite.Item {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		enginetest.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			enginetest.Must(t, os.Symlink(target, path))
		} else {
			enginetest.Must(t, os.WriteFile(path, []byte(text), 0o600))
		}
	}
	items, err := suite.Load([]string{filepath.Join(dir, "evals")}, scenarios.LoadOptions{Site: "practice:store"})
	enginetest.Must(t, err)
	return items
}

// wantItems takes, for each item, part of its error, or "runs".
func wantItems(t *testing.T, items []suite.Item, want ...string) {
	t.Helper()
	if len(items) != len(want) {
		t.Fatalf("got %+v, want %q", items, want)
	}
	for i, item := range items {
		if item.Err == nil && (want[i] != "runs" || len(item.Scenario.Steps) == 0) ||
			item.Err != nil && !strings.Contains(item.Err.Error(), want[i]) {
			t.Errorf("item %d is %+v, want %q", i, item, want[i])
		}
	}
}

func TestAFolderSkipsNothingThatWasMeantToRun(t *testing.T) {
	for name, c := range map[string]struct {
		file, text string
		want       []string
	}{
		"a misspelt suite":      {"x.json", `[{"expectedCalls": []}]`, []string{`no key "expectedCalls"`}},
		"a suite with no calls": {"x.json", `[{"messages": []}]`, []string{`no "expectedCall"`}},
		"a misspelt first case": {"x.json", `[{"expected_call": []}, {"expectedCall": {"functionName": "a"}}]`,
			[]string{"expected_call", "runs"}},
		"a wrapped suite":           {"x.json", `{"cases": [{"expectedCall": null}]}`, []string{"cases"}},
		"JSON with only an include": {"x.json", `{"include": "../shared/s.yaml"}`, []string{"runs"}},
		"misspelt steps in JSON":    {"x.json", `{"stesp": [{"call": "a"}]}`, []string{"stesp"}},
		"misspelt steps in YAML":    {"x.yaml", "observe: {p: {dom: p}}\nstesp: [{call: a}]", []string{"stesp"}},
		"a linked folder":           {"x", "-> ../shared", []string{"runs"}},
		"a broken link":             {"x", "-> ../gone", []string{"no file or folder"}},
		"a link that loops":         {"x", "-> .", nil},
		"a fragment":                {"x.yaml", "observe: {p: {dom: p}}", nil},
		"a tsconfig":                {"x.json", `{"include": ["src", "src/**/*.json"]}`, nil},
		"tools for a model":         {"x.json", `{"tools": [{"name": "a"}]}`, nil},
		"data":                      {"x.json", `[{"name": "mug"}]`, nil},
	} {
		t.Run(name, func(t *testing.T) {
			items := load(t, map[string]string{"evals/a.yaml": oneStep, "shared/s.yaml": oneStep, "evals/" + c.file: c.text})
			wantItems(t, items[1:], c.want...)
		})
	}
}

func TestACaseThatCannotBeReadStopsNoOther(t *testing.T) {
	items := load(t, map[string]string{"evals/x.json": `[
		{"name": "ahead", "expectedCall": [{"functionName": "a", "arguments": {"q": {"$pattern": "(?=x)"}}}]},
		{"expectedCall": [{"functionName": "a", "mockOutput": 1}]},
		{"expectedCall": [{"functionName": "a", "reslut": "ok"}]}]`})
	wantItems(t, items, "x.json:2", "runs", "reslut")
	if items[0].Scenario.Name != "ahead" {
		t.Errorf("the case is named %q", items[0].Scenario.Name)
	}
}
