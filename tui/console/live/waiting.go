package live

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/approval"
	"crosscheck/tui/console/list"
	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness/board"
	"crosscheck/witness/escape"
)

func (l *live) waitingPane() *pane {
	p := &pane{Title: "Waiting for approval", List: l.waitingRows, Empty: list.Fixed(""), Border: &l.Theme.Warn}
	if l.Controls != nil {
		p.Note = list.Fixed(l.Theme.WarnBadge.Draw(" press a to review "))
	}
	return p
}

func (l *live) waitingRows() []row {
	var rows []row
	for _, request := range l.Board.Requests {
		rows = append(rows, row{Key: string(request.ID), ID: string(request.ID), Item: subject{request: request},
			Text: func() string { return request.Subject() + " " + l.Name(request.Actor) + " " + request.Reason },
			Draw: func(width int) []string { return []string{l.drawRequest(request, width)} },
			Open: func() tea.Cmd { return l.openRequest(request) }})
	}
	return rows
}

func (l *live) drawRequest(request *board.Request, width int) string {
	t := l.Theme
	left := t.Warn.Draw("◆ "+widget.Cell(request.Subject(), width)) + " from " + widget.Cell(l.Name(request.Actor), width/4)
	if session := l.Whose(request); session != "" {
		left += " in " + t.Strong.Draw(widget.Cell(session, width/2))
	}
	if width >= tableWidth {
		left += t.Faint.Draw(" · " + widget.Cell(request.Reason, width))
	}
	right := widget.Countdown(request.Expires.Sub(l.Now())) + " left"
	// On a narrow screen the session's name needs the room.
	if company := approval.Presence(l.Context, request); company != "" && (width >= tableWidth || l.Whose(request) == "") {
		for _, viewer := range request.Viewers {
			company = strings.Replace(company, escape.Line(viewer.Name()), escape.Line(view.Brief(viewer).Name()), 1)
		}
		right = widget.Clip(company, width/2) + " · " + right
	}
	return widget.Spread(left, right, width)
}

// openRequest gives an operator the prompt, and a viewer what the ledger has, which is masked.
func (l *live) openRequest(request *board.Request) tea.Cmd {
	if l.Controls != nil {
		return approval.Open(l.Context, request)
	}
	l.Page(request.Subject(), func(doc *widget.Doc) {
		t := l.Theme
		doc.Field("Session", t.Strong, l.Whose(request))
		doc.Field("Origin", t.Strong, request.Origin)
		doc.Field("Asked by", t.Plain, l.Name(request.Actor))
		doc.Field("Why", t.Plain, request.Reason)
		doc.Field("Page says", t.Plain, request.Message)
		for _, call := range request.Calls {
			doc.Heading(call.Tool)
			doc.JSON(call.Arguments)
		}
	})
	return nil
}
