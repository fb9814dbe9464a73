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
	for i, line := range d.Lines {
		lead, continued := d.continued[i]
		if !continued {
			all = append(all, Paragraph{})
			text.Reset()
		}
		p, from := &all[len(all)-1], text.Len()
		line = ansi.Strip(line)
		text.WriteString(line[min(lead, len(line)):])
		p.Text, p.Parts = text.String(), append(p.Parts, Part{i, lead, from, text.Len()})
	}
	return all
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
