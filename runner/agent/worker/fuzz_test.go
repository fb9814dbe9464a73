package worker

import (
	"slices"
	"testing"

	"crosscheck/witness/escape"
)

func FuzzWordsSurviveJoiningAndSplitting(f *testing.F) {
	f.Add(`agent --tools "" 'a b' c\ d "\$x\y"`, "it's")
	f.Add(`a "b`, "\n\\")
	f.Fuzz(func(t *testing.T, line, word string) {
		words, _ := splitWords(line)
		words = append(words, string([]rune(word)))
		if again, err := splitWords(escape.Shell(words...)); err != nil || !slices.Equal(again, words) {
			t.Errorf("%q came back as %q: %v", words, again, err)
		}
	})
}
