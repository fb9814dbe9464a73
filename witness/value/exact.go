package value

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
	"github.com/theory/jsonpath"
)

// Numbers of up to this many digits each have a float of their own.
const shortNumber = 15

const (
	quotedToken = `"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`
	nameToken   = `[A-Za-z_[:^ascii:]][\w[:^ascii:]]*`
	numberToken = `-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?`
)

var pathToken = regexp.MustCompile(quotedToken + `|` + nameToken + `|` + numberToken)

// replaceCompared rewrites the numbers that a path's filters compare, and leaves its indexes, names and strings.
func replaceCompared(text string, replace func(number Value) string) string {
	if !strings.Contains(text, "?") {
		return text
	}
	var out strings.Builder
	done := 0
	for _, at := range pathToken.FindAllStringIndex(text, -1) {
		left, right := strings.TrimSpace(text[:at[0]]), strings.TrimSpace(text[at[1]:])
		compared := left != "" && strings.ContainsAny(left[len(left)-1:], "=<>") ||
			right != "" && strings.ContainsAny(right[:1], "=!<>")
		if number, ok := Num(text[at[0]:at[1]]); ok && compared {
			out.WriteString(text[done:at[0]] + replace(number))
			done = at[1]
		}
	}
	return out.String() + text[done:]
}

// exactly returns the query and the document for the JSONPath library, which compares numbers as floats.
// Each number in either is replaced by a float that keeps its order among all the others.
func (p Path) exactly(document Value) (*jsonpath.Path, any) {
	if p.filteredSegments() == 0 {
		return p.query, document.native(func(string) any { return nil })
	}
	literals := document.appendNumbers(nil)
	replaceCompared(p.text, func(number Value) string {
		literals = append(literals, number.text)
		return ""
	})
	floatOf := orderedFloats(literals)
	query, err := parseQuery(replaceCompared(p.text, func(number Value) string {
		return strconv.FormatFloat(floatOf(number.text), 'e', -1, 64)
	}))
	if err != nil {
		panic("a path that was read once cannot be read again: " + err.Error())
	}
	return query, document.native(func(literal string) any { return floatOf(literal) })
}

func (v Value) appendNumbers(literals []string) []string {
	if v.kind == Number {
		return append(literals, v.text)
	}
	for _, child := range v.All() {
		literals = child.appendNumbers(literals)
	}
	return literals
}

// orderedFloats gives each number its nearest float or, where a smaller number has taken that, the next free one.
func orderedFloats(literals []string) func(literal string) float64 {
	if !slices.ContainsFunc(literals, func(text string) bool {
		return len(text) > shortNumber || strings.ContainsAny(text, "eE")
	}) {
		return nearestFloat
	}
	type number struct {
		literal string
		exact   *apd.Decimal
	}
	var numbers []number
	floats := map[string]float64{}
	for _, literal := range literals {
		floats[literal] = nearestFloat(literal)
		if exact, ok := (Value{kind: Number, text: literal}).Decimal(); ok {
			numbers = append(numbers, number{literal, exact})
		}
	}
	slices.SortFunc(numbers, func(a, b number) int { return a.exact.Cmp(b.exact) })
	for i := 1; i < len(numbers); i++ {
		float := floats[numbers[i-1].literal]
		if numbers[i].exact.Cmp(numbers[i-1].exact) != 0 {
			float = max(floats[numbers[i].literal], math.Nextafter(float, math.Inf(1)))
		}
		floats[numbers[i].literal] = float
	}
	return func(literal string) float64 { return floats[literal] }
}

func nearestFloat(literal string) float64 {
	const largest = 1e300                       // leaves room above it
	float, _ := strconv.ParseFloat(literal, 64) // out of range gives an infinity
	return max(-largest, min(float, largest))
}
