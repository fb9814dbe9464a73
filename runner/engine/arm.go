package engine

import (
	"context"
	"reflect"
	"slices"
	"sync/atomic"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// handover passes a page from one run to the next.
type handover struct {
	// keepsPage is set as the run ends, and only by whoever ends it.
	keepsPage bool
	// successor gets the page's events from then on.
	successor atomic.Pointer[Session]
}

// KeepsPageFor reports whether Arm can leave the page as it is: the site, the browser and the setup are the same.
func (s *Session) KeepsPageFor(next *scenarios.Scenario) bool {
	was, site := s.Scenario, next.Site
	site.Label = was.Site.Label
	sameSetup := sameActs(was.Setup, next.Setup) && sameActs(was.Teardown, next.Teardown)
	needsNone := len(next.Setup)+len(next.Teardown)+len(was.Teardown) == 0
	permitted := len(next.Programs()) == 0 || s.engine.options.AllowCommands
	sameServer := next.Server == nil || reflect.DeepEqual(next.Server, was.Server)
	return s.tab.usable() == nil && sameServer && site == was.Site && next.Browser == was.Browser &&
		(sameSetup || needsNone) && permitted
}

func sameActs(a, b []scenarios.Step) bool {
	return slices.EqualFunc(a, b, func(x, y scenarios.Step) bool {
		return x.Act == y.Act && x.Target == y.Target && x.Dir == y.Dir && slices.Equal(x.Argv,
			y.Argv) && reflect.DeepEqual(x.Fields, y.Fields)
	})
}

// Arm finishes a live session's run and starts one under another contract, with the same session id.
// Where the page cannot be kept, it is a reset.
func (s *Session) Arm(ctx context.Context, actor witness.Actor, next *scenarios.Scenario) (*Session, error) {
	keep, endedHere := s.KeepsPageFor(next), false
	err := s.end(func() record.Checked {
		endedHere, s.handover.keepsPage, s.acts.owesTeardown = true, keep, s.acts.owesTeardown && !keep
		return s.contract.finalChecks(ctx, record.PhaseEnd)
	})
	if err != nil {
		return nil, err
	}
	if keep && endedHere {
		return s.handOver(ctx, actor, next)
	}
	if current, err := s.engine.Session(s.Scope.Session); err == nil && current != s {
		return nil, Refuse(witness.CodeConflict, "the session was reset or armed meanwhile")
	}
	return s.engine.OpenLiveAs(ctx, actor, next, s.Scope.Session)
}

// handOver starts the next run on the page that this one has left open.
func (s *Session) handOver(ctx context.Context, actor witness.Actor, next *scenarios.Scenario) (*Session, error) {
	successor := s.engine.newSession(next, s.Scope.Session, liveMode)
	tab := successor.tab
	tab.page, tab.served, tab.finalURL = s.tab.page, s.tab.served, s.tab.finalURL
	tab.observers, tab.opened = successor.observersOver(*s.tab.observers), successor.created
	successor.acts.owesTeardown, successor.login.credentials = true, s.login.credentials
	for _, name := range s.policy.Distrusted() {
		successor.policy.Distrust(name)
	}
	close(tab.ready)
	if _, err := successor.log.Record(actor, record.RunStarted{Name: next.Name, Site: next.Site.Label, URL: s.tab.served.URL,
		Source: next.Source, Attended: successor.attended, Checks: CountChecks(next)}); err != nil {
		successor.release()
		return nil, err
	}
	successor.stored.record(false)
	s.handover.successor.Store(successor)
	successor.startWatching()
	given, err := successor.Begin(context.WithoutCancel(ctx))
	// A step's checks assume the starting state, so on a used page they apply only if that is known to hold.
	successor.history.trackSteps(false, !given || len(next.Given) == 0 && s.Writes() > 0)
	successor.writes.count.Add(s.Writes())
	s.engine.register(successor)
	return s.engine.prepareLive(ctx, successor, err)
}
