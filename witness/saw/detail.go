package saw

import (
	"fmt"
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

// detailCharacters is the most of one text or value in a line of detail.
const detailCharacters = 2000

// Group is what was seen on one channel.
type Group struct {
	// Channel is its name, in lower case.
	Channel string
	Lines   []string
}

// Detail lists all that was seen, by channel. Channels with nothing to show are left out.
func (s Seen) Detail() []Group {
	whole := func(c value.Change) string { return change(c, detailCharacters) }
	observed, onPage := s.withOneAddress()
	page := each(onPage, pageDetail)
	if s.MorePage > 0 {
		page = append(page, fmt.Sprintf("and %d more", s.MorePage))
	}
	uncaught := func(text string) bool { return slices.Contains(s.Exceptions, text) }
	groups := slices.DeleteFunc([]Group{
		{"observed", each(observed, whole)},
		{"page", page},
		{"looks", s.Looks},
		{"passing", each(s.Passing, func(c witness.PageChange) string { return passed(c, detailCharacters) + inFrame(c) })},
		{"storage", each(s.Storage, whole)},
		{"request", each(s.Requests, request)},
		{"socket", each(s.Messages, message)},
		{"dialog", each(s.Dialogs, dialog)},
		{"tools", s.tools()},
		{"exception", s.Exceptions},
		{"console", slices.DeleteFunc(slices.Clone(s.ConsoleErrors), uncaught)},
		{"out of sight", s.OutOfSight},
	}, func(g Group) bool { return len(g.Lines) == 0 })
	for i, g := range groups {
		// A change has two values, and a path.
		groups[i].Lines = each(g.Lines, func(line string) string { return escape.Clip(line, 3*detailCharacters) })
	}
	return groups
}

// Brief is Detail for a report with little room: at most that many lines of each channel, and a count of the rest.
func (s Seen) Brief(lines int) []Group {
	s.Page, s.MorePage = s.Page[:min(len(s.Page), lines)], s.MorePage+max(0, len(s.Page)-lines)
	groups := s.Detail()
	for i, g := range groups {
		if len(g.Lines) > lines+1 {
			groups[i].Lines = append(groups[i].Lines[:lines], fmt.Sprintf("and %d more", len(g.Lines)-lines))
		}
	}
	return groups
}

// pageDetail adds the text or value of a labelled part that came or went, which the line leaves out.
func pageDetail(c witness.PageChange) string {
	words := pageChange(c, detailCharacters)
	if text := c.Before + c.After; c.Kind != witness.Changed && c.Name != "" && text != "" && text != c.Name {
		words += ": " + content(c, text, detailCharacters)
	}
	return words + inFrame(c)
}

func inFrame(c witness.PageChange) string {
	if c.Frame == "" {
		return ""
	}
	return " in " + c.Frame
}
