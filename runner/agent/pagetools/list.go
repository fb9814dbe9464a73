package pagetools

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

const (
	queryBytes     = 500
	siteCharacters = 2000
	// A tool that would fill a page alone is listed in this much.
	abridgedBytes = 6000
)

type listInput struct {
	Query  string `json:"query,omitempty" jsonschema:"list only the tools that have all these words in their name or description"`
	Name   string `json:"name,omitempty" jsonschema:"give only the tool with this name, in full"`
	Cursor string `json:"cursor,omitempty" jsonschema:"the next_cursor of an earlier result, to go on from there"`
}

type listing struct {
	Site  string        `json:"site"`
	Tools []value.Value `json:"tools"`
	// Part is a piece of the JSON of a tool that is too large for one result.
	Part string `json:"part,omitempty"`
	// Total counts the tools on all pages, where there is more than one.
	Total      int    `json:"total,omitempty"`
	NextCursor string `json:"next_cursor,omitempty"`
	// Reason says why there are no tools, or why some are left out.
	Reason string `json:"reason,omitempty"`
	Next   string `json:"next"`
}

// place is where in which list a result starts. As a cursor, it is all that the next request needs.
type place struct {
	query, name string
	// offset counts tools, or the bytes of a named one.
	offset int
	// passed is a checksum of the names before the offset, or of the named tool, so that no change makes a reader skip any.
	passed string
}

func (p place) cursor(offset int, passed string) string {
	kind, filter := "q", p.query
	if p.name != "" {
		kind, filter = "n", p.name
	}
	return fmt.Sprintf("%d:%s:%s:%s", offset, checksum(passed), kind, filter)
}

func checksum(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

func badListing(hint, format string, args ...any) error {
	return problem.New(engine.Refuse(witness.CodeInvalidArguments, format, args...), hint)
}

const startAgain = "call list_page_tools again with no cursor"

var errChanged = badListing(startAgain, "the page's tools have changed since that cursor was given")

func (in listInput) place() (place, error) {
	p := place{query: in.Query, name: in.Name, passed: checksum("")}
	if in.Cursor != "" {
		parts := strings.SplitN(in.Cursor, ":", 4)
		offset, err := strconv.Atoi(parts[0])
		if err != nil || offset < 0 || len(parts) < 4 {
			return p, badListing(startAgain, "the cursor is not the next_cursor of an earlier result")
		}
		if p = (place{query: parts[3], offset: offset, passed: parts[1]}); parts[2] == "n" {
			p.query, p.name = "", parts[3]
		}
	}
	switch {
	case in.Query != "" && in.Name != "":
		return p, badListing("leave one out", "query and name do not go together")
	case in.Query != "" && in.Query != p.query, in.Name != "" && in.Name != p.name:
		return p, badListing(startAgain, "the cursor belongs to another query or name")
	case len(p.query) > queryBytes:
		return p, badListing("give a few words", "a query may hold at most %d bytes", queryBytes)
	}
	return p, nil
}

func (t toolset) list(ctx context.Context, caller agent.Caller, in listInput) (listing, error) {
	from, err := in.place()
	if err != nil {
		return listing{}, err
	}
	session, err := t.engine.AwaitSession(ctx, caller.Session)
	if err != nil {
		return listing{}, err
	}
	session.Tools().AwaitFirst(ctx)
	tools := session.Tools().List(caller.Actor)
	result := listing{Site: escape.Clip(t.engine.Masker().Text(session.URL()), siteCharacters), Tools: []value.Value{},
		Reason: session.Tools().Unlisted(), Next: t.engine.Next(caller.Session).String()}
	switch {
	case len(tools) == 0:
		result.Reason = session.Tools().WhyNone(ctx)
	case from.name != "":
		err = result.one(tools, from)
	default:
		err = result.page(tools, from)
	}
	if result.NextCursor != "" {
		result.Next = "agent: there is more; call list_page_tools with next_cursor as cursor, " +
			"or narrow the list with query; " + result.Next
	}
	return result, err
}

func namesOf(tools []record.ListedTool) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	return names
}

// page lists as many of the matching tools as fit, in the page's order.
func (l *listing) page(all []record.ListedTool, from place) error {
	words := strings.Fields(strings.ToLower(from.query))
	tools := slices.DeleteFunc(slices.Clone(all), func(tool record.ListedTool) bool {
		text := strings.ToLower(tool.Name + " " + tool.Description)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
	before := func(offset int) string { return strings.Join(namesOf(tools[:offset]), "\n") }
	if from.offset > len(tools) || checksum(before(from.offset)) != from.passed {
		return errChanged
	}
	if len(tools) == 0 {
		l.Reason = strings.TrimSuffix(fmt.Sprintf("no tool has all those words, of the %d listed with no query; %s",
			len(all), l.Reason), "; ")
	}
	room := agent.PageBytes
	for i := from.offset; i < len(tools); i++ {
		shown, err := value.From(tools[i])
		if err != nil {
			return err
		}
		if len(shown.String()) >= agent.PageBytes {
			shown, _ = agent.Cut(shown, abridgedBytes)
			shown = shown.With("clipped", value.Boolean(true)).With("next",
				value.Text("agent: list_page_tools with this name gives all of it"))
		}
		if room -= len(shown.String()) + len(","); room < 0 {
			l.NextCursor = from.cursor(i, before(i))
			break
		}
		l.Tools = append(l.Tools, shown)
	}
	if len(l.Tools) < len(tools) {
		l.Total = len(tools)
	}
	return nil
}

// one gives a named tool, in parts if it is too large for a result.
func (l *listing) one(tools []record.ListedTool, from place) error {
	names := namesOf(tools)
	i := slices.Index(names, from.name)
	if i < 0 {
		name, hint := escape.Clip(from.name, valueCharacters), "list_page_tools with a query finds tools by their words"
		if l.Reason != "" {
			return problem.New(engine.Refuse(witness.CodeUnknownTool, "there is no tool %s in the list: %s", name, l.Reason),
				"the page must register fewer or smaller tools")
		}
		if nearest := problem.Nearest(name, names); nearest != "" {
			hint = "the nearest is " + nearest
		}
		return problem.New(engine.Refuse(witness.CodeUnknownTool, "the page has no tool %s", name), hint)
	}
	tool, err := value.From(tools[i])
	if err != nil {
		return err
	}
	whole := tool.String()
	switch {
	case from.offset == 0 && len(whole) < agent.PageBytes:
		l.Tools = append(l.Tools, tool)
		return nil
	case from.offset > len(whole) || from.offset > 0 && checksum(whole) != from.passed:
		return errChanged
	}
	l.Part = agent.Start(whole[from.offset:], agent.PageBytes)
	l.Reason = "the tool is too large for one result: its parts, joined in order, are its JSON"
	if end := from.offset + len(l.Part); end < len(whole) {
		l.NextCursor = from.cursor(end, whole)
	}
	return nil
}
