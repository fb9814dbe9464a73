// Package claims is the console's view of claims: the queue, each claim's evidence and lineage, and the rulings on it.
// Start with Tab, which makes the tab titled Review.
package claims

import (
	"time"

	tea "charm.land/bubbletea/v2"

	runnerclaims "crosscheck/runner/claims"
	"crosscheck/tui/console/list"
	"crosscheck/tui/console/view"
	"crosscheck/witness"
	"crosscheck/witness/claims"
	"crosscheck/witness/record"
)

// Source is what anyone at a console may read of claims. Its methods may block.
type Source interface {
	Workspace() (runnerclaims.Workspace, error)
	Evidence(id witness.EvidenceID) (record.Entry, error)
}

// subject is what a row stands for. An event's is zero.
type subject struct{ claim *claims.Standing }

type (
	pane = list.Pane[subject]
	row  = list.Row[subject]
)

// citedEntry is a cited entry, or why it cannot be read.
type citedEntry struct {
	record.Entry
	err error
}

type tab struct {
	*view.Context
	list.Split[subject]
	source Source
	// controls is nil for a viewer.
	controls        *runnerclaims.Controls
	queue, activity *pane

	// workspace is read for a sequence number of the board, and citedEntries for a claim.
	workspace    list.Cache[int64, runnerclaims.Workspace]
	citedEntries list.Cache[witness.EvidenceID, []citedEntry]
	// unfolded says that evidence shows whole, and evidenceLine is where it starts in the detail.
	unfolded     bool
	evidenceLine int
}

// Tab makes the Review tab. Controls is nil for a viewer.
func Tab(source Source, controls *runnerclaims.Controls) func(*view.Context) view.View {
	return func(c *view.Context) view.View {
		v := &tab{Context: c, source: source, controls: controls}
		v.queue, v.activity = v.queuePane(), v.activityPane()
		v.Console, v.Aside, v.Detail.Blank, v.Detail.Keys = c, v.activity, v.explain, v.evidenceKeys
		v.Panes, v.Focus = func() []*pane { return []*pane{v.queue, v.activity} }, v.queue
		return v
	}
}

func (v *tab) Title() string { return "Review" }

func (v *tab) Actions() []view.Action { return v.Keys(v.actions()) }

func (v *tab) selected() *claims.Standing { return v.Focus.Selected().Item.claim }

// Fetch implements view.Fetcher.
func (v *tab) Fetch(arrived bool) tea.Cmd {
	if arrived {
		v.workspace.Expire()
		v.citedEntries.Expire()
	}
	return tea.Batch(v.fetchCited(), v.workspace.Fetch(v.Board.Seq, v.source.Workspace, func() tea.Cmd {
		if v.workspace.Err != nil {
			v.Fail(v.workspace.Err)
		}
		v.Reload()
		return v.workspace.ExpireAt(v.Context, nextExpiry(v.workspace.Held.Claims))
	}))
}

func (v *tab) fetchCited() tea.Cmd {
	claim := v.selected()
	if claim == nil {
		return nil
	}
	return v.citedEntries.Fetch(claim.ID, func() ([]citedEntry, error) {
		citedEntries := make([]citedEntry, len(claim.Evidence))
		for i, citation := range claim.Evidence {
			citedEntries[i].Entry, citedEntries[i].err = v.source.Evidence(citation.ID)
		}
		return citedEntries, nil
	}, view.Now(v.Reload))
}

func nextExpiry(all claims.Standings) (next time.Time) {
	for _, claim := range all {
		if claim.Expires.After(time.Now()) && (next.IsZero() || claim.Expires.Before(next)) {
			next = claim.Expires
		}
	}
	return next
}

// Guidance implements view.Guide.
func (v *tab) Guidance() string {
	switch claim := v.selected(); {
	case v.controls == nil:
		return ""
	case v.Focus == v.activity:
		return "press Tab to go back to the claims"
	case claim == nil:
		return "nothing waits for your review"
	case claim.State == claims.NeedsReview:
		return "read the evidence, then A admits, r requests changes, x rejects"
	case claim.State == claims.NeedsRevision:
		return "wait for the agent's revision, or press x to reject the claim"
	case claim.State.InQueue():
		return "it cannot be admitted; r requests changes, x rejects"
	case claim.State == claims.Admitted:
		return "press y to export what agents get, or w to withdraw this claim"
	default:
		return "this claim is closed; press Enter to read it"
	}
}
