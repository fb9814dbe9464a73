package board

import (
	"slices"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

// Rehearsal is a run's forks, proposals and incident.
type Rehearsal struct {
	// Forks are in the order that they opened, closed ones too. No two have the same name.
	Forks []*Fork
	Focus string
	// Baseline is what the twin did with no action, or nil.
	Baseline *record.Outcome
	// Compared is the latest comparison, or nil once a fork has acted since, or taken the name of one in it.
	Compared  *record.Compared
	Proposals []*Proposal

	// Incident is nil for a run that has none.
	Incident *record.Incident
	Playbook record.Playbook
	Signals  record.Signals
	Watch
	// Receipt is the latest verification since the live site last changed, or nil.
	Receipt *Receipt
	// Investigated says that someone has asked for the signals.
	Investigated bool
	// Activity is what agents did with Crosscheck's own tools, oldest first.
	Activity []Activity
	// AllMetrics joins the windows of the run's readings.
	AllMetrics series.Set
	// Timeline is the operators' notes on the present incident, oldest first.
	Timeline []record.SignedNote

	// since is the entry that opened the incident, if trouble did or the run had another before it. No earlier step
	// counts for it.
	since int64
	// inherited are the steps that other runs of the incident have taken.
	inherited []string
	// replaced are the closed forks whose names were used again.
	replaced []*Fork
}

// Fork is a rehearsal copy of a session. Board.Current(Session) is its run.
type Fork struct {
	record.ForkOpened
	ID       witness.EvidenceID
	Actor    witness.Actor
	Calls    []witness.ToolCall
	Watching bool
	Closed   bool
	// Number counts from 1, in the order of opening, and never changes. A name that is used again gets a new one.
	Number int
	// Recalled says that it closed with an earlier run. It can still be compared and staged.
	Recalled bool
	// Waiting says what its twin has yet to show. Until is when that wait, or the watch, ends.
	Waiting string
	Until   time.Time
	// Forecast is nil until the fork is watched, and the lines so far while it is. ForecastID is its entry.
	Forecast   *record.Outcome
	ForecastID witness.EvidenceID
}

// Proposal is a staged fix and what came of it.
type Proposal struct {
	record.ProposalStaged
	record.ProposalEnded
	Actor witness.Actor
	// Forecast is its fork's when it was staged, or nil.
	Forecast *record.Outcome
	// Watched is nil until the live site has been watched after it.
	Watched *record.ProposalWatched
}

// Rehearsed reports whether the proposal's calls were tried against a twin.
func (p *Proposal) Rehearsed() bool {
	return !slices.ContainsFunc(p.Caveats, func(caveat string) bool { return strings.HasPrefix(caveat, record.NotRehearsed) })
}

// Receipt is a record.Receipt with its place.
type Receipt struct {
	record.Receipt
	ID   witness.EvidenceID
	Time time.Time
}

// Activity is a record.AgentActed with its place.
type Activity struct {
	record.AgentActed
	ID    witness.EvidenceID
	Actor witness.Actor
	Time  time.Time
}

// ForkNamed returns the fork of that name, or nil.
func (r *Rehearsal) ForkNamed(name string) *Fork {
	if i := slices.IndexFunc(r.Forks, func(f *Fork) bool { return f.Name == name }); i >= 0 {
		return r.Forks[i]
	}
	return nil
}

// AllForks is Forks, with those whose names were used again.
func (r *Rehearsal) AllForks() []*Fork {
	all := slices.Concat(r.replaced, r.Forks)
	slices.SortFunc(all, func(a, b *Fork) int { return a.Number - b.Number })
	return all
}

// ForkOf returns the fork that a proposal was rehearsed in, though another may have its name by now, or nil.
func (r *Rehearsal) ForkOf(p *Proposal) *Fork {
	staged, _ := record.SeqOf(p.ProposalID)
	for _, fork := range slices.Backward(r.AllForks()) {
		if opened, _ := record.SeqOf(fork.ID); fork.Name == p.Fork && opened < staged {
			return fork
		}
	}
	return nil
}

// numberForks gives each fork that has no number the next one.
func (r *Rehearsal) numberForks() {
	latest := 0
	for _, fork := range r.AllForks() {
		latest = max(latest, fork.Number)
	}
	for _, fork := range r.Forks {
		if fork.Number == 0 {
			latest++
			fork.Number = latest
		}
	}
}

// Earlier reports whether an entry belongs to an incident before the present one.
func (r *Rehearsal) Earlier(id witness.EvidenceID) bool {
	seq, _ := record.SeqOf(id)
	return seq < r.since
}

// Proposal returns the present incident's latest proposal since it was last opened, or nil.
func (r *Rehearsal) Proposal() *Proposal {
	if len(r.Proposals) == 0 || !r.counts(r.Proposals[len(r.Proposals)-1]) {
		return nil
	}
	return r.Proposals[len(r.Proposals)-1]
}

// Stage is one step of the progress strip.
type Stage struct {
	Name string `json:"name"`
	Done bool   `json:"done"`
}

// Progress says which steps of an incident have been taken.
func (r *Rehearsal) Progress() []Stage {
	resolved := r.Incident != nil && r.Incident.Status == record.IncidentResolved
	stages := []Stage{
		{"investigate", r.Investigated || slices.ContainsFunc(r.Forks, func(f *Fork) bool { return !r.Earlier(f.ID) })},
		{"rehearse", r.rehearsed()},
		{"compare", r.Compared != nil},
		{"stage", r.Proposal() != nil},
		{"apply", slices.ContainsFunc(r.Proposals, func(p *Proposal) bool {
			return p.Status == record.ProposalApplied && r.counts(p)
		})},
	}
	for i, stage := range stages {
		stages[i].Done = stage.Done || slices.Contains(r.inherited, stage.Name)
	}
	// A receipt may be void by now, so these are never inherited.
	return append(stages, Stage{"verify", resolved || r.Receipt != nil && r.Receipt.Passed}, Stage{"resolve", resolved})
}

// rehearsed reports whether this run has tried an action for the present incident.
func (r *Rehearsal) rehearsed() bool {
	return slices.ContainsFunc(r.Forks, func(f *Fork) bool {
		return len(f.Calls) > 0 && !r.Earlier(f.ID) && !r.beforeReopening(f.ID)
	})
}

func (r *Run) applyRehearsal(e record.Entry) {
	on(e, r.openFork)
	on(e, r.forecast)
	on(e, r.forkProgress)
	on(e, r.recall)
	on(e, func(record.Entry, record.Recalled) { r.numberForks() })
	on(e, r.stage)
	on(e, r.setIncident)
	on(e, r.act)
	on(e, r.addNote)
	on(e, r.extendMetrics)
	on(e, r.resumeNotes)
	on(e, func(_ record.Entry, p record.ForkFocused) { r.Focus = p.Name })
	on(e, func(_ record.Entry, p record.Compared) { r.Compared = &p })
	on(e, func(_ record.Entry, p record.Playbook) { r.Playbook = p })
	on(e, r.read)
	on(e, func(e record.Entry, p record.Receipt) { r.Receipt = &Receipt{p, e.ID(), e.Time} })
	on(e, func(_ record.Entry, p record.ForkClosed) {
		if fork := r.ForkNamed(p.Name); fork != nil {
			if fork.Watching {
				fork.Forecast, fork.ForecastID = nil, ""
			}
			fork.Closed, fork.Watching, fork.Waiting = true, false, ""
		}
		if r.Focus == p.Name {
			r.Focus = ""
		}
		r.dropEarlierForks()
	})
	on(e, func(_ record.Entry, p record.ForkActed) {
		if fork := r.ForkNamed(p.Name); fork != nil {
			fork.Calls, fork.Watching, fork.Forecast, r.Compared = p.Calls, p.Watching, nil, nil
			fork.Waiting, fork.Until, fork.ForecastID = "", time.Time{}, ""
		}
	})
	on(e, func(_ record.Entry, p record.ProposalEnded) {
		if proposal := r.ProposalWithID(p.ProposalID); proposal != nil {
			proposal.ProposalEnded = p
		}
		if p.Reached() {
			r.Receipt = nil
		}
	})
	on(e, func(_ record.Entry, p record.ProposalWatched) {
		if proposal := r.ProposalWithID(p.ProposalID); proposal != nil {
			proposal.Watched = &p
		}
	})
}

func (r *Run) openFork(e record.Entry, p record.ForkOpened) {
	if fork := r.ForkNamed(p.Name); fork != nil {
		if !fork.Closed {
			fork.Session, fork.Diverged = p.Session, p.Diverged
			return
		}
		r.replaced = append(r.replaced, fork)
	}
	// A ranking goes by name, and would lend the new fork the old one's figures.
	if r.Compared != nil && slices.ContainsFunc(r.Compared.Ranking, func(ranked record.Ranked) bool {
		return ranked.Fork == p.Name
	}) {
		r.Compared = nil
	}
	r.Forks = slices.DeleteFunc(r.Forks, func(f *Fork) bool { return f.Name == p.Name })
	r.Forks = append(r.Forks, &Fork{ForkOpened: p, ID: e.ID(), Actor: e.Actor})
	r.numberForks()
	if r.bounded {
		r.Forks, r.replaced = tail(r.Forks, keptNotes), tail(r.replaced, keptNotes)
	}
}

func (r *Run) forecast(e record.Entry, p record.Forecast) {
	if fork := r.ForkNamed(p.Name); fork != nil {
		fork.Forecast, fork.ForecastID, fork.Watching = &p.Outcome, e.ID(), false
	} else if p.Name == "" {
		r.Baseline = &p.Outcome
	}
}

func (r *Run) forkProgress(e record.Entry, p record.ForkProgress) {
	fork := r.ForkNamed(p.Name)
	if fork == nil || fork.Closed {
		return
	}
	fork.Waiting, fork.Until = p.Waiting, p.Until
	if fork.Watching && p.Series != nil {
		fork.Forecast, fork.ForecastID = &record.Outcome{Series: p.Series, Gap: "it is still being watched"}, e.ID()
	}
}

func (r *Run) stage(e record.Entry, p record.ProposalStaged) {
	proposal := &Proposal{ProposalStaged: p, Actor: e.Actor,
		ProposalEnded: record.ProposalEnded{ProposalID: e.ID(), Status: record.ProposalPending}}
	if fork := r.ForkNamed(p.Fork); fork != nil && !fork.Watching {
		proposal.Forecast = fork.Forecast
	}
	if r.Proposals = append(r.Proposals, proposal); r.bounded {
		r.Proposals = tail(r.Proposals, keptNotes)
	}
}

// ProposalWithID returns the proposal with that id, or nil.
func (r *Rehearsal) ProposalWithID(id witness.EvidenceID) *Proposal {
	if i := slices.IndexFunc(r.Proposals, func(p *Proposal) bool { return p.ProposalID == id }); i >= 0 {
		return r.Proposals[i]
	}
	return nil
}

// dropEarlierForks leaves the closed forks of past incidents to reports.
func (r *Run) dropEarlierForks() {
	if r.bounded {
		over := func(f *Fork) bool { return f.Closed && r.Earlier(f.ID) }
		r.Forks, r.replaced = slices.DeleteFunc(r.Forks, over), slices.DeleteFunc(r.replaced, over)
	}
}

func (r *Run) setIncident(e record.Entry, p record.Incident) {
	r.watchIncident(e, p)
	if r.Incident != nil && r.Incident.ID != p.ID || p.Event == record.EventOpened && len(p.Cause) > 0 {
		r.since, r.Investigated, r.Compared, r.Baseline, r.inherited = e.Seq, false, nil, nil, nil
		r.dropEarlierForks()
	}
	if r.Incident != nil && r.Incident.ReopenedAfter != p.ReopenedAfter {
		r.Compared, r.inherited = nil, nil
	}
	r.Incident = &p
	if p.Event == record.EventResumed {
		r.inherited = p.Steps
	}
	if p.Event == record.EventOpened || p.Event == record.EventReopened || p.Event == record.EventPolicy {
		r.Receipt = nil
	}
}

func (r *Run) act(e record.Entry, p record.AgentActed) {
	r.Investigated = r.Investigated || p.Tool == "incident_snapshot" || p.Tool == "signals_query"
	if r.Activity = append(r.Activity, Activity{p, e.ID(), e.Actor, e.Time}); r.bounded {
		r.Activity = tail(r.Activity, keptNotes)
	}
}
