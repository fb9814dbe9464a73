package admin

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
)

// unservedURL stands in the command where this process serves no HTTP.
const unservedURL = "https://YOUR-BOX/mcp"

// secret is the one showing of a new credential. Nothing else in the console holds it.
type secret struct {
	c                *view.Context
	agent, text, url string
}

// reveal goes below any open overlay, so that it never takes the keys from a prompt.
func (v *admin) reveal(grant record.Grant, text string) {
	v.Overlays = slices.Insert(v.Overlays, 0,
		view.Overlay(&secret{v.Context, grant.Agent, text, v.controls.Credentials.Store.URL}))
	v.credentials.Held = ""
	v.FocusOn(v.credentials)
}

func (s *secret) command() []string {
	return []string{"CROSSCHECK_TOKEN=" + s.text, "crosscheck mcp --url " + escape.Shell(cmp.Or(s.url, unservedURL))}
}

func (s *secret) Actions() []view.Action {
	copying := func(text, what string) func() tea.Cmd {
		return func() tea.Cmd {
			return s.c.Do(func() error {
				return s.c.Terminal.Copy(text)
			}, "Sent the "+what+" to your clipboard, if your terminal allows that.")
		}
	}
	// Enter does not close it: one too many after the code would lose the secret.
	return []view.Action{
		{Keys: []string{"y"}, Hint: "copy the secret", Run: copying(s.text, "secret")},
		{Keys: []string{"c"}, Hint: "copy the command", Run: copying(strings.Join(s.command(), " "), "command")},
		{Keys: []string{"esc"}, Label: "Esc", Hint: "close for good", Run: view.Now(func() { s.c.Close(s) })},
	}
}

func (s *secret) Guidance() string {
	return "copy the secret with y, or the command with c; then press Esc"
}

func (s *secret) Draw(width, height int) []string {
	t := s.c.Theme
	width = view.OverlayWidth(width, 90)
	doc := widget.Doc{Theme: t, Width: width - widget.BoxMargin}
	doc.Text(t.Warn, "This secret shows once. Only its hash is kept.")
	doc.Text(t.Strong, s.text)
	doc.Heading("The agent's MCP command")
	doc.Text(t.Plain, s.command()[0]+` \`)
	doc.Text(t.Plain, "  "+s.command()[1])
	if s.url == "" {
		doc.Gap()
		doc.Text(t.Faint, "For the URL, use the one that crosscheck serve --http prints.")
	}
	box := widget.Box{Title: t.Strong.Draw("Credential for " + escape.Line(s.agent)), Border: t.Warn, Heavy: true}
	return box.Draw(doc.Lines, width, min(height, len(doc.Lines)+2))
}
