package console_test

import (
	"context"

	"crosscheck/witness/record"
)

func (s *site) AddNote(_ context.Context, _ string, incident record.IncidentID, text string) error {
	s.add(alice, record.OperatorNote{Incident: incident, At: siteNow, Text: text})
	return s.order("note " + text)
}
