package console_test

import (
	"context"
	"testing"

	"crosscheck/tui/console"
	"crosscheck/witness/record"
)

func (s *site) AddNote(_ context.Context, _ string, incident record.IncidentID, text string) error {
	s.add(alice, record.OperatorNote{Incident: incident, At: siteNow, Text: text})
	return s.order("note " + text)
}

func TestAnOperatorAddsANoteAndAViewerCannot(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	u, viewer := onCall(t, s, 100, 30), sit(t, s, 100, 30, func(o *console.Options) { o.Controls = nil })
	u.sees("OPEN")
	u.press("N", "paged the database team", enter)
	s.wantOrder(t, "note paged the database team")
	u.sees("✎ 14:32:00 you paged the database team")
	viewer.sees("view only", "paged the database team")
	viewer.press("N", "L")
	viewer.sees("warnings and errors")
	viewer.seesNo("Add a note")
}
