package incident

import (
	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/form"
	"crosscheck/tui/console/view"
	"crosscheck/witness/value"
)

// noteActions is the key that adds a note. A viewer does not have it.
func (v *incident) noteActions() []view.Action {
	if v.Incidents == nil || !Declared(v.Run()) {
		return nil
	}
	session, now := v.Session, v.Run().Incident
	return []view.Action{{Keys: []string{"N"}, Acts: true, Hint: hint(v.Focus == v.logs, "note"),
		Help:     "add a note to the incident's timeline",
		Disabled: view.Unless(now != nil, "there is no incident to add a note to"),
		Run: view.Now(func() {
			fields := []form.Field{{Name: "note", About: "what you saw or did; agents and the post-mortem get it",
				Required: true}}
			form.Ask(v.Context, "Add a note: "+now.Title, "add", fields, func(answers value.Value) tea.Cmd {
				return v.Do(func() error {
					return v.Incidents.AddNote(v.Lifetime, session, now.ID, answers.Get("note").Str())
				}, "The note is in the timeline.")
			})
		})}}
}
