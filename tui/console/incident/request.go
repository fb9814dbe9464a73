package incident

import (
	"slices"

	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// Request implements view.Requester: it is the request to apply the latest proposal of the session on show.
func (v *incident) Request() *board.Request {
	for _, request := range slices.Backward(v.Board.Requests) {
		if request.About == record.RequestProposal && request.Session == v.Session {
			return request
		}
	}
	return nil
}
