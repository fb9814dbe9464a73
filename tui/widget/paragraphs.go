package widget

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"crosscheck/tui/cells"
	"crosscheck/tui/theme"
)

// Paragraph is lines of a Doc as they were before wrapping, without their styles.
type Paragraph struct {
	Text  string
	Parts []Part
}

// Part is one line's share of a paragraph: Text[From:To], which stands in that line after Lead bytes of indent.
type Part struct{ Line, Lead, From, To int }

// Paragraphs undoes the wrapping, so that a search or a copy does not depend on where lines were broken.
func (d *Doc) Paragraphs() []Paragraph {
	var all []Paragraph
	var text strings.Builder
	previous := ""
	for i, line := range d.Lines {
		line = ansi.Strip(line)
		rest := strings.TrimLeft(line, " ▎")
		lead := line[:len(line)-len(rest)]
		if i == 0 || !wrapped(previous, rest, Width(lead), d.Width) {
			all, rest = append(all, Paragraph{}), line
			text.Reset()
		}
		p, from := &all[len(all)-1], text.Len()
		text.WriteString(rest)
		p.Text, p.Parts = text.String(), append(p.Parts, Part{i, len(line) - len(rest), from, text.Len()})
		previous = line
	}
	return all
}

// wrapped reports whether Wrap broke line before next: after a space, or inside a word of more than half its room.
func wrapped(line, next string, indent, width int) bool {
	if next == "" || strings.HasSuffix(line, "  ") {
		return false
	}
	if strings.HasSuffix(line, " ") {
		word, _, _ := strings.Cut(next, " ")
		return Width(line)+Width(word) >= width
	}
	return Width(line) >= width-1 && Width(line[strings.LastIndex(line, " ")+1:]) >= (width-indent)/2
}

// Highlight draws in style the characters of line for which found is true. They count in bytes, without styles.
func Highlight(line string, style theme.Style, found func(at int) bool) string {
	var out strings.Builder
	at, current := 0, ""
	for piece := range cells.Pieces(line) {
		switch {
		case piece.Text[0] == ansi.ESC:
			current = piece.Text
			out.WriteString(current)
			continue
		case found(at):
			out.WriteString(ansi.ResetStyle + style.Draw(piece.Text) + current)
		default:
			out.WriteString(piece.Text)
		}
		at += len(piece.Text)
	}
	return out.String()
}
