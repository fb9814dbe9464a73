package recording

import (
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/mask"
	"crosscheck/witness/value"
)

// Session is all that a recording is made from. Its values are not masked.
type Session struct {
	Name string
	// Document is the session's own scenario.
	Document value.Value
	judge.Run
	Sources []Source
	// Schemas are the tools' input schemas, by name.
	Schemas map[string]value.Value
	// Origin is where the site was opened.
	Origin string
	// Fresh says that each run finds the backend as new, and LogsIn that it takes up an account's state.
	Fresh, LogsIn bool
	Masker        *mask.Masker
}

// Source is an observer that a recording may use.
type Source struct {
	Name string
	// Declaration is the observer as a file has it.
	Declaration value.Value
	// Own marks an observer of the session's scenario, which was read around every call.
	Own bool
	// Now and Again are two readings with no call between them.
	Now, Again witness.Reading
	// Stranger is what an http observer reads without the session's cookies. It is absent where that failed.
	Stranger value.Value
}

// storagePath is where the effects of a call list the source's changes, or "".
func (s Source) storagePath() string {
	for kind, area := range storageAreas {
		if key := s.Declaration.Get(kind); !key.IsZero() {
			return value.KeyPath(area, key.Str())
		}
	}
	return ""
}

var storageAreas = map[string]string{"storage": "localStorage", "session_storage": "sessionStorage"}

// moving lists the paths that change with no call.
func (s Source) moving() (paths []string) {
	for _, change := range value.Diff(s.Name, s.Now.Value, s.Again.Value) {
		paths = append(paths, change.Path)
	}
	return paths
}
