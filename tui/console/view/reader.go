package view

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
)

// Reader is a text that scrolls and can be searched, in a pager or in a pane. The zero Reader is ready to use.
type Reader struct {
	Search
	Scroll widget.Scroll

	doc *widget.Doc
	// hits are the lines that match, once searched is set, and at is the one that n and N have reached.
	hits     []hit
	at       int
	searched bool
	// seeking has the next frame scroll to that hit.
	seeking bool
}

// hit is a line that matches. Found covers its bytes after the indent.
type hit struct {
	widget.Part
	paragraph string
	found     []bool
}

// Rewrite has the text written again before it is next drawn.
func (r *Reader) Rewrite() { r.doc = nil }

// Type edits the search, which starts at the first line in sight.
func (r *Reader) Type(key tea.Msg) {
	r.Search.Type(key)
	r.find()
	r.at, r.seeking = max(0, slices.IndexFunc(r.hits, func(h hit) bool { return h.Line >= r.Scroll.Top() })), true
}

func (r *Reader) find() {
	r.hits, r.searched = nil, r.doc != nil
	if r.doc == nil || r.Query.Empty() {
		return
	}
	for _, paragraph := range r.doc.Paragraphs() {
		if strings.TrimSpace(paragraph.Text) == "" || !r.Query.Matches(paragraph.Text) {
			continue
		}
		found := r.Query.Found(paragraph.Text)
		// What matches by lacking a word is marked whole.
		if !slices.Contains(found, true) {
			found = slices.Repeat([]bool{true}, len(found))
		}
		for _, part := range paragraph.Parts {
			if own := found[part.From:part.To]; slices.Contains(own, true) {
				r.hits = append(r.hits, hit{part, paragraph.Text, own})
			}
		}
	}
	r.at = max(0, min(r.at, len(r.hits)-1))
}

// SearchKeys are those of the search, and of stepping through its matches.
func (r *Reader) SearchKeys() []Action {
	keys := r.Keys("search", r.find)
	if r.Typing || !r.On() {
		return keys
	}
	none := Unless(len(r.hits) > 0, "nothing matches")
	step := func(by int) func() tea.Cmd {
		return Now(func() { r.at, r.seeking = (r.at+by+len(r.hits))%len(r.hits), true })
	}
	return append([]Action{
		{Keys: []string{"n"}, Label: "n/N", Hint: "match", Help: "go to the search's next, its previous match",
			InBurst: true, Disabled: none, Run: step(1)},
		{Keys: []string{"N"}, InBurst: true, Disabled: none, Run: step(-1)},
	}, keys...)
}

// Clips offers the line that the search has reached, and the whole text.
func (r *Reader) Clips() []Clip {
	var clips []Clip
	if len(r.hits) > 0 {
		clips = append(clips, Clip{Name: "matching line", Text: strings.TrimSpace(r.hits[r.at].paragraph)})
	}
	if r.doc != nil {
		clips = append(clips, ClipOf(r.doc))
	}
	return clips
}

// Window returns the lines that show in that many cells. It calls write only if it has no text of that width.
func (r *Reader) Window(t *theme.Theme, width, height int, write func(*widget.Doc)) []string {
	if r.doc == nil || r.doc.Width != width {
		r.doc, r.searched = &widget.Doc{Theme: t, Width: width}, false
		write(r.doc)
	}
	if !r.searched {
		r.find()
	}
	r.Scroll.Window(r.doc.Lines, height)
	if r.seeking && len(r.hits) > 0 {
		around := min(2, (height-1)/2)
		r.Scroll.Reveal(r.hits[r.at].Line-around, r.hits[r.at].Line+around+1)
	}
	r.seeking = false
	lines := slices.Clone(r.Scroll.Window(r.doc.Lines, height))
	for i, h := range r.hits {
		if y, style := h.Line-r.Scroll.Top(), t.Found; y >= 0 && y < len(lines) {
			if i == r.at {
				style = t.WarnBadge
			}
			lines[y] = widget.Highlight(lines[y], style, func(at int) bool {
				return at >= h.Lead && at-h.Lead < len(h.found) && h.found[at-h.Lead]
			})
		}
	}
	return lines
}

// Tally counts the matches, for the edge of a box.
func (r *Reader) Tally(t *theme.Theme) string {
	switch {
	case r.Query.Empty():
		return ""
	case len(r.hits) == 0:
		return t.Warn.Draw("no match")
	default:
		return t.Warn.Draw(fmt.Sprintf("match %d of %d", r.at+1, len(r.hits)))
	}
}
