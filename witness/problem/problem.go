// Package problem pairs an error with the hint that names its fix.
package problem

import (
	"errors"
)

type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }

// New returns err with a hint, which says what to do about it.
func New(err error, hint string) error { return hinted{err, hint} }

// Hint returns the outermost hint in err's chain, or "".
func Hint(err error) string {
	if h, ok := errors.AsType[hinted](err); ok {
		return h.hint
	}
	return ""
}

// Sentence is err and its hint on one line, for places that show a single message.
func Sentence(err error) string {
	if hint := Hint(err); hint != "" {
		return err.Error() + "; " + hint
	}
	return err.Error()
}
