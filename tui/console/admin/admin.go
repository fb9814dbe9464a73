// Package admin is the Admin tab: the policy for claims, agents' drafts and their credentials. Start with Tab.
package admin

import (
	"cmp"
	"time"

	tea "charm.land/bubbletea/v2"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	runnerclaims "crosscheck/runner/claims"
	"crosscheck/runner/server/credentials"
	"crosscheck/tui/console/list"
	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness/claims"
)

// Source is what anyone at a console may read. It holds no secret, and its methods may block.
type Source interface {
	Workspace() (runnerclaims.Workspace, error)
	Credentials() ([]agent.Credential, error)
	Disk() (ledger.Disk, error)
}

// Controls is what an approver can do.
type Controls struct {
	Claims      runnerclaims.Controls
	Credentials credentials.Controls
}

// subject is what a row stands for. In an empty pane it is zero.
type subject struct {
	draft      *claims.Draft
	credential *agent.Credential
}

type (
	pane = list.Pane[subject]
	row  = list.Row[subject]
)

type books struct {
	runnerclaims.Workspace
	credentials []agent.Credential
	disk        ledger.Disk
}

type admin struct {
	*view.Context
	list.Split[subject]
	source Source
	// controls is nil for a viewer.
	controls                    *Controls
	policy, drafts, credentials *pane
	// cache is read again when the board's sequence number changes.
	cache list.Cache[int64, books]
}

// Tab makes the Admin tab. Controls is nil for a viewer.
func Tab(source Source, controls *Controls) func(*view.Context) view.View {
	return func(c *view.Context) view.View {
		v := &admin{Context: c, source: source, controls: controls}
		v.policy, v.drafts, v.credentials = v.policyPane(), v.draftsPane(), v.credentialsPane()
		v.Console, v.Single, v.Detail.Blank = c, v.policy, v.explain
		v.Panes, v.Focus = func() []*pane { return []*pane{v.policy, v.drafts, v.credentials} }, v.policy
		return v
	}
}

func (v *admin) Title() string { return "Admin" }

// Fetch implements view.Fetcher.
func (v *admin) Fetch(arrived bool) tea.Cmd {
	if arrived {
		v.cache.Expire()
	}
	return v.cache.Fetch(v.Board.Seq, func() (books, error) {
		workspace, err := v.source.Workspace()
		all, listErr := v.source.Credentials()
		disk, _ := v.source.Disk() // one that cannot be measured gets no row
		return books{workspace, all, disk}, cmp.Or(err, listErr)
	}, func() tea.Cmd {
		if v.cache.Err != nil {
			v.Fail(v.cache.Err)
		}
		v.Reload()
		var next time.Time
		for _, credential := range v.cache.Held.credentials {
			if credential.Valid(time.Now()) && (next.IsZero() || credential.Expires.Before(next)) {
				next = credential.Expires
			}
		}
		return v.cache.ExpireAt(v.Context, next)
	})
}

func (v *admin) explain(doc *widget.Doc) {
	switch v.Focus {
	case v.drafts:
		doc.Text(v.Theme.Faint,
			"An agent can draft a change of the policy, or a credential. A draft does nothing until an operator activates it.")
	case v.credentials:
		doc.Text(v.Theme.Faint,
			"An agent needs a credential to reach crosscheck serve --http. Only its hash is kept, so its secret shows once.")
	}
}

func (v *admin) Actions() []view.Action {
	if v.controls == nil {
		return v.Keys(nil)
	}
	selected := v.Focus.Selected().Item
	noDraft, noCredential := view.Unless(selected.draft != nil, "select a draft"), "select a credential"
	if selected.credential != nil {
		noCredential = view.Unless(!selected.credential.Revoked, "it has been revoked")
	}
	remove := view.Action{Keys: []string{"x"}, Hint: "revoke",
		Help: "discard the selected draft, or revoke the selected credential at once", Acts: true,
		Disabled: noCredential, Run: view.Now(func() { v.revoke(*selected.credential) })}
	if v.Focus == v.drafts {
		remove.Hint, remove.Disabled, remove.Run = "discard", noDraft, view.Now(func() { v.discard(*selected.draft) })
	}
	edit := view.Action{Keys: []string{"e"}, Help: "edit the policy; the change takes the typed code", Acts: true,
		Disabled: view.Unless(v.cache.Held.Policy.Version > 0, "the policy has not been read"), Run: view.Now(v.editPolicy)}
	issue := view.Action{Keys: []string{"n"}, Hint: "new credential", Help: "issue a credential, by typed code",
		Acts: true, Run: view.Now(v.issue)}
	switch v.Focus {
	case v.policy:
		edit.Hint = "edit"
	case v.drafts:
		issue.Hint = ""
	default:
		issue.Hint = "new"
	}
	return v.Keys([]view.Action{
		edit,
		{Keys: []string{"A"}, Hint: "activate", Help: "activate the selected draft, by typed code",
			Acts: true, Disabled: noDraft, Run: func() tea.Cmd { return v.activate(*selected.draft) }},
		issue,
		{Keys: []string{"r"}, Hint: "rotate", Help: "give the selected credential a new secret, by typed code",
			Acts: true, Disabled: noCredential,
			Run: func() tea.Cmd { return v.rotate(*selected.credential) }},
		remove,
	})
}

// Guidance implements view.Guide.
func (v *admin) Guidance() string {
	switch selected := v.Focus.Selected().Item; {
	case v.controls == nil:
		return ""
	case selected.draft != nil && v.isStale(*selected.draft):
		return "the policy has changed since this draft; press x to discard it"
	case selected.draft != nil:
		return "read the draft, then press A to activate it, or x to discard it"
	case selected.credential != nil && !selected.credential.Revoked:
		return "press r to rotate this credential, or x to revoke it"
	case v.Focus == v.policy && len(v.drafts.Rows) > 0:
		return "press Tab to read what agents have drafted"
	default:
		return "press e to edit the policy, or n to issue a credential"
	}
}
