package approval

import (
	"strings"

	"crosscheck/runner/gate"
	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
)

// Replayed is a recorded request's prompt. It has the ledger's masked values, no code, and no way to decide.
type Replayed struct {
	Request *board.Request
	// The prompt is only drawn, so it is not embedded: none of its keys may come with it.
	prompt prompt
}

// Replay returns the prompt of a request that was opened with that state observed.
func Replay(c *view.Context, request *board.Request, state witness.Observation) *Replayed {
	question := gate.Question{RequestOpened: request.RequestOpened, Scope: request.Scope, Actor: request.Actor}
	if request.About != record.RequestAllow {
		question.State = state
	}
	return &Replayed{request, prompt{c: c, request: request, asked: gate.Prompt{Question: question, ID: request.ID}}}
}

// Actions implements view.Layer.
func (r *Replayed) Actions() []view.Action {
	return view.Moves(r.prompt.scroll.By, r.prompt.scroll.Page(), true)
}

// Draw implements view.Layer.
func (r *Replayed) Draw(width, height int) []string {
	c, t := r.prompt.c, r.prompt.c.Theme
	width = view.OverlayWidth(width, 100)
	doc := &widget.Doc{Theme: t, Width: width - widget.BoxMargin}
	r.prompt.describe(doc)
	lines := append([]string{}, r.prompt.scroll.Window(doc.Lines, height-4)...)
	lines = append(lines, t.Faint.Draw(strings.Repeat("─", doc.Width)),
		widget.Spread(t.Key.Draw("Type •••• and press Enter")+t.Faint.Draw(" (codes are not recorded)"), t.Warn.Draw(r.prompt.scroll.More()), doc.Width))
	box := widget.Box{Title: t.WarnBadge.Draw(" APPROVE? ") + " " + t.Strong.Draw(widget.Clip(escape.Line(r.Request.Subject()), doc.Width-28)),
		Note: widget.Countdown(r.Request.Expires.Sub(c.Now())) + " left", Footer: Company(c, r.Request), Border: t.Warn, Heavy: true}
	return box.Draw(lines, width, len(lines)+2)
}
