package live

import "crosscheck/witness/board"

// Request implements view.Requester: it is the one selected among those that wait, while that pane has the focus.
func (l *live) Request() *board.Request {
	l.load()
	return l.Focus.Selected().Item.request
}
