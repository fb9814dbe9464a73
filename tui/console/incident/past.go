package incident

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness/record"
)

// pastActions are for viewers too.
func (v *incident) pastActions() []view.Action {
	if v.Archive == nil || !Declared(v.Run()) {
		return nil
	}
	return []view.Action{{Keys: []string{"I"}, Hint: hint(!v.Run().Active(), "past incidents"),
		Help: "list this site's incidents, and read one", Run: v.listIncidents}}
}

func (v *incident) listIncidents() tea.Cmd {
	session := v.Session
	list := func() ([]record.Incident, error) { return v.Archive.Incidents(session) }
	return view.Await(list, func(incidents []record.Incident, err error) tea.Cmd {
		switch {
		case err != nil:
			v.Fail(err)
		case len(incidents) == 0:
			v.Say("This site has had no incident.")
		case len(v.Overlays) == 0: // or else the operator has moved on, perhaps to a prompt
			v.Pick("Incidents", each(incidents, v.pastChoice))
		}
		return nil
	})
}

func (v *incident) pastChoice(past record.Incident) view.Choice {
	about := strings.ReplaceAll(string(past.Status), "_", " ") + " · " + string(past.ID)
	read := func() (string, error) { return v.Archive.PostMortem(past.ID) }
	show := func() tea.Cmd {
		return view.Await(read, func(text string, err error) tea.Cmd {
			if err != nil {
				v.Fail(err)
			} else if len(v.Overlays) == 0 {
				v.Page(past.Title, func(doc *widget.Doc) { doc.Markdown(text) })
			}
			return nil
		})
	}
	return view.Choice{Name: past.Opened.Local().Format("2006-01-02 15:04") + "  " + past.Title, About: about, Pick: show}
}
