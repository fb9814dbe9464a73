package board

import (
	"slices"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

// SameOutage is how close together two failures count as one outage.
const SameOutage = 30 * time.Minute

// Alarm is a reason to call a person: an incident has opened by itself, its site is failing again, or its signals are lost.
type Alarm struct {
	// ID is the entry that raised it.
	ID     witness.EvidenceID
	Again  bool
	Causes []string
}

// Watch is what a run's readings add up to.
type Watch struct {
	// SignalsID is the entry of the latest stored reading.
	SignalsID witness.EvidenceID
	// SignalsRead is when the signals were read, by Crosscheck's clock. Signals.Now is by the site's.
	SignalsRead time.Time
	// Refreshes counts the readings that were shown without being stored.
	Refreshes int
	// Alarm is the latest since the incident was last resolved, or nil.
	Alarm *Alarm
	// Receivers are where the live site's alerts were last seen to go.
	Receivers []string
	Sight

	// lingering are the troubles that have lasted since the resolution, such as an alert that is slow to clear.
	lingering []record.Trouble
	troubled  bool
	// calmSince is when trouble last ended. It is zero if there has been none since the run began or the resolution.
	calmSince time.Time
}

// Reading is newer than the entry that it follows, and was not stored because it had no news.
type Reading struct {
	Run     string
	Follows witness.EvidenceID
	Signals record.Signals
	Time    time.Time
}

// Refresh shows a reading in place of the entry that it follows.
func (b *Board) Refresh(reading Reading) {
	if run := b.runs[reading.Run]; run != nil && run.SignalsID == reading.Follows {
		run.Signals, run.SignalsRead, run.Refreshes = reading.Signals, reading.Time, run.Refreshes+1
		run.extendMetrics(record.Entry{}, reading.Signals)
	}
}

// Watched reports whether the run's scenario has an incident section.
func (r *Rehearsal) Watched() bool {
	return r.Incident != nil || len(r.Playbook.Recovered)+len(r.Playbook.Actions) > 0
}

// Active reports whether an incident is open or handed off.
func (r *Rehearsal) Active() bool {
	return r.Incident != nil && r.Incident.Status != record.IncidentResolved
}

// NewTroubles lists a reading's troubles, less those that the incident was resolved in spite of.
func (r *Rehearsal) NewTroubles(read record.Signals) []string {
	return record.TroubleTexts(slices.DeleteFunc(read.Troubles(), func(t record.Trouble) bool {
		return slices.Contains(r.lingering, t)
	}))
}

// Relapse lists what has gone wrong since the incident was resolved, and still is.
func (r *Rehearsal) Relapse() []string {
	if r.Incident == nil || r.Active() {
		return nil
	}
	return r.NewTroubles(r.Signals)
}

// Voids reports whether a reading undoes an earlier receipt: the site is down, or a check of the policy fails.
func (r *Rehearsal) Voids(read record.Signals) bool {
	counts := func(check string) bool { return r.Incident == nil || slices.Contains(r.Incident.Policy.Checks, check) }
	return read.Down != "" || slices.ContainsFunc(read.Failing, counts)
}

func (r *Rehearsal) read(e record.Entry, p record.Signals) {
	first, troubles := r.SignalsID == "", p.Troubles()
	r.Signals, r.SignalsID, r.SignalsRead = p, e.ID(), e.Time
	r.see(e, p)
	if r.Active() && r.Receipt != nil && r.Receipt.Passed && r.Voids(p) {
		r.Receipt = nil
	}
	r.lingering = slices.DeleteFunc(r.lingering, func(t record.Trouble) bool {
		return !slices.Contains(troubles, t) && (t.Alert == "" || p.Gaps["alerts"] == "")
	})
	for _, alert := range p.Alerts {
		for _, receiver := range alert.Receivers {
			if !slices.Contains(r.Receivers, receiver) {
				r.Receivers = append(r.Receivers, receiver)
			}
		}
	}
	causes, before := r.NewTroubles(p), r.troubled
	switch r.troubled = len(causes) > 0; {
	case before && !r.troubled:
		r.calmSince = e.Time
	case before, !r.troubled, r.Incident == nil:
	case first && r.Active(): // whoever opened it has raised the alarm
	case e.Time.Sub(r.calmSince) >= SameOutage:
		r.Alarm = &Alarm{ID: e.ID(), Again: true, Causes: causes}
	}
}

// watchIncident is told of a new state before it replaces the last.
func (r *Rehearsal) watchIncident(e record.Entry, p record.Incident) {
	switch {
	case p.Status == record.IncidentResolved && r.Active():
		r.lingering, r.troubled, r.calmSince, r.Alarm = r.Signals.Troubles(), false, time.Time{}, nil
	case p.Status == record.IncidentResolved:
	case p.Event == record.EventOpened && len(p.Cause) > 0:
		r.lingering, r.troubled, r.Alarm = nil, true, &Alarm{ID: e.ID(), Causes: p.Cause}
	default:
		r.lingering, r.troubled = nil, len(r.Signals.Troubles()) > 0
	}
}

// watchGuidance names the next step for a site that has had no incident.
func (r *Rehearsal) watchGuidance() Guidance {
	if r.Signals.Health() == record.Healthy {
		return Guidance{witness.System, "watching a healthy site; a firing alert or a failing check opens an incident"}
	}
	return Guidance{witness.Operator, "the site is not known to be healthy; check its sources, or press o to open an incident"}
}
