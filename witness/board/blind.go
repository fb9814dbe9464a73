package board

import (
	"maps"
	"slices"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

// BlindFor is how long signals must be unreadable before a person is called.
const BlindFor = 30 * time.Second

// Sight follows whether a run's signals can be read.
type Sight struct {
	// Blindness is the alarm for signals that cannot be read, for as long as that lasts, or nil.
	Blindness *Alarm

	// blindSince is zero while all can be read. blindTold is when the last such alarm was raised.
	blindSince, blindTold time.Time
}

// BlindnessDue reports whether a blind reading stored at that time raises the alarm. A source that flaps raises one for
// each SameOutage.
func (s *Sight) BlindnessDue(at time.Time) bool {
	return s.Blindness == nil && !s.blindSince.IsZero() && at.Sub(s.blindSince) >= BlindFor && at.Sub(s.blindTold) >= SameOutage
}

func (s *Sight) see(e record.Entry, read record.Signals) {
	switch {
	case !sourceLost(read):
		s.Blindness, s.blindSince = nil, time.Time{}
	case s.blindSince.IsZero():
		s.blindSince = e.Time
	case s.BlindnessDue(e.Time):
		s.Blindness, s.blindTold = &Alarm{ID: e.ID(), Causes: BlindTexts(read)}, e.Time
	}
}

// sourceLost leaves out a site that is down, which explains its own gaps and is an incident.
func sourceLost(read record.Signals) bool { return read.Down == "" && len(read.Blind()) > 0 }

// BlindTexts says what cannot be read and why, naming together the signals that share an error. It is not yet escaped.
func BlindTexts(read record.Signals) (texts []string) {
	blind, names := read.Blind(), map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(blind)) {
		names[blind[name]] = append(names[blind[name]], name)
	}
	for why, sharing := range names {
		texts = append(texts, strings.Join(sharing, ", ")+": "+why)
	}
	slices.Sort(texts)
	return texts
}

// sourceComesFirst reports whether a source must be mended before anything else. Work on an open incident goes on
// while its recovery checks can be made, or one of them is seen to fail.
func (r *Rehearsal) sourceComesFirst() bool {
	return sourceLost(r.Signals) && (!r.Active() || len(r.Signals.Unchecked) > 0 && len(r.Signals.Failing) == 0)
}

func (r *Rehearsal) mendSource() Guidance {
	names := slices.Sorted(maps.Keys(r.Signals.Blind()))
	return Guidance{witness.Operator,
		"mend the source of " + strings.Join(names, ", ") + ": until then the site's health is unknown"}
}
