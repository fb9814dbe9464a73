package mirror_test

import (
	"regexp"
	"testing"

	"pgregory.net/rapid"

	"crosscheck/witness/mirror"
)

func TestNamesAreSafeAndKeepTheirMeaning(t *testing.T) {
	safe := regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)
	pageNames := rapid.OneOf(rapid.StringN(1, 60, -1), rapid.StringMatching(`(a{40})?(page_)?[aA][._-][bB](_2)?`))
	rapid.Check(t, func(t *rapid.T) {
		var names mirror.Names
		names.Reserve("a_b")
		given := map[string]string{}
		for _, pageName := range rapid.SliceOf(pageNames).Draw(t, "names") {
			given[pageName] = names.Of(pageName)
		}
		for pageName, name := range given {
			if original, _ := names.Original(name); original != pageName || names.Of(pageName) != name ||
				name == "a_b" || !safe.MatchString(name) {
				t.Fatalf("%q became %q, which means %q", pageName, name, original)
			}
		}
	})
}
