package widget

import (
	"bufio"
	"html"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	rendered "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"

	"crosscheck/witness/escape"
)

// Markdown adds one of Crosscheck's own reports, without its markup.
func (d *Doc) Markdown(report string) {
	source := []byte(report)
	parsed := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	for block := parsed.FirstChild(); block != nil; block = block.NextSibling() {
		d.Gap()
		switch block.(type) {
		case *ast.Heading:
			d.Text(d.Theme.Key, plainText(block, source))
		case *ast.List:
			for _, item := range childTexts(block, source) {
				d.Item("• ", d.Theme.Plain, item)
			}
		case *ast.Blockquote:
			for line := range strings.SplitSeq(strings.Join(childTexts(block, source), "\n"), "\n") {
				d.Barred(d.Theme.Faint.Draw("▎ "), line)
			}
		case *ast.FencedCodeBlock:
			for line := range strings.SplitSeq(plainText(block, source), "\n") {
				d.preformatted(line)
			}
		case *tables.Table:
			d.table(block, source)
		default:
			d.Text(d.Theme.Plain, plainText(block, source))
		}
	}
}

// preformatted keeps a line's spaces, if it fits.
func (d *Doc) preformatted(line string) {
	if shown := escape.Line(line); Width(shown) <= d.Width {
		d.Lines = append(d.Lines, d.Theme.Plain.Draw(shown))
	} else {
		d.Text(d.Theme.Plain, line)
	}
}

// table lines up its columns. The last one wraps; if that would leave it little room, each row is a paragraph.
func (d *Doc) table(table ast.Node, source []byte) {
	var rows [][]string
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		rows = append(rows, childTexts(row, source))
	}
	last := len(rows[0]) - 1
	leads := make([]string, len(rows))
	for column := range last {
		width := 0
		for _, row := range rows {
			width = max(width, Width(escape.Line(row[column])))
		}
		for i, row := range rows {
			leads[i] += Fit(escape.Line(row[column]), width+2)
		}
	}
	for i, row := range rows {
		style := d.Theme.Plain
		if i == 0 {
			style = d.Theme.Faint
		}
		if Width(leads[i]) <= d.Width*3/4 {
			d.Item(style.Draw(leads[i]), style, row[last])
		} else {
			d.Item("• ", style, strings.Join(row, " · "))
		}
	}
}

func childTexts(node ast.Node, source []byte) (texts []string) {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		texts = append(texts, plainText(child, source))
	}
	return texts
}

func plainText(node ast.Node, source []byte) string {
	switch node := node.(type) {
	case *ast.FencedCodeBlock:
		return strings.TrimSuffix(string(node.Lines().Value(source)), "\n")
	case *ast.Text:
		if node.IsRaw() {
			return string(node.Value(source))
		}
		// Only the HTML writer undoes escapes and entities in one pass.
		var markup strings.Builder
		writer := bufio.NewWriter(&markup)
		rendered.DefaultWriter.Write(writer, node.Value(source))
		_ = writer.Flush() // a Builder takes everything
		if node.SoftLineBreak() || node.HardLineBreak() {
			markup.WriteByte('\n')
		}
		return html.UnescapeString(markup.String())
	default:
		return strings.Join(childTexts(node, source), "")
	}
}
