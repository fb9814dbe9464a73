package claims

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"crosscheck/tui/console/list"
	"crosscheck/tui/console/view"
	"crosscheck/tui/marks"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness/claims"
	"crosscheck/witness/record"
)

const flag = "⚑"

// state is a claim's state as a glyph and words.
func (v *tab) state(claim claims.Standing) (theme.Style, string) {
	t, words := v.Theme, strings.ReplaceAll(string(claim.State), "_", " ")
	switch {
	case claim.Current():
		return t.Mark(marks.Pass(words))
	case claim.State == claims.Admitted:
		return t.Warn, "! withheld"
	case claim.State == claims.NeedsReview:
		return t.Warn, "● " + words
	case claim.State == claims.NeedsRevision:
		return t.Accent, "○ " + words
	case claim.State.InQueue():
		return t.Mark(marks.Fail(words))
	default:
		return t.Faint, "– " + words
	}
}

func flagged(claim claims.Standing) bool { return claim.Flagged && isOpen(claim) }

func isOpen(claim claims.Standing) bool {
	return claim.State.InQueue() || claim.State == claims.Admitted
}

// urgency puts first what an operator can act on.
func urgency(claim claims.Standing) int {
	return slices.Index([]bool{flagged(claim), claim.State == claims.NeedsReview, claim.State.InQueue(),
		isOpen(claim), true}, true)
}

func (v *tab) queuePane() *pane {
	p := &pane{Title: "Claims", Empty: list.Fixed("No agent has proposed a claim."), Note: v.tally}
	p.List = func() []row {
		all := slices.Clone(v.workspace.Held.Claims)
		// What waits is the oldest first, and what is settled the newest first.
		slices.SortStableFunc(all, func(a, b claims.Standing) int {
			if a.State.InQueue() || b.State.InQueue() {
				return cmp.Compare(urgency(a), urgency(b))
			}
			return cmp.Or(cmp.Compare(urgency(a), urgency(b)), b.Proposed.Compare(a.Proposed))
		})
		rows, idWidth, stateWidth := make([]row, len(all)), 0, 0
		for i, claim := range all {
			style, state := v.state(claim)
			idWidth, stateWidth = max(idWidth, len(claim.ID)), max(stateWidth, widget.Width(state))
			rows[i] = row{Key: string(claim.ID), ID: string(claim.ID), Item: subject{claim: &claim},
				Title: "Claim " + string(claim.ID), Describe: func(doc *widget.Doc) { v.describeClaim(doc, claim) },
				Clips: func() []view.Clip { return []view.Clip{{Name: "statement", Text: claim.Statement}} },
				Text: func() string {
					return fmt.Sprint(claim.ID, " ", state, " ", claim.Scope, " ", claim.By, " ", claim.Statement)
				},
				Draw: func(width int) []string {
					lead := v.Theme.Faint.Draw(widget.Fit(string(claim.ID), idWidth+1)) +
						style.Draw(widget.Fit(state, stateWidth+2))
					if flagged(claim) {
						lead += v.Theme.Warn.Draw(flag + " ")
					}
					return []string{lead + widget.Cell(claim.Statement, width-widget.Width(lead))}
				}}
		}
		return rows
	}
	return p
}

func (v *tab) tally() string {
	waiting, current := 0, 0
	for _, claim := range v.workspace.Held.Claims {
		if claim.State.InQueue() {
			waiting++
		} else if claim.Current() {
			current++
		}
	}
	return v.Theme.Faint.Draw(fmt.Sprintf("%d in the queue · %d in context", waiting, current))
}

func (v *tab) activityPane() *pane {
	p := &pane{Title: "Activity", Empty: list.Fixed("Proposals, rulings and who retrieved what show here."), Tails: true}
	p.List = func() []row {
		var rows []row
		for _, event := range v.workspace.Held.Activity {
			text := v.Name(event.Actor) + " " + deed(event)
			// One entry may send several claims back.
			rows = append(rows, row{Key: fmt.Sprint(event.ID, event.Claims), ID: string(event.ID), Text: list.Fixed(text),
				Title: "Event " + string(event.ID), Describe: func(doc *widget.Doc) { v.describeActivity(doc, event) },
				Draw: func(width int) []string {
					clock := event.Time.Local().Format(time.TimeOnly) + " "
					return []string{v.Theme.Faint.Draw(clock) + widget.Cell(text, width-len(clock))}
				}})
		}
		return rows
	}
	return p
}

var deeds = map[string]string{
	string(record.Admit): "admitted", string(record.RequestChanges): "requested changes to", string(record.Reject): "rejected",
	string(record.Withdraw): "withdrew", string(record.RemarkFlag): "asked for a review of",
	string(record.RemarkResponse): "prepared a response to",
	"recommendation: accept":      "recommends accepting", "recommendation: reject": "recommends rejecting",
	"recommendation: escalate": "recommends escalating",
}

// deed says what an event's actor did. It is not yet escaped.
func deed(event claims.Event) string {
	ids := make([]string, len(event.Claims))
	for i, id := range event.Claims {
		ids[i] = string(id)
	}
	named := strings.Join(ids, ", ")
	if why, returned := strings.CutPrefix(event.What, "returned to review"); returned {
		return "returned " + named + " to review" + why
	}
	if event.What == "retrieved" {
		named = cmp.Or(named, "nothing")
	}
	return strings.TrimSpace(cmp.Or(deeds[event.What], event.What) + " " + named)
}
