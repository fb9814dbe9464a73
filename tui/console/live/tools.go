package live

import (
	"cmp"
	"strconv"
	"strings"

	"crosscheck/tui/console/view"
	"crosscheck/tui/marks"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func (l *live) toolsPane() *pane {
	return &pane{Title: "Tools", List: l.toolRows,
		Empty: func() string { return cmp.Or(l.Run().Surface.Reason, "Waiting for the page's tools.") },
		Note:  func() string { return l.Theme.Faint.Draw(strconv.Itoa(len(l.Run().Surface.Tools))) }}
}

func (l *live) toolRows() []row {
	var rows []row
	for _, tool := range l.Run().Surface.Tools {
		rows = append(rows, row{Key: tool.Name, ID: tool.Name, Item: subject{tool: &tool},
			Text:  func() string { return tool.Name + " " + l.access(tool) + " " + hints(tool) + " " + tool.Description },
			Draw:  func(width int) []string { return []string{l.drawTool(tool, width)} },
			Title: tool.Name, Describe: func(doc *widget.Doc) { l.describeTool(doc, tool) },
			Clips: func() []view.Clip { return []view.Clip{view.ClipJSON("input schema", tool.Schema)} }})
	}
	return rows
}

func (l *live) drawTool(tool record.ListedTool, width int) string {
	const accessWidth, roomForHints = 10, 48
	t := l.Theme
	style, mark := t.Bad, "⊘ "
	switch tool.Access {
	case witness.AccessAllow:
		style, mark = t.Good, marks.Tick+" "
	case witness.AccessConfirm:
		style, mark = t.Warn, "◆ "
	}
	right := widget.Fit(style.Draw(mark+widget.Cell(l.access(tool), accessWidth)), accessWidth)
	if width >= roomForHints {
		right = t.Faint.Draw(widget.Clip(hints(tool), width-accessWidth-24)) + "  " + right
	}
	return widget.Spread(widget.Cell(tool.Name, width), right, width)
}

func (l *live) access(tool record.ListedTool) string {
	if l.Granted(tool) {
		return "allowed"
	}
	return string(tool.Access)
}

func hints(tool record.ListedTool) string {
	var words []string
	add := func(set bool, word string) {
		if set {
			words = append(words, word)
		}
	}
	add(tool.Hints.Consequential, "consequential")
	add(tool.Hints.ReadOnly, "read-only")
	add(tool.Hints.UntrustedContent, "untrusted content")
	add(tool.Form, "form")
	add(tool.Hints.Autosubmit, "autosubmit")
	return strings.Join(words, ", ")
}

func (l *live) describeTool(doc *widget.Doc, tool record.ListedTool) {
	t := l.Theme
	doc.Field("Origin", t.Plain, tool.Origin)
	doc.Field("Access", t.Plain, l.access(tool))
	doc.Field("Hints", t.Plain, hints(tool))
	doc.Heading("Description (the page's words)")
	for line := range strings.SplitSeq(tool.Description, "\n") {
		doc.Item("  ", t.Plain, line)
	}
	doc.Heading("Input schema")
	doc.JSON(tool.Schema)
}
