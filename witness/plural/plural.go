// Package plural puts a number before a noun, in the form that the number needs.
package plural

import "fmt"

// Count is a number with a noun whose plural adds an s: "1 call", "2 calls".
func Count[N int | int64](n N, noun string) string { return Irregular(n, noun, noun+"s") }

// Irregular is Count for words whose plural is spelt out: "1 entry", "2 entries".
func Irregular[N int | int64](n N, one, many string) string {
	return fmt.Sprintf("%d %s", n, Form(n, one, many))
}

// Form picks the words that agree with a number, and leaves the number out.
func Form[N int | int64](n N, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}
