package engine

import (
	"context"
	"reflect"
	"slices"
	"time"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

// A page that answers first and moves afterwards mostly does so at once; a backend may take as long as a check would wait.
var followUpsAfter = []time.Duration{300 * time.Millisecond, check.DefaultWithin}

// While a call has work pending after those, it is looked at this often.
const followUpInterval = time.Second

// followUp looks again at a live session once calls or changes of the tools have stopped. What a call does late is
// added to it, and a console does not go on showing what a late write or navigation has replaced.
func (s *Session) followUp() {
	if s.mode != liveMode {
		return
	}
	var since time.Time
	var due <-chan time.Time
	for count := 0; ; {
		select {
		case <-s.mayChange:
			since, count = time.Now(), 0
			due = time.After(followUpsAfter[0])
		case <-due:
			busy := s.lookAgain()
			switch count, due = count+1, nil; {
			case count < len(followUpsAfter):
				due = time.After(followUpsAfter[count] - time.Since(since))
			case busy:
				due = time.After(followUpInterval)
			default:
				s.stopFollowing()
			}
		case <-s.life.Done():
			return
		}
	}
}

func runsPageCode(o scenarios.Observer) bool {
	return o.Kind == scenarios.ObserveTool || o.Kind == scenarios.ObserveJS
}

// expectChange says that the state may soon change by itself.
func (s *Session) expectChange() {
	select {
	case s.mayChange <- struct{}{}:
	default:
	}
}

// ifIdle runs work with the turn, unless someone has it: they then read the state themselves.
func (s *Session) ifIdle(work func()) {
	select {
	case s.turn <- struct{}{}:
		defer s.yieldTurn()
		s.expectWork()
		work()
	default:
	}
}

// lookAgain reports whether a call still has work pending.
func (s *Session) lookAgain() (busy bool) {
	s.ifIdle(func() {
		s.look(s.life)
		if s.attended {
			if state := s.observers.Read(s.life); s.usable() == nil && s.life.Err() == nil {
				s.see(state)
				s.tellAll(s.pageNews(s.life))
			}
		}
		s.reviewCalls(nil, false)
		busy = slices.ContainsFunc(s.followed, func(c *Call) bool { return c.invocation.Busy() })
	})
	return busy
}

// stopFollowing ends the reading of the last call, so that what the page does from now on is learned as its own.
func (s *Session) stopFollowing() { s.ifIdle(func() { s.page.Unmark(s.life) }) }

// pageNews returns the page's text, if it is new, for a console that has no observer to show. The turn is held.
func (s *Session) pageNews(ctx context.Context) []record.Payload {
	if !s.attended || s.mode != liveMode || len(s.Scenario.Observe) > 0 {
		return nil
	}
	lines, more := s.page.Outline(ctx)
	if slices.Equal(lines, s.shownPage) {
		return nil
	}
	s.shownPage = lines
	return []record.Payload{record.PageShown{Lines: lines, More: more}}
}

// reviewEarlierCalls is a review at the end of c, whose agent then hears of what has been found since its last result.
func (s *Session) reviewEarlierCalls(c *Call) {
	s.followed = slices.DeleteFunc(s.followed, func(earlier *Call) bool { return earlier == c })
	s.reviewCalls(nil, false)
	c.known.Overdue = s.overdue[c.known.Actor]
	delete(s.overdue, c.known.Actor)
	if news := s.reopened.Load(); news != nil && !slices.Contains(s.toldOfReopening, c.known.Actor) {
		s.toldOfReopening, c.known.Overdue = append(s.toldOfReopening, c.known.Actor), append(c.known.Overdue, *news)
	}
}

// follow keeps a call that has its result under watch. The turn is held.
func (s *Session) follow(c *Call) {
	if c.invocation != nil {
		c.invocation.Answered()
		s.followed = append(s.followed, c)
	}
}

// reviewCalls adds to earlier calls what they have done since their results, and lets go of those that can do no more.
// now is the state before the next call or act, or nil. With last, there will be no other review. The turn is held.
func (s *Session) reviewCalls(now witness.Observation, last bool) {
	var kept []*Call
	for i, c := range s.followed {
		latest, busy := i == len(s.followed)-1, !last && c.invocation.Busy()
		call := c.result()
		later := call
		later.Effects = c.invocation.Effects()
		s.amend(c, later.Effects)
		if !busy {
			s.findLate(c, later)
		}
		if later.Before, later.After = call.After, now; !latest {
			later.After = nil
		}
		// Long after a call, a change is put down to it only if it has sent or stored something.
		if later.WroteDespiteHint() && (later.LeftTraces() || s.history.idleFor() < check.DefaultWithin) ||
			call.ReadOnly && looksLikeWrite(later.Effects) && !looksLikeWrite(call.Effects) {
			s.distrust(call.Tool)
		}
		switch {
		case busy || latest && !last:
			kept = append(kept, c)
		case call.Status != witness.StatusAwaitingSubmit:
			c.invocation.Release()
			s.engine.dropBulk(c)
		}
	}
	s.followed = kept
}

// amend records a call's effects if they have grown since its result, and a write of its that has been blocked since.
func (s *Session) amend(c *Call, effects witness.Effects) {
	later, result := record.CallAmended{CallID: c.ID, Effects: effects}, c.result()
	if refusal := c.refusedWrite.Load(); refusal != nil {
		later.Code, later.Message = refusal.Code, refusal.Message
	}
	if reflect.DeepEqual(effects, result.Effects) && (later.Code == "" || later.Code == result.Code) {
		return
	}
	c.revise(func(call *judge.Call) { call.Amend(later) })
	s.history.amend(later)
	s.tell(witness.System, later)
}

// findLate reports what a call's later effects show to be wrong.
func (s *Session) findLate(c *Call, later judge.Call) {
	if s.mode == sealedMode {
		return
	}
	later.After = s.history.lastSeen()
	found := slices.Concat(later.StorageFindings(), c.lateRefusal())
	// What went wrong in a call whose write we blocked is our doing.
	if c.refusedWrite.Load() == nil {
		found = slices.Concat(later.EffectFindings(), found)
	}
	late := slices.DeleteFunc(s.weighed(found), func(f witness.Finding) bool {
		return slices.ContainsFunc(later.Findings, func(told witness.Finding) bool {
			return told.Class == f.Class && told.Path == "" && told.Severity.Rank() <= f.Severity.Rank() || told.Same(f)
		})
	})
	if len(late) == 0 {
		return
	}
	c.revise(func(call *judge.Call) { call.Findings = slices.Concat(call.Findings, late) })
	s.shootIfFailed(late)
	s.Find(late...)
	if later.Actor.Role() == witness.Agent {
		s.overdue[later.Actor] = append(s.overdue[later.Actor], late...)
	}
}
