package problem

import (
	"strings"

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
