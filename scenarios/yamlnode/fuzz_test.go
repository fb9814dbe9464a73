package yamlnode_test

import (
	"regexp"
	"testing"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

var locatedError = regexp.MustCompile(`^f\.yaml:[1-9]\d*: [^\n\x1b]+$`)

// Drafts and frozen scenarios are kept as the JSON that Raw gives, and read again from it.
func FuzzWhatIsReadIsReadTheSameFromJSON(f *testing.F) {
	for _, seed := range []string{"a: &a {b: [1.50, ~, 007, 'x''y']}\nc:\n  <<: *a\n  d: |\n    text\n",
		`["\u00e9\t\"", !!str 1, 0x1F]`, "- - a\n  - ? b\n    : c", "a: [", "a:\n\t- b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := yamlnode.Parse([]byte(text), "f.yaml", env)
		if err != nil {
			if !locatedError.MatchString(err.Error()) || problem.Hint(err) == "" {
				t.Errorf("no line or no hint: %q", err)
			}
			return
		}
		readsAsItself(t, file.Root.Raw())
	})
}

func FuzzAnyTextSurvivesInJSON(f *testing.F) {
	for _, seed := range []string{"a: b # c", "\t\\\"'\r\n", "\u2028\u0085\ufeff\x7f😀", "<<", "%"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = string([]rune(text))
		readsAsItself(t, value.ObjectOf(value.Field(string([]rune(text[:min(len(text), 50)])), value.ListOf(value.Text(text)))))
	})
}

func readsAsItself(t *testing.T, v value.Value) {
	t.Helper()
	for _, written := range []string{v.String(), v.Indented()} {
		again, err := yamlnode.Parse([]byte(written), "f.yaml", env)
		if err != nil {
			t.Fatalf("%+q: %v", written, err)
		}
		if got := again.Root.Raw(); got.String() != v.String() {
			t.Fatalf("%+q is read as %+q", written, got)
		}
	}
}
