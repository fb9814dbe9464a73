package evalsreport

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"crosscheck/witness/filetext"
)

// The most that a report may hold.
const (
	MaxBytes = 64 << 20
	MaxRows  = 10_000
	MaxDepth = 64
	// MaxCalls is for one trial, and MaxFieldBytes for one row's test or response.
	MaxCalls      = 200
	MaxFieldBytes = 1 << 20
)

type file struct {
	Config struct {
		Model   string `json:"model"`
		Backend string `json:"backend"`
	} `json:"config"`
	Results struct {
		Rows   rows `json:"results"`
		Trials *int `json:"testCount"`
		Passes *int `json:"passCount"`
		Fails  *int `json:"failCount"`
		Errors *int `json:"errorCount"`
	} `json:"results"`
}

// row is one step of one trial.
type row struct {
	Test     json.RawMessage `json:"test"`
	Response json.RawMessage `json:"response"`
	Outcome  string          `json:"outcome"`
	Run      int             `json:"runIndex"`
	Step     int             `json:"stepIndex"`
}

type rows []row

// UnmarshalJSON stops at the first row too many, before the rest take up memory.
func (r *rows) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if start, err := decoder.Token(); err != nil || start != json.Delim('[') {
		return errors.New("results.results is not a list")
	}
	for *r = nil; decoder.More(); {
		if len(*r) == MaxRows {
			return fmt.Errorf("it has more than %d rows", MaxRows)
		}
		var next row
		if err := decoder.Decode(&next); err != nil {
			return fmt.Errorf("row %d: %w", len(*r)+1, plainly(err))
		}
		*r = append(*r, next)
	}
	return nil
}

func decode(data []byte) (file, error) {
	var read file
	if len(data) > MaxBytes {
		return read, fmt.Errorf("it is larger than %d MB", MaxBytes>>20)
	}
	data, err := filetext.Decode(data)
	switch data = bytes.TrimSpace(data); {
	case err != nil:
		return read, err
	case len(data) == 0:
		return read, errors.New("it is empty")
	case data[0] == '[':
		return read, errors.New("it is a list, as a suite is, and not a report")
	case depthOf(data) > MaxDepth:
		return read, fmt.Errorf("it is nested more than %d levels deep", MaxDepth)
	}
	err = json.Unmarshal(data, &read)
	return read, plainly(err)
}

func depthOf(text []byte) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			depth++
			deepest = max(deepest, depth)
		case c == ']' || c == '}':
			depth--
		}
	}
	return deepest
}

// plainly keeps Go's type names out of an error.
func plainly(err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("it is cut short, or is not JSON, at byte %d", syntax.Offset)
	}
	mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err
	case mistyped.Field == "":
		return errors.New("an object was expected")
	default:
		return fmt.Errorf("%s has the wrong type", mistyped.Field)
	}
}
