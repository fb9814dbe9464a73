package admin

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/runner/agent"
	runnerclaims "crosscheck/runner/claims"
	"crosscheck/tui/console/approval"
	"crosscheck/tui/console/list"
	"crosscheck/tui/marks"
	"crosscheck/tui/widget"
	"crosscheck/witness/claims"
)

func (v *admin) isStale(draft claims.Draft) bool {
	return draft.BaseVersion != v.cache.Held.Policy.Version
}

// changes is what a draft would change, in a few words and line by line.
func (v *admin) changes(draft claims.Draft) (gist string, lines []string) {
	if draft.Grant != nil {
		return "a credential for " + draft.Grant.Agent, agent.DescribeGrant(*draft.Grant)
	}
	lines = runnerclaims.PolicyDiff(draft.Base, *draft.Policy)
	if len(lines) == 0 {
		lines = []string{"policy: no change"}
	}
	return strings.Join(lines, ", "), lines
}

func (v *admin) draftsPane() *pane {
	t := v.Theme
	p := &pane{Title: "Drafts", Empty: list.Fixed("No agent's draft waits.")}
	p.List = func() []row {
		var rows []row
		for _, draft := range v.cache.Held.Drafts {
			gist, _ := v.changes(draft)
			state := t.Warn.Draw("● waits  ")
			if v.isStale(draft) {
				state = t.Draw(marks.Fail("stale  "))
			}
			rows = append(rows, row{Key: string(draft.ID), ID: string(draft.ID), Item: subject{draft: &draft},
				Text:  list.Fixed(fmt.Sprint(draft.ID, " ", draft.By, " ", gist)),
				Title: "Draft " + string(draft.ID), Describe: func(doc *widget.Doc) { v.describeDraft(doc, draft) },
				Draw: func(width int) []string {
					return []string{t.Faint.Draw(string(draft.ID)) + " " + state + widget.Cell(gist, width)}
				}})
		}
		return rows
	}
	return p
}

func (v *admin) describeDraft(doc *widget.Doc, draft claims.Draft) {
	t := v.Theme
	doc.Text(t.Faint, fmt.Sprintf("Drafted by %s, from version %d of the policy.", v.Name(draft.By), draft.BaseVersion))
	if v.isStale(draft) {
		doc.Item(t.Draw(marks.Fail("")), t.Bad,
			fmt.Sprintf("The policy is now at version %d, so this cannot be activated.", v.cache.Held.Policy.Version))
	}
	_, lines := v.changes(draft)
	approval.Spell(doc, lines)
	if draft.Reason != "" {
		doc.Gap()
		doc.Quote("Its reason", draft.Reason)
	}
}

func (v *admin) activate(draft claims.Draft) tea.Cmd {
	session := v.Home
	return approval.Change(v.Context, func() (string, error) {
		return v.controls.Claims.Activate(v.Lifetime, session, draft.ID)
	}, func(secret string) {
		if draft.Grant != nil {
			v.reveal(*draft.Grant, secret)
		} else {
			v.Say("Activated draft " + string(draft.ID) + ".")
		}
	})
}

func (v *admin) discard(draft claims.Draft) {
	gist, _ := v.changes(draft)
	v.Confirm("Discard draft "+string(draft.ID)+"?", widget.Cell(gist, 150), func() tea.Cmd {
		return v.Do(func() error { return v.controls.Claims.Discard(draft.ID) }, "Discarded draft "+string(draft.ID)+".")
	})
}
