package engine

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"sync/atomic"

	"crosscheck/runner/gate"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// handover passes a page from one run to the next.
type handover struct {
	// keepsPage is set as the run ends, and only by whoever ends it.
	keepsPage bool
	// heir gets the page's events from then on.
	heir atomic.Pointer[Session]
}

// KeepsPageFor reports whether Arm can leave the page as it is: the site, the browser and the setup are the same.
func (s *Session) KeepsPageFor(next *scenarios.Scenario) bool {
	was, site := s.Scenario, next.Site
	site.Label = was.Site.Label
	sameSetup := sameActs(was.Setup, next.Setup) && sameActs(was.Teardown, next.Teardown)
	needsNone := len(next.Setup)+len(next.Teardown)+len(was.Teardown) == 0
	permitted := len(next.Programs()) == 0 || s.engine.options.AllowCommands
	sameServer := next.Server == nil || reflect.DeepEqual(next.Server, was.Server)
	return s.usable() == nil && sameServer && site == was.Site && next.Browser == was.Browser && (sameSetup || needsNone) && permitted
}

func sameActs(a, b []scenarios.Step) bool {
	return slices.EqualFunc(a, b, func(x, y scenarios.Step) bool {
		return x.Act == y.Act && x.Target == y.Target && x.Dir == y.Dir && slices.Equal(x.Argv, y.Argv) && reflect.DeepEqual(x.Fields, y.Fields)
	})
}

// Arm finishes a live session's run and starts one under another contract, with the same session id.
// Where the page cannot be kept, it is a reset.
func (s *Session) Arm(ctx context.Context, actor witness.Actor, next *scenarios.Scenario) (*Session, error) {
	keep, endedHere := s.KeepsPageFor(next), false
	err := s.end(func() record.Checked {
		endedHere, s.handover.keepsPage, s.setUp = true, keep, s.setUp && !keep
		return s.finalChecks(ctx, record.PhaseEnd)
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

func (s *Session) handOver(ctx context.Context, actor witness.Actor, next *scenarios.Scenario) (*Session, error) {
	e := s.engine
	for _, secret := range next.Secrets {
		e.masker.AddSecret(secret)
	}
	heir := e.newSession(next, s.Scope.Session, liveMode)
	observers := *s.observers
	observers.Observers, observers.Sources, observers.Dir = next.Observe, next.Sources, next.Dir
	observers.CallTool, observers.Variables, observers.PastTools = heir.readTool, heir.variable, heir.pastTools
	heir.setUp, heir.observers, heir.login = true, &observers, s.login
	heir.page, heir.served, heir.landed, heir.opened = s.page, s.served, s.landed, heir.created
	for _, name := range s.Distrusted() {
		heir.policy.Distrust(name)
	}
	close(heir.ready)
	if _, err := heir.Record(actor, record.RunStarted{Name: next.Name, Site: next.Site.Label, URL: s.served.URL,
		Source: next.Source, Attended: heir.attended, Checks: CountChecks(next)}); err != nil {
		heir.release()
		return nil, err
	}
	heir.recordContract(false)
	s.handover.heir.Store(heir)
	heir.spawn(heir.watchTools)
	heir.spawn(heir.watchForSpin)
	heir.spawn(heir.followUp)
	given, err := heir.Begin(context.WithoutCancel(ctx))
	// A step's checks assume the starting state, so on a used page they apply only if that is known to hold.
	heir.history.follow(false, !given || len(next.Given) == 0 && s.Writes() > 0)
	heir.writes.Add(s.Writes())
	e.mu.Lock()
	e.sessions[heir.Scope.Session] = heir
	e.mu.Unlock()
	for _, prepare := range e.prepare {
		if err == nil {
			err = prepare(ctx, heir)
		}
	}
	if err != nil {
		return nil, cmp.Or(heir.Abort(err), err)
	}
	return heir, nil
}

// Consent has the operator approve what an agent asks of one of Crosscheck's own tools, unless --allow names that tool.
func (s *Session) Consent(ctx context.Context, actor witness.Actor, call witness.ToolCall, reason string) error {
	if slices.Contains(s.engine.options.Allow, call.Tool) {
		return nil
	}
	if !s.enter() {
		return notSent(call.Tool, errEnded)
	}
	defer s.work.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	question := s.question(nil, record.RequestOpened{About: record.RequestCall, Origin: s.URL(), Calls: []witness.ToolCall{call}, Reason: reason}, s.history.lastSeen())
	question.Actor = actor
	ruling, err := s.gate.Ask(ctx, question)
	if err != nil {
		return notSent(call.Tool, err)
	}
	if ruling.Decision != record.Approved {
		return refusalOf(ruling, call.Tool, gate.Rule{Reason: reason, Allowable: true})
	}
	return nil
}
