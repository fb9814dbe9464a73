package lint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/filetext"
	"crosscheck/witness/value"
)

// ParseBaseline reads the tools of a saved Report.
func ParseBaseline(data []byte) ([]witness.Tool, error) {
	text, err := filetext.Decode(data)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("it is empty")
	}
	var saved Report
	err = json.Unmarshal(text, &saved)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n")), err)
	}
	if err != nil || saved.Tools == nil || slices.ContainsFunc(saved.Tools, func(t witness.Tool) bool { return t.Name == "" }) {
		return nil, errors.New("it has no list of named tools")
	}
	return saved.Tools, nil
}

// Compare reports how a surface has changed. What can break a caller or weaken a safeguard is an error.
func Compare(baseline, tools []witness.Tool) []Finding {
	var found findings
	before, after := Page{Tools: baseline}, Page{Tools: tools}
	for _, old := range baseline {
		now, kept := after.listed(old.Name)
		if !kept {
			found.add(toolRemoved, old.Name, "the tool is in the baseline, but not on the page")
			continue
		}
		found.compareHints(old.Name, old.Hints, now.Hints)
		if old.Description != now.Description {
			found.add(harmlessChange, old.Name, "the description has changed")
		}
		found.compareSchemas(old.Name, old.Schema, now.Schema)
	}
	for _, tool := range tools {
		if _, known := before.listed(tool.Name); !known {
			found.add(toolAdded, tool.Name, "the tool is not in the baseline")
		}
	}
	return found
}

func (f *findings) compareHints(tool string, old, now witness.Hints) {
	// Without this hint a call needs approval, so losing it weakens nothing.
	if old.ReadOnly && !now.ReadOnly {
		f.add(harmlessChange, tool, "readOnlyHint is gone")
	} else if now.ReadOnly && !old.ReadOnly {
		f.add(harmlessChange, tool, "readOnlyHint is new")
	}
	for _, safeguard := range []struct {
		name     string
		had, has bool
	}{
		{"consequentialHint", old.Consequential, now.Consequential},
		{"untrustedContentHint", old.UntrustedContent, now.UntrustedContent},
		{"the debugging hint", old.Debugging, now.Debugging},
		{"the wait for a person to submit", !old.Autosubmit, !now.Autosubmit},
	} {
		if safeguard.had && !safeguard.has {
			f.add(hintDropped, tool, "%s is gone", safeguard.name)
		} else if safeguard.has && !safeguard.had {
			f.add(harmlessChange, tool, "%s is new", safeguard.name)
		}
	}
}

func (f *findings) compareSchemas(tool string, old, now value.Value) {
	if value.Equal(old, now) {
		return
	}
	// No schema means no arguments.
	none := value.MustParse(`{"type": "object"}`)
	c := comparison{tool: tool, oldRoot: old, newRoot: now, followed: map[[2]string]bool{}}
	c.compare("", old.Or(none).With("type", none.Get("type")), now.Or(none).With("type", none.Get("type")))
	if len(c.findings) == 0 {
		c.add(harmlessChange, tool, "the schema is written differently")
	}
	*f = append(*f, c.findings...)
}
