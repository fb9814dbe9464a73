package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// keepLog logs how each request ended, each turn of an incident, credentials and the box's own notes, until ctx ends.
func (s *shared) keepLog(ctx context.Context) {
	for b := board.NewLive(); ; {
		entries, err := s.Engine.Follow(ctx, b.Seq)
		if err != nil {
			return
		}
		for _, entry := range entries {
			if line := cmp.Or(foldForLog(b, entry), aboutTheBox(entry)); line != "" {
				serverLog(line)
			}
		}
	}
}

// foldForLog folds in an entry, and returns its line of the log, if it has one. Arguments stay in the ledger.
func foldForLog(b *board.Board, entry record.Entry) string {
	closed, _ := record.Decode[record.RequestClosed](entry)
	request := b.Request(closed.RequestID)
	b.Apply(entry)
	state, isState := record.Decode[record.Incident](entry)
	switch run := b.Run(entry.Run); {
	case request != nil:
		return fmt.Sprintf("request %s in session %s: %s by %s: %s, asked by %s", request.ID, request.Session,
			closed.Decision, entry.Actor, request.Subject(), request.Actor)
	case isState && state.Event != record.EventResumed:
		return fmt.Sprintf("incident %s in session %s: %s by %s: %s", state.ID, entry.Session,
			state.Event, entry.Actor, state.Title)
	case run != nil && run.Alarm != nil && run.Alarm.ID == entry.ID():
		return fmt.Sprintf("incident %s in session %s: failing again: %s", run.Incident.ID, entry.Session,
			strings.Join(run.Alarm.Causes, "; "))
	case run != nil && run.Blindness != nil && run.Blindness.ID == entry.ID():
		return fmt.Sprintf("session %s: the signals cannot be read: %s", entry.Session, strings.Join(run.Blindness.Causes, "; "))
	default:
		return ""
	}
}

// aboutTheBox words an entry about a credential, or a note that belongs to no run, such as a restarted browser: there
// may be no console to show it.
func aboutTheBox(entry record.Entry) string {
	if note, ok := record.Decode[record.Noted](entry); ok && entry.Run == "" {
		return note.Text
	}
	if issued, ok := record.Decode[record.Issued](entry); ok {
		text := fmt.Sprintf("%s issued credential %s to %s, for %s", entry.Actor, entry.ID(),
			issued.Agent, strings.Join(issued.Toolsets, ", "))
		if issued.Replaces != "" {
			text += ", and so revoked " + string(issued.Replaces)
		}
		return text
	}
	if revoked, ok := record.Decode[record.Revoked](entry); ok {
		return fmt.Sprintf("%s revoked credential %s", entry.Actor, revoked.ID)
	}
	return ""
}
