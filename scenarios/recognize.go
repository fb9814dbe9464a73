package scenarios

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness/value"
)

// A folder holds other files too. These tests tell them from one that was meant to run and has a mistake,
// which must be reported, or its checks would silently go unmade.

const expectedCall = "expectedCall"

var typeScriptConfig = regexp.MustCompile(`^[tj]sconfig(\..+)?\.json$`)

// isSuite reports whether a file is a list of cases, or a single case.
func isSuite(file value.Value) bool {
	return slices.ContainsFunc(file.Items(), func(c value.Value) bool {
		return expectsCalls(c) || hasAny(c, "messages", "functionName")
	}) ||
		expectsCalls(file) && !hasAny(file, "site", "steps", "include")
}

func expectsCalls(c value.Value) bool {
	return slices.ContainsFunc(c.Members(), func(m value.Member) bool {
		return resembles(m.Key, expectedCall) && !isScenarioKey(m.Key)
	})
}

var mainKeys = []string{"site", "steps", "expect", "task"}

func isJSON(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

func isOtherJSON(file value.Value) bool {
	return !isSuite(file) && !hasAny(file, mainKeys...) && !isMeantAsScenario(file)
}

// isMeantAsScenario looks at JSON that has none of a scenario's main keys.
func isMeantAsScenario(file value.Value) bool {
	// A tsconfig.json has an include too, of folders and patterns.
	includesScenario := !hasAny(file, "compilerOptions", "extends") && slices.ContainsFunc(oneOrMore(file.Get("include")),
		func(path value.Value) bool {
			return hasScenarioExtension(path.Str()) && !strings.Contains(path.Str(), "*")
		})
	holdsCalls := slices.ContainsFunc(file.Members(), func(m value.Member) bool {
		return slices.ContainsFunc(m.Value.Items(), func(item value.Value) bool { return hasAny(item, "call", expectedCall) })
	})
	return includesScenario || holdsCalls
}

// isTypeScriptConfig knows by its name a file that may have comments and trailing commas.
func isTypeScriptConfig(path string) bool { return typeScriptConfig.MatchString(filepath.Base(path)) }

// isFragment reports whether a file with no steps and no checks is only there to be included. An unknown key may be its steps.
func isFragment(file value.Value) bool {
	shares := hasAny(file, "server", "setup", "teardown", "observe", "tools", "policies", "browser") ||
		hasAny(file, LoginKeys...)
	return shares && !hasAny(file, "include") &&
		!slices.ContainsFunc(file.Keys(), func(key string) bool { return !isScenarioKey(key) })
}

func isScenarioKey(key string) bool {
	return slices.ContainsFunc(scenarioTable.Keys, func(known yamlnode.Key[*Scenario]) bool { return known.Name == key })
}

func hasAny(v value.Value, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return !v.Get(key).IsZero() })
}

func oneOrMore(v value.Value) []value.Value {
	if v.Kind() == value.List {
		return v.Items()
	}
	return []value.Value{v}
}

// resembles reports whether key is meant, or a slip of the keyboard away from it.
func resembles(key, meant string) bool {
	const slips = 2
	return len(key) <= len(meant)+slips && levenshtein.ComputeDistance(strings.ToLower(key), strings.ToLower(meant)) <= slips
}
