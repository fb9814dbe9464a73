package engine

import (
	"context"
	"reflect"
	"slices"
	"sync/atomic"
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

// followUps watches calls after their results, and adds to them what they do late.
type followUps struct {
	scenario    *scenarios.Scenario
	mode        mode
	attended    bool
	life        *lifetime
	history     *history
	log         *runLog
	tab         *Tab
	turn        *turn
	access      *access
	state       *State
	reporter    *reporter
	screenshots *screenshots

	// released is told of each call that is no longer followed.
	released func(*Call)
	// mayChange says that the state may soon change by itself.
	mayChange chan struct{}
	// reopened says why this session took a failed one's place.
	reopened atomic.Pointer[witness.Finding]

	// The turn guards the rest. followed are the calls that may do more after their results.
	followed []*Call
	// overdue are the findings that came so late that each agent has yet to hear of them.
	overdue         map[witness.Actor][]witness.Finding
	toldOfReopening []witness.Actor
}

// watch looks again at a live session once calls or changes of the tools have stopped. What a call does late is
// added to it, and a console does not go on showing what a late write or navigation has replaced.
func (fu *followUps) watch() {
	if fu.mode != liveMode {
		return
	}
	var since time.Time
	var due <-chan time.Time
	for count := 0; ; {
		select {
		case <-fu.mayChange:
			since, count = time.Now(), 0
			due = time.After(followUpsAfter[0])
		case <-due:
			busy := fu.lookAgain()
			switch count, due = count+1, nil; {
			case count < len(followUpsAfter):
				due = time.After(followUpsAfter[count] - time.Since(since))
			case busy:
				due = time.After(followUpInterval)
			default:
				fu.stopFollowing()
			}
		case <-fu.life.Done():
			return
		}
	}
}

// expectChange says that the state may soon change by itself.
func (fu *followUps) expectChange() {
	select {
	case fu.mayChange <- struct{}{}:
	default:
	}
}

// lookAgain reports whether a call still has work pending.
func (fu *followUps) lookAgain() (busy bool) {
	fu.turn.runIfFree(func() {
		fu.tab.look(fu.life)
		if fu.attended {
			if state := fu.tab.observers.Read(fu.life); fu.tab.usable() == nil && fu.life.Err() == nil {
				fu.state.see(state)
				fu.state.record(fu.state.pageNews(fu.life))
			}
		}
		fu.review(nil, false)
		busy = fu.anyBusy()
	})
	return busy
}

// stopFollowing ends the reading of the last call, so that what the page does from now on is learned as its own.
func (fu *followUps) stopFollowing() { fu.turn.runIfFree(func() { fu.tab.page.Unmark(fu.life) }) }

// reviewEarlier is a review at the end of c, whose agent then hears of what has been found since its last result.
func (fu *followUps) reviewEarlier(c *Call) {
	fu.followed = slices.DeleteFunc(fu.followed, func(earlier *Call) bool { return earlier == c })
	fu.review(nil, false)
	c.known.Overdue = fu.overdue[c.known.Actor]
	delete(fu.overdue, c.known.Actor)
	if news := fu.reopened.Load(); news != nil && !slices.Contains(fu.toldOfReopening, c.known.Actor) {
		fu.toldOfReopening, c.known.Overdue = append(fu.toldOfReopening, c.known.Actor), append(c.known.Overdue, *news)
	}
}

// add keeps a call that has its result under watch. The turn is held.
func (fu *followUps) add(c *Call) {
	if c.invocation != nil {
		c.invocation.Answered()
		fu.followed = append(fu.followed, c)
	}
}

// review adds to earlier calls what they have done since their results, and lets go of those that can do no more.
// now is the state before the next call or act, or nil. With last, there will be no other review. The turn is held.
func (fu *followUps) review(now witness.Observation, last bool) {
	var kept []*Call
	for i, c := range fu.followed {
		latest, busy := i == len(fu.followed)-1, !last && c.invocation.Busy()
		call := c.result()
		later := call
		later.Effects = c.invocation.Effects()
		fu.amend(c, later.Effects)
		if !busy {
			fu.findLate(c, later)
		}
		if later.Before, later.After = call.After, now; !latest {
			later.After = nil
		}
		// Long after a call, a change is put down to it only if it has sent or stored something.
		if later.WroteDespiteHint() && (later.LeftTraces() || fu.history.idleFor() < check.DefaultWithin) ||
			call.ReadOnly && looksLikeWrite(later.Effects) && !looksLikeWrite(call.Effects) {
			fu.access.distrust(call.Tool)
		}
		switch {
		case busy || latest && !last:
			kept = append(kept, c)
		case call.Status != witness.StatusAwaitingSubmit:
			c.invocation.Release()
			fu.released(c)
		}
	}
	fu.followed = kept
}

// amend records a call's effects if they have grown since its result, and a write of its that has been blocked since.
func (fu *followUps) amend(c *Call, effects witness.Effects) {
	later, result := record.CallAmended{CallID: c.ID, Effects: effects}, c.result()
	if refusal := c.hold.refused.Load(); refusal != nil {
		later.Code, later.Message = refusal.Code, refusal.Message
	}
	if reflect.DeepEqual(effects, result.Effects) && (later.Code == "" || later.Code == result.Code) {
		return
	}
	c.revise(func(call *judge.Call) { call.Amend(later) })
	fu.history.amend(later)
	fu.log.tell(witness.System, later)
}

// findLate reports what a call's later effects show to be wrong.
func (fu *followUps) findLate(c *Call, later judge.Call) {
	if fu.mode == sealedMode {
		return
	}
	later.After = fu.history.lastSeen()
	found := slices.Concat(later.StorageFindings(), c.hold.lateRefusal())
	// What went wrong in a call whose write we blocked is our doing.
	if c.hold.refused.Load() == nil {
		found = slices.Concat(later.EffectFindings(), found)
	}
	late := slices.DeleteFunc(fu.reporter.complete(found), func(f witness.Finding) bool {
		return slices.ContainsFunc(later.Findings, func(told witness.Finding) bool {
			return told.Class == f.Class && told.Path == "" && told.Severity.Rank() <= f.Severity.Rank() || told.Same(f)
		})
	})
	if len(late) == 0 {
		return
	}
	c.revise(func(call *judge.Call) { call.Findings = slices.Concat(call.Findings, late) })
	fu.screenshots.takeIfFailed(late)
	fu.reporter.add(late...)
	if later.Actor.Role() == witness.Agent {
		fu.overdue[later.Actor] = append(fu.overdue[later.Actor], late...)
	}
}

// anyBusy reports whether a followed call still has work pending. The turn is held.
func (fu *followUps) anyBusy() bool {
	return slices.ContainsFunc(fu.followed, func(c *Call) bool { return c.invocation.Busy() })
}

// awaitRest waits for the work that earlier calls have left, or the checks of the next one would count it.
func (fu *followUps) awaitRest(ctx context.Context, checks []check.Check) {
	fu.tab.page.AwaitLoad(ctx)
	if len(checks) == 0 || !fu.anyBusy() {
		return
	}
	rest, began := check.Rest{Within: check.DefaultWithin - fu.history.idleFor(), Timeout: timeoutOf(fu.scenario)}, time.Now()
	for next := (rereads{}); ; {
		if rest.See(time.Since(began), fu.tab.look(ctx)); !rest.Busy() || !next.wait(ctx) {
			return
		}
	}
}
