package approval

import (
	"crosscheck/runner/gate"
	"crosscheck/tui/console/view"
	"crosscheck/witness"
	"crosscheck/witness/board"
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
	c := r.prompt.c
	return r.prompt.drawOpen(width, height, r.Request.Expires.Sub(c.Now()), func(int) []string {
		return []string{c.Theme.Key.Draw("Type •••• and press Enter") + c.Theme.Faint.Draw(" (codes are not recorded)")}
	})
}
