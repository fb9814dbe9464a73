package incident

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/mask"
	"crosscheck/witness/record"
)

// grounds is what the decision on a proposal rests on, one labelled line each. The proposer's prose comes last, and
// no text can start a line of its own.
func (r *Responder) grounds(p *proposal) string {
	var lines []string
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, label+": "+strings.Join(strings.Fields(text), " "))
		}
	}
	add("Repeat", r.repeated(p))
	if r.plan != nil {
		add("Forecast", r.forecastOf(p))
		add("Runner-up", r.runnerUp(p))
		add("Risk", riskOf(recovery.Figures(nil, nil, p.staged.Calls, r.actions()).Declared))
	}
	if p.recalled {
		add("Caveat", "it was staged before a restart, and the live site may have changed since")
	}
	for _, caveat := range p.staged.Caveats {
		add("Caveat", caveat)
	}
	add("Rationale, in the proposer's words", p.staged.Rationale)
	return strings.Join(lines, "\n")
}

// repeated says whether one of a proposal's calls has been sent for this incident before.
func (r *Responder) repeated(p *proposal) (text string) {
	calls := mask.Deep(r.live.Engine().Masker(), p.staged).Calls
	search := func(run *board.Run) {
		for _, earlier := range run.Proposals {
			sent := earlier.Calls
			if earlier.Status == record.ProposalStopped {
				sent = sent[:min(len(sent), len(earlier.CallIDs))]
			}
			i := slices.IndexFunc(sent, func(old witness.ToolCall) bool {
				return slices.ContainsFunc(calls, func(call witness.ToolCall) bool { return sameCall(old, call) })
			})
			if i < 0 || !earlier.Reached() || run.Earlier(earlier.ProposalID) {
				continue
			}
			what := "may have been applied already"
			if earlier.Status == record.ProposalApplied {
				what = "was already applied"
			}
			if !earlier.At.IsZero() {
				what += " at " + earlier.At.Format(time.TimeOnly)
			}
			text = fmt.Sprintf("%s %s, with the same arguments (%s). Approving sends it again.",
				sent[i].Tool, what, earlier.ProposalID)
		}
	}
	r.live.View(search)
	if _, old, err := r.withPast(); err == nil { // another process may have sent it
		search(old.Run)
	}
	return text
}

func (r *Responder) forecastOf(p *proposal) string {
	if p.forecast == nil {
		return "none"
	}
	figures := recovery.Figures(p.forecast, nil, nil, nil)
	if w := r.forecasts.of(p.staged.Fork); w != nil && w.isDone() && w.outcome == p.forecast {
		figures = r.figures(w, w.calls)
	}
	return strings.Replace(summary(figures), "recovers in", "recovery in", 1)
}

func summary(f *record.Figures) string {
	parts := []string{recovery.Verdict(f)}
	if f.RequestsLost != nil {
		parts = append(parts, fmt.Sprintf("%.0f requests lost", *f.RequestsLost))
	}
	switch {
	case len(f.Worsened) > 0:
		parts = append(parts, "made worse: "+strings.Join(f.Worsened, ", "))
	case f.BlastRadius != nil:
		parts = append(parts, "no metric made worse")
	case f.Gap == "":
		parts = append(parts, "harm to other metrics not observed")
	}
	return strings.Join(parts, "; ")
}

// runnerUp describes the best of the other forks, and says so if that ranks above the proposed one.
func (r *Responder) runnerUp(p *proposal) string {
	var forks []record.Ranked
	for _, name := range r.forecasts.withClosed(nil) {
		if w := r.forecasts.of(name); w != nil {
			forks = append(forks, record.Ranked{Fork: name, Actions: w.calls, Figures: r.figures(w, w.calls)})
		}
	}
	recovery.Rank(forks)
	for _, other := range forks {
		if other.Fork == p.staged.Fork {
			continue
		}
		var tools []string
		for _, call := range other.Actions {
			tools = append(tools, call.Tool)
		}
		text := strings.Join(tools, " → ") + " (fork " + other.Fork + ")"
		if other.Rank == 1 && other.Recovers {
			text += " ranks above this one"
		}
		return text + ": " + summary(other.Figures)
	}
	if r.forecasting() {
		return "none: no other fix was rehearsed"
	}
	return ""
}

func riskOf(declared record.Declared) string {
	text := cmp.Or(declared.Risk, "not stated") + ", not reversible"
	if declared.Reversible {
		text = cmp.Or(declared.Risk, "not stated") + ", reversible"
	}
	if text += " (as declared)"; declared.Leaves != "" {
		text += "; leaves: " + declared.Leaves
	}
	return text
}
