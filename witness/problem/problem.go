// Package problem pairs an error with the hint that names its fix.
package problem

import (
	"errors"
	"fmt"
)

type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }

// New formats an error, as fmt.Errorf does, that carries a hint.
func New(hint, format string, args ...any) error {
	return hinted{fmt.Errorf(format, args...), hint}
}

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
