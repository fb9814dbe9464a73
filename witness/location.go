package witness

import (
	"errors"
	"strconv"
)

// Location is a place in a scenario file. It is zero for a scenario that has no file, such as a practice site's.
type Location struct {
	// File is the path as the command line gave it, or as an include led to it.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Where is FILE:LINE, FILE where there is no line, or "".
func (l Location) Where() string {
	if l.Line == 0 {
		return l.File
	}
	return l.File + ":" + strconv.Itoa(l.Line)
}

type locatedError struct {
	error
	at Location
}

func (e locatedError) Unwrap() error { return e.error }

// ErrorAt attaches a location to an error.
func ErrorAt(at Location, err error) error { return locatedError{err, at} }

// LocationOf returns the outermost location in err's chain, or the zero one.
func LocationOf(err error) Location {
	located, _ := errors.AsType[locatedError](err)
	return located.at
}
