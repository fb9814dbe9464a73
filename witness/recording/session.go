package recording

import (
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/mask"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Session is all that a recording is made from. Its values are not masked.
type Session struct {
	Name string
	// Document is the session's own scenario.
	Document value.Value
	judge.Run
	Sources []Source
	// Tools are those that the page has now.
	Tools []record.ListedTool
	// Origin is where the site was opened.
	Origin string
	// Fresh says that each run gets a new backend, Resets that a command is taken to renew it, and LogsIn that a run
	// takes up an account's state.
	Fresh, Resets, LogsIn bool
	Masker                *mask.Masker
}

func (s Session) tool(name string) witness.Tool {
	for _, listed := range s.Tools {
		if listed.Name == name {
			return listed.Tool
		}
	}
	return witness.Tool{}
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

// is reports whether the source's declaration has a key, such as its kind.
func (s Source) is(key string) bool { return !s.Declaration.Get(key).IsZero() }

func (s Source) onPage() bool { return s.is("dom") || s.is("dom_all") }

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
