package render

import (
	"strings"

	md "crosscheck/witness/markdown"
	"crosscheck/witness/trials"
)

// benchmark leads with the totals, and stops when it has filled its room.
func benchmark(b trials.Benchmark, room int) string {
	var head md.Document
	head.Heading(3, md.Format("Benchmark %s: %s", mdText(string(b.ID)), mdText(b.Name)))
	head.Paragraph("%s", mdText(b.Progress()))
	parts := []string{head.String()}
	for _, table := range b.Summary() {
		parts = append(parts, figures(table))
	}
	parts = append(parts, remarks("Failed trials", trials.Remarks(b.Failed())),
		remarks("Counted apart, in no rate", trials.Remarks(b.Apart())))
	for _, table := range b.Scenarios() {
		parts = append(parts, figures(table))
	}
	out := ""
	for _, part := range parts {
		if len(out)+len(part) > room {
			return out + "\nThere is no room for the rest of the benchmark. The HTML and JSON reports hold it all.\n"
		}
		if part != "" {
			out += "\n" + part
		}
	}
	return out
}

func figures(table trials.Table) string {
	var d md.Document
	d.Heading(4, mdText(table.Title))
	var columns []string
	for _, title := range table.Rows[0] {
		// A column's name is not escaped as a cell is.
		columns = append(columns, mdText(strings.ReplaceAll(title, "|", `\x7c`)).String())
	}
	rows := make([][]md.Inline, len(table.Rows)-1)
	for i, row := range table.Rows[1:] {
		for _, cell := range row {
			rows[i] = append(rows[i], mdText(cell))
		}
	}
	d.Table(columns, rows)
	return d.String()
}

func remarks(title string, all []trials.Remark) string {
	if len(all) == 0 {
		return ""
	}
	items := make([]md.Inline, len(all))
	for i, remark := range all {
		items[i] = md.Format("**%s** %s", mdText(remark.Word()), phrases(remark.Subject()))
		if note := remark.First.Note; note != "" {
			items[i] = md.Format("%s: %s", items[i], mdText(note))
		}
		if command := remark.Command(); command != "" {
			items[i] = md.Join(" · ", items[i], mdCode(command))
		}
	}
	var d md.Document
	d.Heading(4, mdText(title))
	d.List(first(items, "more")...)
	return d.String()
}
