package form

import (
	"crosscheck/tui/console/view"
	"crosscheck/tui/marks"
	"crosscheck/tui/widget"
	"crosscheck/witness/escape"
	"crosscheck/witness/plural"
)

func (f *form) Draw(width, height int) []string {
	t := f.c.Theme
	width = view.OverlayWidth(width, 90)
	doc := &widget.Doc{Theme: t, Width: width - widget.BoxMargin}
	if f.tool.Description != "" {
		doc.Text(t.Faint, escape.Clip(f.tool.Description, 2*doc.Width-20))
		doc.Gap()
	}
	if f.refusal != "" {
		doc.Item(t.Draw(marks.Fail("")), t.Bad, escape.Clip(f.refusal, 3*doc.Width))
	}
	footer := ""
	switch {
	case f.raw:
		const frameAndError = 5
		rows := f.json.Draw(t, doc.Width-2, height-len(doc.Lines)-frameAndError)
		doc.Lines = append(doc.Lines, t.Strong.Draw("Arguments as JSON"))
		for _, row := range rows {
			doc.Lines = append(doc.Lines, t.Key.Draw("▎ ")+row)
		}
		if f.rawErr != nil {
			doc.Item(t.Draw(marks.Fail("")), t.Bad, f.rawErr.Error())
		}
	case len(f.fields) == 0:
		doc.Text(t.Plain, "This tool takes no arguments. Press Enter to call it.")
	default:
		footer = f.drawFields(doc, height-2-len(doc.Lines))
	}
	if f.working {
		footer = f.c.Busy("working…")
	}
	box := widget.Box{Title: t.Strong.Draw(escape.Line(f.title)), Note: t.Faint.Draw(escape.Line(f.tool.Origin)),
		Footer: footer, Border: t.Accent, Heavy: true}
	return box.Draw(doc.Lines, width, min(height, len(doc.Lines)+2))
}

// drawFields gives each field two lines, lets the focused one grow and keeps it in sight, and returns the box's footer.
func (f *form) drawFields(doc *widget.Doc, height int) string {
	t, nameWidth := f.c.Theme, 0
	for _, field := range f.fields {
		nameWidth = min(doc.Width/3, max(nameWidth, widget.Width(escape.Line(field.name))+2))
	}
	room := doc.Width - nameWidth - 6
	focused := f.fields[f.at].input.Draw(t, room, height/2)
	shown := max(1, (height-len(focused)+1)/2)
	f.first = max(f.at-shown+1, min(f.first, f.at))
	end := min(len(f.fields), f.first+shown)
	bracket := func(row string) string { return t.Faint.Draw("[") + widget.Fit(row, room) + t.Faint.Draw("]") }
	for i := f.first; i < end; i++ {
		field := f.fields[i]
		mark, style, rows := "  ", t.Strong, []string{widget.Cell(field.input.Shown(), room)}
		if i == f.at {
			mark, style, rows = t.Key.Draw("▸ "), t.Key, focused
		}
		name := style.Draw(widget.Clip(escape.Line(field.name), nameWidth-2))
		if field.required {
			name += t.Warn.Draw("*")
		}
		entry := bracket(rows[0])
		if field.choices != nil {
			chosen := t.Faint.Draw("not set")
			if field.chosen > 0 {
				chosen = widget.Clip(escape.Line(field.choices[field.chosen].Plain()), room-2)
			}
			entry = style.Draw("‹ ") + chosen + style.Draw(" ›")
		}
		about := field.expects()
		if description := field.schema.Get("description").Str(); f.own {
			about = description
		} else if description != "" {
			about += " · " + escape.Clip(description, doc.Width)
		}
		about = t.Faint.Draw(escape.Line(about))
		if err := field.fault(); err != nil && (field.touched || field.input.Text() != "") {
			about = t.Draw(marks.Fail(escape.Line(err.Error())))
		}
		doc.Lines = append(doc.Lines, mark+widget.Fit(name, nameWidth)+" "+entry)
		for _, row := range rows[1:] {
			doc.Lines = append(doc.Lines, widget.Spaces(nameWidth+3)+bracket(row))
		}
		doc.Lines = append(doc.Lines, widget.Spaces(nameWidth+4)+about)
	}
	if hidden := len(f.fields) - (end - f.first); hidden > 0 {
		return plural.Count(hidden, "more field") + " · * required"
	}
	return t.Faint.Draw("* required")
}
