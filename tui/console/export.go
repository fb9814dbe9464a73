package console

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness/plural"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// File is an exported file, for the operator to keep.
type File struct {
	Name    string
	Content []byte
}

// Exporter is how a run leaves through a console. Viewers have it too. Its functions may block.
type Exporter struct {
	// Export returns a run's report, in Markdown, and its signed bundle. The incident may be empty.
	Export func(run string, incident record.IncidentID) (report, bundle File, err error)
	// Save writes both files as export does, and returns their paths. It is nil unless the console is local.
	Save func(run string, incident record.IncidentID) (report, bundle string, err error)
	// Link returns an address that gives the file once, within LinkLifetime. It is nil where there is no HTTP server.
	Link         func(name string, content []byte) string
	LinkLifetime time.Duration
}

const kilobyte = 1000

func kilobytes(bytes int) string { return fmt.Sprintf("%d kB", (bytes+kilobyte-1)/kilobyte) }

func (m *model) exportActions() []view.Action {
	if m.exporter.Export == nil {
		return nil
	}
	run, hint, incident := m.Run().Run, "", record.IncidentID("")
	if now := m.Run().Incident; now != nil {
		if incident = now.ID; now.Status == record.IncidentResolved {
			hint = "export"
		}
	}
	return []view.Action{{Keys: []string{"E"}, Hint: hint, Help: "export this session's run, as a report or a bundle",
		Disabled: view.Unless(run != "", "the site is still opening"), Run: view.Now(func() { m.offerRun(run, incident) })}}
}

func (m *model) offerRun(run string, incident record.IncidentID) {
	var choices []view.Choice
	offer := func(way, about string, deliver func(File) (notes []string, err error)) {
		for _, what := range []string{"report", "bundle"} {
			choices = append(choices, view.Choice{Name: what + " " + way, About: about, Pick: func() tea.Cmd {
				m.Say("Signing the run…")
				return view.Await(func() ([]string, error) {
					report, bundle, err := m.exporter.Export(run, incident)
					if err != nil {
						return nil, err
					}
					if what == "report" {
						return deliver(report)
					}
					return deliver(bundle)
				}, m.tellTaken)
			}})
		}
	}
	otherwise := "run crosscheck export " + run + " on this machine"
	if exporter := m.exporter; exporter.Link != nil {
		otherwise = "press E and pick a link"
		lifetime := plural.Count(int(exporter.LinkLifetime.Minutes()), "minute")
		offer("by link", "one download, within "+lifetime, func(file File) ([]string, error) {
			link := exporter.Link(file.Name, file.Content)
			return []string{link,
				fmt.Sprintf("This link downloads %s (%s) once, for whoever opens it first. It lasts for %s.",
					file.Name, kilobytes(len(file.Content)), lifetime),
				"The link was sent to your clipboard too. If your terminal does not allow that, " +
					"select it with Shift held."}, m.Terminal.Copy(link)
		})
	}
	offer("to the clipboard", "through your terminal, up to "+kilobytes(view.ClipboardLimit), func(file File) ([]string, error) {
		size := kilobytes(len(file.Content))
		if len(file.Content) > view.ClipboardLimit {
			return nil, problem.New(fmt.Errorf("nothing was copied: this is %s, and the clipboard's limit is %s",
				size, kilobytes(view.ClipboardLimit)),
				otherwise)
		}
		return []string{"Sent " + size + " to your clipboard. Paste it into " + file.Name,
			"Some terminals take less, or nothing, and do not say so (OSC 52). If it did not arrive whole, " +
				otherwise + "."}, m.Terminal.Copy(string(file.Content))
	})
	if save := m.exporter.Save; save != nil {
		choices = append(choices, view.Choice{Name: "save to files", About: "both, in the working folder", Pick: func() tea.Cmd {
			m.Say("Signing the run…")
			return view.Await(func() ([]string, error) {
				report, bundle, err := save(run, incident)
				return []string{"Saved the report as " + report, "The signed bundle is " + bundle}, err
			}, m.tellTaken)
		}})
	}
	m.Pick("Export run "+run+": "+view.RunName(m.Run()), choices)
}

func (m *model) tellTaken(notes []string, err error) tea.Cmd {
	switch {
	case err != nil:
		m.Fail(err)
	case len(m.Overlays) > 0:
		// The operator has moved on, perhaps to a prompt.
		m.Say(notes[0])
	default:
		m.Status = view.Status{}
		m.Page("Export", func(doc *widget.Doc) {
			doc.Text(m.Theme.Strong, notes[0])
			for _, note := range notes[1:] {
				doc.Gap()
				doc.Text(m.Theme.Plain, note)
			}
		})
	}
	return nil
}
