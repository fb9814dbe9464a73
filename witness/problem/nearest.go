package problem

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Edit distance is quadratic, and words may come from a page.
const maxComparedBytes = 128

// Nearest returns the candidate that is fewest edits from word, or "" when there is none.
func Nearest(word string, candidates []string) string {
	best, bestDistance := "", -1
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(folded(word), folded(candidate))
		if bestDistance < 0 || distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// Near is Nearest among the candidates that resemble word: most letters are the same, or one starts the other.
func Near(word string, candidates []string) string {
	return Nearest(word, slices.DeleteFunc(slices.Clone(candidates), func(candidate string) bool {
		a, b := folded(word), folded(candidate)
		longest := max(utf8.RuneCountInString(a), utf8.RuneCountInString(b))
		return a == "" || b == "" ||
			!strings.HasPrefix(a, b) && !strings.HasPrefix(b, a) && 2*levenshtein.ComputeDistance(a, b) >= longest &&
				!IsSlip(a, b) || a != b && longest < 3
	}))
}

func folded(word string) string {
	return strings.ToLower(word[:min(len(word), maxComparedBytes)])
}

// IsSlip reports whether word could be meant, mistyped or written in another style, as userId is for user_id.
func IsSlip(word, meant string) bool {
	bare := strings.NewReplacer("_", "", "-", "")
	word, meant = bare.Replace(folded(word)), bare.Replace(folded(meant))
	slips := 1
	if len(meant) >= 5 && len(word) == len(meant) {
		slips = 2 // two letters that changed places
	}
	return levenshtein.ComputeDistance(word, meant) <= slips
}
