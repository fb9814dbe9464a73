package reference

import (
	"strings"
	"testing"
)

// page is Markdown being written.
type page struct{ strings.Builder }

func (p *page) paragraph(text string) {
	if text != "" {
		p.WriteString(text + "\n\n")
	}
}

func (p *page) block(language, text string) { p.paragraph("```" + language + "\n" + text + "\n```") }

// table writes nothing when there are no rows.
func (p *page) table(rows [][]string, headings ...string) {
	if len(rows) == 0 {
		return
	}
	lines := []string{row(headings), strings.Repeat("|---", len(headings)) + "|"}
	for _, cells := range rows {
		lines = append(lines, row(cells))
	}
	p.paragraph(strings.Join(lines, "\n"))
}

func row(cells []string) string {
	line := "|"
	for _, cell := range cells {
		line += " " + strings.NewReplacer("|", `\|`, "\n", " ").Replace(cell) + " |"
	}
	return line
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

// prose keeps Markdown from reading plain text as markup, outside its code spans.
func prose(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer("<", `\<`, "*", `\*`, "](", `]\(`).Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

func TestTextStaysInItsCell(t *testing.T) {
	if got, want := row([]string{prose("a|b\n<c> `<d>`")}), "| a\\|b \\<c> `<d>` |"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
