package admin

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"crosscheck/runner/agent"
	"crosscheck/tui/console/approval"
	"crosscheck/tui/console/form"
	"crosscheck/tui/console/list"
	"crosscheck/tui/marks"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func (v *admin) validity(credential agent.Credential) (theme.Style, string) {
	switch {
	case credential.Revoked:
		return v.Theme.Faint, "– revoked"
	case credential.Valid(v.Now()):
		return v.Theme.Mark(marks.Pass("valid"))
	case credential.Suspended && v.Now().Before(credential.Expires):
		return v.Theme.Warn, "! restored"
	default:
		return v.Theme.Warn, "! expired"
	}
}

func (v *admin) credentialsPane() *pane {
	t := v.Theme
	p := &pane{Title: "Credentials", Empty: list.Fixed("None has been issued.")}
	p.List = func() []row {
		var standing, revoked []row
		idWidth, agentWidth := 0, 0
		for _, credential := range slices.Backward(v.cache.Held.credentials) {
			style, state := v.validity(credential)
			toolsets := strings.Join(credential.Toolsets, ", ")
			idWidth, agentWidth = max(idWidth, len(credential.ID)), max(agentWidth, len(credential.Agent))
			made := row{Key: string(credential.ID), ID: string(credential.ID), Item: subject{credential: &credential},
				Text:  list.Fixed(fmt.Sprint(credential.ID, " ", state, " ", credential.Agent, " ", toolsets)),
				Title: "Credential " + string(credential.ID), Describe: func(doc *widget.Doc) {
					v.describeCredential(doc, credential)
				},
				Draw: func(width int) []string {
					return []string{t.Faint.Draw(widget.Fit(string(credential.ID), idWidth+1)) +
						style.Draw(widget.Fit(state, 11)) +
						t.Strong.Draw(widget.Fit(widget.Cell(credential.Agent, agentWidth), agentWidth+2)) +
						widget.Cell(toolsets, width)}
				}}
			if credential.Revoked {
				revoked = append(revoked, made)
			} else {
				standing = append(standing, made)
			}
		}
		return append(standing, revoked...)
	}
	return p
}

func (v *admin) describeCredential(doc *widget.Doc, credential agent.Credential) {
	approval.Spell(doc, append(agent.DescribeGrant(credential.Grant),
		"expires: "+credential.Expires.Local().Format(time.DateTime), "issued by: "+v.Name(credential.IssuedBy)))
	if credential.Suspended && !credential.Revoked {
		doc.Text(v.Theme.Warn, "It comes from a backup, which cannot know whether it was revoked since, so it does not work. "+
			"If the agent should still have it, rotate it.")
	}
}

func (v *admin) issue() {
	var open []string
	toolsets := "page, claims"
	for _, run := range v.Sessions() {
		open = append(open, run.Session)
		if run.Watched() {
			toolsets = "page, incident, claims"
		}
	}
	fields := []form.Field{
		{Name: "agent", About: "its name in the ledger", Required: true},
		{Name: "toolsets", About: "of page, incident, eval, claims; with commas", Required: true, Default: value.Text(toolsets)},
		{Name: "sessions", About: "empty for all; open now: " + strings.Join(open, ", ")},
		{Name: "scopes", About: "the claim scopes it may use, with commas; empty for all"},
		{Name: "life", About: "such as 12h or 30d; at most a year", Required: true,
			Default: value.Text(agent.FormatLife(int64(agent.DefaultLifetime.Seconds())))},
	}
	var grant record.Grant
	form.AskChecked(v.Context, "Issue a credential", "go on to the code", fields, func(answers value.Value) (err error) {
		grant, err = grantOf(answers)
		return err
	}, func(value.Value) tea.Cmd {
		session := v.Home
		return approval.Change(v.Context, func() (string, error) {
			return v.controls.Credentials.Issue(v.Lifetime, session, grant)
		},
			func(secret string) { v.reveal(grant, secret) })
	})
}

func grantOf(answers value.Value) (record.Grant, error) {
	names := func(field string) (names []string) {
		for name := range strings.SplitSeq(answers.Get(field).Str(), ",") {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
		return names
	}
	life, err := agent.ParseLife(answers.Get("life").Str())
	if err != nil {
		return record.Grant{}, err
	}
	return agent.CheckGrant(record.Grant{Agent: strings.TrimSpace(answers.Get("agent").Str()), Toolsets: names("toolsets"),
		Sessions: names("sessions"), Scopes: names("scopes"), LifetimeSeconds: life})
}

func (v *admin) rotate(old agent.Credential) tea.Cmd {
	session := v.Home
	return approval.Change(v.Context, func() (string, error) {
		return v.controls.Credentials.Rotate(v.Lifetime, session, old.ID)
	},
		func(secret string) { v.reveal(old.Grant, secret) })
}

func (v *admin) revoke(credential agent.Credential) {
	v.Confirm("Revoke credential "+string(credential.ID)+"?",
		"The secret of "+credential.Agent+" stops working, and its connections end at once.", func() tea.Cmd {
			return v.Do(func() error {
				return v.controls.Credentials.Revoke(credential.ID)
			}, "Revoked the credential of "+credential.Agent+".")
		})
}
