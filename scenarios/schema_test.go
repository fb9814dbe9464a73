package scenarios_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"crosscheck/scenarios"
	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

const schemaFile = "../docs/schemas/scenario.schema.json"

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// The parser lists a table's keys when it meets one that it does not know.
func TestTheSchemaHasTheParsersKeys(t *testing.T) {
	places := map[string]string{
		"": "%s", "folder": "site: {dir: ., %s}", "browser": "browser: {%s}", "server": "server: {%s}",
		"sources": "sources: {%s}", "observer": "observe: {a: {%s}}",
		"source": "sources: {loki: {%s}}",
		"check":  "expect: {%s}", "act": "setup: [{%s}]", "step": "steps: [{%s}]", "tool": "tools: {a: {%s}}",
		"expected_call": "expect_calls: [{%s}]",
		"policies":      "policies: {%s}", "fork": "fork: {%s}", "incident": "incident: {%s}",
		"metric": "incident: {metrics: {a: {%s}}}", "action": "incident: {actions: {a: {%s}}}",
	}
	for _, name := range []string{"clock", "logs", "alerts", "deploys", "recovered", "loss"} {
		places[name] = "incident: {" + name + ": {%s}}"
	}
	schema := value.MustParse(readText(t, schemaFile))
	for _, definition := range append(schema.Get("$defs").Members(), value.Field("", schema)) {
		properties := definition.Value.Get("properties")
		if properties.IsZero() {
			continue
		}
		_, err := scenarios.Parse(fmt.Appendf(nil, places[definition.Key], "unknown: 1"), "f.yaml", ".", scenarios.LoadOptions{})
		_, listed, _ := strings.Cut(problem.Hint(err), " are ")
		if got, want := slices.Sorted(slices.Values(properties.Keys())),
			slices.Sorted(strings.SplitSeq(listed, ", ")); !slices.Equal(got, want) {
			t.Errorf("%q has %q in the schema and %q in the parser (%v)", definition.Key, got, want, err)
		}
		for _, property := range properties.Members() {
			if property.Value.Get("description").IsZero() && !strings.Contains(property.Value.Get("$ref").Str(),
				"/properties/") {
				t.Errorf("%s.%s has no description", definition.Key, property.Key)
			}
		}
	}
}

func TestEveryScenarioInTheProjectFitsTheSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	block, checked := regexp.MustCompile("(?s)```yaml\n(.*?)```"), 0
	err = filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		var texts []string
		switch filepath.Ext(path) {
		case ".yaml":
			texts = []string{readText(t, path)}
		case ".md":
			for _, match := range block.FindAllStringSubmatch(readText(t, path), -1) {
				texts = append(texts, match[1])
			}
		}
		for _, text := range texts {
			// The docs also show parts of a scenario, and other programs' files.
			file, err := yamlnode.Parse([]byte(text), path, nil)
			if err != nil || !slices.ContainsFunc([]string{"site", "observe", "incident", "fork", "tools"},
				func(key string) bool { return file.Root.Get(key) != nil }) {
				continue
			}
			checked++
			document, _ := jsonschema.UnmarshalJSON(strings.NewReader(file.Root.Raw().String()))
			if err := schema.Validate(document); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
		return err
	})
	if err != nil || checked < 10 {
		t.Errorf("%d scenarios were checked: %v", checked, err)
	}
	if schema.Validate(map[string]any{"step": nil}) == nil {
		t.Error("the schema takes an unknown key")
	}
}

func TestAJSONScenarioMayNameItsSchema(t *testing.T) {
	if s := mustParse(t, `{"$schema": "scenario.schema.json", "name": "a"}`); s.Document.String() != `{"name":"a"}` {
		t.Errorf("the contract is %s", s.Document)
	}
}
