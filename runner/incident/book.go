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
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
)

// DefaultFreshness is how old a receipt may be, until an operator says otherwise.
const DefaultFreshness = 5 * time.Minute

// book is the room's view of its incident. The ledger holds the truth, which other processes write too.
type book struct {
	mu  sync.Mutex
	key record.IncidentKey
	// seq is the entry that current came from.
	seq     int64
	current record.Incident
	// receipt is the latest verification, or nil.
	receipt *receipt
	// signing is closed once the sign-off that is being asked for has ended.
	signing chan struct{}
}

var errRaced = errors.New("another process wrote first")

// latest returns the last event of the incident with that key, if one came after an entry.
func latest(entries ledger.Reader, key record.IncidentKey, after int64) (record.Incident, int64, error) {
	for entry, err := range entries.Entries(ledger.Query{Kinds: []record.Kind{record.KindIncident}, After: after, Newest: true}) {
		if err != nil {
			return record.Incident{}, 0, err
		}
		if incident, ok := record.Decode[record.Incident](entry); ok && incident.Key == key && incident.Event != record.EventResumed {
			return incident, entry.Seq, nil
		}
	}
	return record.Incident{}, 0, nil
}

// resume takes up the site's incident, or opens one if it has none.
func (r *Room) resume(fresh bool) error {
	scenario := r.live.Scenario
	identity := scenario.Site.Label
	if scenario.Site.Practice == "" {
		identity += "\n" + filepath.Join(scenario.Dir, filepath.Base(scenario.Source))
	}
	if fresh {
		identity = rand.Text()
	}
	sum := sha256.Sum256([]byte(identity))
	r.book.key = record.IncidentKey(hex.EncodeToString(sum[:8]))
	_, err := r.write(witness.System, func(incident *record.Incident) error {
		if incident.ID != "" {
			return errNothingToWrite
		}
		*incident = r.newIncident("", record.CompletionPolicy{Checks: r.allChecks(), FreshSeconds: int(DefaultFreshness.Seconds())})
		return nil
	})
	return err
}

var errNothingToWrite = errors.New("nothing to write")

func (r *Room) newIncident(title string, policy record.CompletionPolicy) record.Incident {
	return record.Incident{Event: record.EventOpened, ID: record.IncidentID("inc-" + strings.ToLower(rand.Text()[:8])), Key: r.book.key,
		Title: cmp.Or(title, r.plan.Title, r.live.Scenario.Name), Status: record.IncidentOpen, Revision: 1, Opened: time.Now(), Policy: policy}
}

// catchUp adopts what an earlier or another process has written, and copies it into this run for its consoles.
func (r *Room) catchUp() error {
	incident, seq, err := latest(r.live.Engine().Ledger(), r.book.key, r.book.seq)
	if err != nil || seq == 0 {
		return err
	}
	r.adopt(incident, seq)
	incident.Event = record.EventResumed
	if incident.Steps, err = stepsTaken(r.live.Engine().Ledger(), incident.ID); err != nil {
		return err
	}
	if incident.Notes, err = r.Notes(incident.ID); err != nil {
		return err
	}
	_, err = r.live.Record(witness.System, incident)
	return err
}

func (r *Room) adopt(incident record.Incident, seq int64) {
	onlyHandedOff := incident.Event == record.EventHandedOff && incident.ID == r.book.current.ID && incident.Revision == r.book.current.Revision+1
	if !onlyHandedOff {
		r.book.receipt = nil
	}
	r.book.current, r.book.seq = incident, seq
}

// Current returns the incident as it stands.
func (r *Room) Current() (record.Incident, error) {
	return r.write("", func(*record.Incident) error { return errNothingToWrite })
}

// write applies change to the incident as it stands, and commits the result unless someone else has written since.
func (r *Room) write(actor witness.Actor, change func(*record.Incident) error) (record.Incident, error) {
	if err := r.needsPlan(); err != nil {
		return record.Incident{}, err
	}
	r.book.mu.Lock()
	defer r.book.mu.Unlock()
	for {
		if err := r.catchUp(); err != nil {
			return record.Incident{}, err
		}
		next := r.book.current
		if err := change(&next); errors.Is(err, errNothingToWrite) {
			return r.book.current, nil
		} else if err != nil {
			return r.book.current, err
		}
		entry, err := r.live.RecordIf(actor, next, func(entries ledger.Reader) error {
			_, seq, err := latest(entries, r.book.key, r.book.seq)
			if seq != 0 {
				return errRaced
			}
			return err
		})
		if err == nil {
			r.adopt(next, entry.Seq)
		}
		if !errors.Is(err, errRaced) {
			return r.book.current, err
		}
	}
}

// CheckRevision refuses a revision that is not the incident's.
func (r *Room) CheckRevision(saw int) error {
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
	return problem.New("read incident_snapshot, and write again with its revision", "%w",
		engine.Refuse(witness.CodeStaleRevision, "the incident is at revision %d, not %d", incident.Revision, saw))
}

// advance moves an incident from the revision that its writer saw to the next.
func advance(incident *record.Incident, saw int, event record.IncidentEvent, status record.IncidentStatus) error {
	if err := checkRevision(*incident, saw); err != nil {
		return err
	}
	if resolved := incident.Status == record.IncidentResolved; resolved != (event == record.EventReopened) {
		return engine.Refuse(witness.CodeConflict, "the incident is %s", incident.Status)
	}
	incident.Event, incident.Status, incident.Revision = event, status, incident.Revision+1
	return nil
}

// HandOff leaves a summary for whoever comes next.
func (r *Room) HandOff(actor witness.Actor, revision int, handoff record.Handoff) (record.Incident, error) {
	if err := cmp.Or(checkProse(handoff.Summary, handoff.Next), r.checkEvidence(handoff.Evidence)); err != nil {
		return record.Incident{}, err
	}
	handoff.By, handoff.Evidence = actor, report.List(handoff.Evidence)
	return r.write(actor, func(incident *record.Incident) error {
		incident.Handoff = &handoff
		return advance(incident, revision, record.EventHandedOff, record.IncidentHandedOff)
	})
}

// The rest is the operator's alone, and reached only through Controls.

func (r *Room) openIncident(operator witness.Actor, title string) error {
	_, err := r.write(operator, func(incident *record.Incident) error {
		if incident.Status != record.IncidentResolved {
			return problem.New("resolve it first", "an incident is open already")
		}
		*incident = r.newIncident(title, incident.Policy)
		return nil
	})
	return err
}

func (r *Room) reopen(operator witness.Actor, revision int) error {
	_, err := r.write(operator, func(incident *record.Incident) error {
		incident.Resolution = nil
		return advance(incident, revision, record.EventReopened, record.IncidentOpen)
	})
	return err
}

func (r *Room) setPolicy(operator witness.Actor, policy record.CompletionPolicy) error {
	_, err := r.write(operator, func(incident *record.Incident) error {
		unknown := func(words string) bool { return !slices.Contains(r.allChecks(), words) }
		if len(policy.Checks) == 0 || slices.ContainsFunc(policy.Checks, unknown) || policy.FreshSeconds <= 0 {
			return problem.New("pick at least one of the scenario's recovery checks, and a freshness above zero", "that policy could never be met")
		}
		incident.Event, incident.Policy = record.EventPolicy, policy
		return nil
	})
	return err
}
