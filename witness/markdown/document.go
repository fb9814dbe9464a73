package markdown

import (
	"strings"

	"crosscheck/witness/escape"
)

// Document is a sequence of blocks. The zero Document is empty.
type Document struct{ blocks []string }

// String returns the Markdown.
func (d *Document) String() string { return strings.Join(d.blocks, "\n\n") + "\n" }

func (d *Document) add(lines ...string) {
	if block := strings.Join(lines, "\n"); block != "" {
		d.blocks = append(d.blocks, block)
	}
}

// Heading adds a heading of level 1 to 6.
func (d *Document) Heading(level int, title Inline) {
	d.add(strings.Repeat("#", level) + " " + title.source)
}

// Paragraph adds a paragraph, as Format makes it.
func (d *Document) Paragraph(format string, parts ...Inline) { d.add(Format(format, parts...).source) }

// List adds the items that are not empty.
func (d *Document) List(items ...Inline) {
	if joined := Join("\n- ", items...); joined.source != "" {
		d.add("- " + joined.source)
	}
}

// Quote adds untrusted prose as a quotation, with a paragraph for each of its lines.
func (d *Document) Quote(text string) {
	var lines []Inline
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		lines = append(lines, Text(line))
	}
	if joined := Join("\n>\n> ", lines...); joined.source != "" {
		d.add("> " + joined.source)
	}
}

// Renderers disagree on whether \\| ends a cell, so that pipe is spelled out.
var cellEscaper = strings.NewReplacer(`\|`, `\\x7c`, "|", `\|`)

// Table adds a table under trusted column names, unless it has no rows.
func (d *Document) Table(columns []string, rows [][]Inline) {
	if len(rows) == 0 {
		return
	}
	lines := []string{"| " + strings.Join(columns, " | ") + " |", strings.Repeat("|---", len(columns)) + "|"}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cellEscaper.Replace(cell.source)
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	d.add(lines...)
}

// Drawing adds lines in a fixed-width block.
func (d *Document) Drawing(lines []string) {
	block := []string{"```text"}
	for _, line := range lines {
		block = append(block, strings.TrimRight(strings.ReplaceAll(escape.Line(line), "`", "'"), " "))
	}
	d.add(append(block, "```")...)
}
