package incident

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
)

// defaultFreshness is how old a receipt may be, until an operator says otherwise.
const defaultFreshness = 5 * time.Minute

// knownState is the incident as this process last read or wrote it. Other processes may have written to the ledger since.
type knownState struct {
	mu  sync.Mutex
	key record.IncidentKey
	// seq is the entry that current came from, and written its time.
	seq     int64
	written time.Time
	// current has only a policy while the site has had no incident.
	current record.Incident
	// receipt is the latest verification, or nil.
	receipt *receipt
	// signing is closed once the sign-off that is being asked for has ended.
	signing chan struct{}
}

var errRaced = errors.New("another process wrote first")

// latest returns the last event of the incident with that key, if one came after an entry.
func latest(entries ledger.Reader, key record.IncidentKey, after int64) (record.Incident, record.Entry, error) {
	for entry, err := range entries.Entries(ledger.Query{Kinds: []record.Kind{record.KindIncident},
		After: after, Newest: true}) {
		if err != nil {
			return record.Incident{}, record.Entry{}, err
		}
		if incident, ok := record.Decode[record.Incident](entry); ok && incident.Key == key &&
			incident.Event != record.EventResumed {
			return incident, entry, nil
		}
	}
	return record.Incident{}, record.Entry{}, nil
}

// resume takes up the site's last incident, if it has had one.
func (r *Responder) resume(fresh bool) error {
	scenario := r.live.Scenario
	identity := scenario.Site.Label
	if scenario.Site.Practice == "" {
		identity += "\n" + filepath.Join(scenario.Dir, filepath.Base(scenario.Source))
	}
	if fresh {
		identity = rand.Text()
	}
	sum := sha256.Sum256([]byte(identity))
	r.state.key = record.IncidentKey(hex.EncodeToString(sum[:8]))
	r.state.current.Policy = record.CompletionPolicy{Checks: r.allChecks(), FreshSeconds: int(defaultFreshness.Seconds())}
	_, err := r.Current()
	return err
}

func isActive(incident record.Incident) bool {
	return incident.ID != "" && incident.Status != record.IncidentResolved
}

// openFor opens an incident if a reading shows trouble and none is open. Soon after a resolution it leaves the
// operator the choice to reopen, so that a site that flaps has one incident.
func (r *Responder) openFor(read record.Signals) (record.Incident, error) {
	return r.write(witness.System, func(incident *record.Incident) error {
		var causes []string
		r.live.View(func(run *board.Run) { causes = run.NewTroubles(read) })
		if len(causes) == 0 || isActive(*incident) || time.Since(r.state.written) < board.SameOutage {
			return errNothingToWrite
		}
		*incident = r.newIncident("", incident.Policy)
		incident.Cause = causes
		return nil
	})
}

// openForFix opens a site's first incident when a fix is staged, since a fix survives a restart only as part of one.
func (r *Responder) openForFix(actor witness.Actor) error {
	if r.plan == nil {
		return nil
	}
	_, err := r.write(actor, func(incident *record.Incident) error {
		if incident.ID != "" {
			return errNothingToWrite
		}
		*incident = r.newIncident("", incident.Policy)
		return nil
	})
	return err
}

func needsIncident(incident record.Incident) error {
	if incident.ID != "" {
		return nil
	}
	return problem.New(engine.Refuse(witness.CodeNoIncident, "no incident is open"),
		"one opens when an alert fires or a recovery check fails, or when the operator presses o")
}

var errNothingToWrite = errors.New("nothing to write")

func (r *Responder) newIncident(title string, policy record.CompletionPolicy) record.Incident {
	return record.Incident{Event: record.EventOpened, ID: record.IncidentID("inc-" + strings.ToLower(rand.Text()[:8])),
		Key:   r.state.key,
		Title: cmp.Or(title, r.title()), Status: record.IncidentOpen, Revision: 1, Opened: time.Now(), Policy: policy}
}

// catchUp adopts what an earlier or another process has written, and copies it into this run for its consoles.
func (r *Responder) catchUp() error {
	incident, entry, err := latest(r.live.Engine().Ledger(), r.state.key, r.state.seq)
	if err != nil || entry.Seq == 0 {
		return err
	}
	r.adopt(incident, entry)
	incident.Event = record.EventResumed
	if incident.Steps, err = stepsTaken(r.live.Engine().Ledger(), incident); err != nil {
		return err
	}
	if incident.Notes, err = r.Notes(incident.ID); err != nil {
		return err
	}
	_, err = r.live.Record(witness.System, incident)
	return err
}

func (r *Responder) adopt(incident record.Incident, entry record.Entry) {
	onlyHandedOff := incident.Event == record.EventHandedOff && incident.ID == r.state.current.ID &&
		incident.Revision == r.state.current.Revision+1
	if !onlyHandedOff {
		r.state.receipt = nil
	}
	r.state.current, r.state.seq, r.state.written = incident, entry.Seq, entry.Time
}

// Current returns the incident as it stands. It has no ID if the site has had none.
func (r *Responder) Current() (record.Incident, error) {
	return r.write("", func(*record.Incident) error { return errNothingToWrite })
}

// write applies change to the incident as it stands, and commits the result unless someone else has written since.
func (r *Responder) write(actor witness.Actor, change func(*record.Incident) error) (record.Incident, error) {
	if err := r.needsPlan(); err != nil {
		return record.Incident{}, err
	}
	r.state.mu.Lock()
	defer r.state.mu.Unlock()
	for {
		if err := r.catchUp(); err != nil {
			return record.Incident{}, err
		}
		next := r.state.current
		if err := change(&next); errors.Is(err, errNothingToWrite) {
			return r.state.current, nil
		} else if err != nil {
			return r.state.current, err
		}
		entry, err := r.live.RecordIf(actor, next, func(entries ledger.Reader) error {
			_, other, err := latest(entries, r.state.key, r.state.seq)
			if other.Seq != 0 {
				return errRaced
			}
			return err
		})
		if err == nil {
			r.adopt(next, entry)
		}
		if !errors.Is(err, errRaced) {
			return r.state.current, err
		}
	}
}

// refuseStale refuses a revision that is not the incident's.
func (r *Responder) refuseStale(saw int) error {
	incident, err := r.Current()
	if err != nil {
		return err
	}
	return checkRevision(incident, saw)
}

func checkRevision(incident record.Incident, saw int) error {
	if saw == incident.Revision {
		return nil
	}
	if err := needsIncident(incident); err != nil {
		return err
	}
	return problem.New(engine.Refuse(witness.CodeStaleRevision, "the incident is at revision %d, not %d",
		incident.Revision, saw),
		"read incident_snapshot, and write again with its revision")
}

// advance moves an incident from the revision that its writer saw to the next.
func advance(incident *record.Incident, saw int, event record.IncidentEvent, status record.IncidentStatus) error {
	if err := cmp.Or(needsIncident(*incident), checkRevision(*incident, saw)); err != nil {
		return err
	}
	if resolved := incident.Status == record.IncidentResolved; resolved != (event == record.EventReopened) {
		return engine.Refuse(witness.CodeConflict, "the incident is %s", incident.Status)
	}
	incident.Event, incident.Status, incident.Revision = event, status, incident.Revision+1
	return nil
}

// HandOff leaves a summary for whoever comes next.
func (r *Responder) HandOff(actor witness.Actor, revision int, handoff record.Handoff) (record.Incident, error) {
	if err := cmp.Or(checkProse(handoff.Summary, handoff.Next), r.checkEvidence(handoff.Evidence)); err != nil {
		return record.Incident{}, err
	}
	handoff.By, handoff.Evidence = actor, report.List(handoff.Evidence)
	return r.write(actor, func(incident *record.Incident) error {
		incident.Handoff = &handoff
		return advance(incident, revision, record.EventHandedOff, record.IncidentHandedOff)
	})
}

// Only an operator may do what follows, so it is reached only through Controls.

func (r *Responder) openIncident(operator witness.Actor, title string) error {
	_, err := r.write(operator, func(incident *record.Incident) error {
		if isActive(*incident) {
			return problem.New(errors.New("an incident is open already"), "resolve it first")
		}
		*incident = r.newIncident(title, incident.Policy)
		return nil
	})
	return err
}

func (r *Responder) reopen(operator witness.Actor, revision int) error {
	_, err := r.write(operator, func(incident *record.Incident) error {
		incident.Resolution, incident.ReopenedAfter = nil, r.state.seq
		return advance(incident, revision, record.EventReopened, record.IncidentOpen)
	})
	return err
}

func (r *Responder) setPolicy(operator witness.Actor, policy record.CompletionPolicy) error {
	_, err := r.write(operator, func(incident *record.Incident) error {
		if err := needsIncident(*incident); err != nil {
			return err
		}
		unknown := func(words string) bool { return !slices.Contains(r.allChecks(), words) }
		if len(policy.Checks) == 0 || slices.ContainsFunc(policy.Checks, unknown) || policy.FreshSeconds <= 0 {
			return problem.New(errors.New("that policy could never be met"),
				"pick at least one of the scenario's recovery checks, and a freshness above zero")
		}
		incident.Event, incident.Policy = record.EventPolicy, policy
		return nil
	})
	return err
}
