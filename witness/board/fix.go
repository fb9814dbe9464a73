package board

import (
	"cmp"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

// recall adds what earlier runs left. It skips what the board already has from reading those runs.
func (r *Run) recall(_ record.Entry, p record.Recalled) {
	for _, f := range p.Forks {
		if r.ForkNamed(f.Opened.Name) == nil {
			r.Forks = append(r.Forks,
				&Fork{ForkOpened: f.Opened, ID: f.ID, Actor: f.Actor, Calls: f.Calls, Closed: true, Recalled: true,
					Forecast: f.Forecast, ForecastID: f.ForecastID})
		}
	}
	for _, old := range p.Proposals {
		if r.ProposalWithID(old.Ended.ProposalID) == nil {
			r.Proposals = append(r.Proposals, &Proposal{ProposalStaged: old.Staged, ProposalEnded: old.Ended, Actor: old.Actor,
				Forecast: old.Forecast, Watched: old.Watched})
		}
	}
	r.Baseline, r.Compared = cmp.Or(r.Baseline, p.Baseline), cmp.Or(r.Compared, p.Compared)
	if p.Receipt != nil {
		r.Receipt = &Receipt{p.Receipt.Receipt, p.Receipt.ID, p.Receipt.Time}
	}
}

// afterFix is the next step, for an agent and by hand, once a fix has been watched or may have been applied.
func (r *Rehearsal) afterFix(p *Proposal) (byAgent, byHand string) {
	verify := func(news string) (string, string) {
		return news + "call run_verification", news + "press v to verify the recovery"
	}
	another := func(news string) (string, string) {
		return news + ": stage another fix, or call run_verification again", news +
			": stage another fix, or press v to verify again"
	}
	switch {
	case p.Watched == nil:
		return verify("the fix may have been applied; check the site before staging it again, or ")
	case p.Watched.Observed.Recovered && len(r.Signals.Failing) > 0:
		return another("the site recovered, and is failing again")
	case p.Watched.Observed.Recovered && r.Receipt != nil:
		return another("the site recovered, but the last verification did not pass")
	case p.Watched.Observed.Recovered && p.Watched.Finding != nil:
		return verify("the site recovered, more slowly than " +
			map[bool]string{true: "forecast", false: "the horizon"}[p.Promised()] + ": ")
	case p.Watched.Observed.Recovered:
		return verify("")
	case p.Watched.Observed.Gap != "" && len(r.Signals.Failing) == 0 && r.Receipt == nil:
		return verify("whether the fix worked could not be observed: ")
	default:
		return another("the site has not been seen to recover")
	}
}

// Promised reports whether the proposal's forecast was a recovery.
func (p *Proposal) Promised() bool { return p.Forecast != nil && p.Forecast.Recovered }

// beforeReopening reports whether an entry is from before the resolution of an incident that was then reopened.
func (r *Rehearsal) beforeReopening(id witness.EvidenceID) bool {
	seq, _ := record.SeqOf(id)
	return r.Incident != nil && seq < r.Incident.ReopenedAfter
}

// counts reports whether a proposal bears on the present outage. One that waited through a resolution still does.
func (r *Rehearsal) counts(p *Proposal) bool {
	last := p.ProposalID
	if len(p.CallIDs) > 0 {
		last = p.CallIDs[len(p.CallIDs)-1]
	}
	return !r.Earlier(p.ProposalID) && (p.Status == record.ProposalPending || !r.beforeReopening(last))
}
