// Package incident handles an outage on a live session's site. Call New before the engine opens a live session; each
// session then gets a Responder, which Service.Of returns. Consoles use it through Controls, and agents through Tools.
//
// In the order of an incident: monitor.go reads the signals, lifecycle.go opens and advances the incident, rehearse.go
// tries fixes in forks, forecast.go watches them, proposal.go puts one to the operator, follow.go watches the live site,
// and verify.go resolves. recall.go picks all that up after a restart.
package incident

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/incident/fork"
	"crosscheck/runner/incident/signals"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/escape"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// Options configure a Service.
type Options struct {
	// Hold is how long an answer waits for a forecast or an operator.
	Hold time.Duration
	// Fresh opens a new incident in each session, rather than resuming the site's last.
	Fresh bool
	// ShowStep, if set, lets an audience follow a recovery on a site whose clock can be advanced. After each step it is
	// given a function that records the signals, and the next step waits until it returns.
	ShowStep func(ctx context.Context, show func())
}

// Service gives each live session of an engine its Responder.
type Service struct {
	options    Options
	mu         sync.Mutex
	responders map[string]*Responder
	unstored   readings
}

// Responder rehearses, proposes and verifies the fixes of one live session.
type Responder struct {
	Forks *fork.Set

	live     *engine.Session
	hold     time.Duration
	showStep func(context.Context, func())
	// plan and signals are nil where the scenario has no incident section.
	plan    *scenarios.Incident
	signals *signals.Reader

	forecasts forecasts
	proposals proposals
	state     knownState

	monitor  monitor
	unstored *readings
}

// New returns a service for the live sessions that e opens from now on.
func New(e *engine.Engine, options Options) *Service {
	s := &Service{options: options, responders: map[string]*Responder{}, unstored: readings{latest: map[string]board.Reading{}}}
	e.WhenLive(s.open)
	return s
}

// Of returns a session's responder.
func (s *Service) Of(session string) (*Responder, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if responder := s.responders[session]; responder != nil {
		return responder, nil
	}
	return nil, errors.New("that session is not open")
}

func (s *Service) open(ctx context.Context, live *engine.Session) error {
	r := &Responder{live: live, hold: s.options.Hold, showStep: s.options.ShowStep, plan: live.Scenario.Incident,
		Forks: &fork.Set{Live: live}}
	r.unstored = &s.unstored
	r.forecasts.watches = map[string]*watch{}
	if r.plan != nil {
		r.signals, r.Forks.Align = signalsOf(live, r.plan), r.align
		if err := r.begin(ctx, s.options.Fresh); err != nil {
			return err
		}
		r.Forks.AwaitFault = r.awaitFault
		if err := r.recall(ctx); err != nil {
			return err
		}
		live.Go(r.poll)
	}
	live.Go(func(context.Context) { r.Forks.StopLeftovers() })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.responders[live.Scope.Session] = r
	live.Go(func(life context.Context) {
		<-life.Done()
		r.Forks.CloseAll()
		s.unstored.drop(live.Scope.Run)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.responders, live.Scope.Session)
	})
	return nil
}

// Live returns the responder's live session.
func (r *Responder) Live() *engine.Session { return r.live }

func (r *Responder) begin(ctx context.Context, fresh bool) error {
	playbook := record.Playbook{Title: r.title(), RecoveredSeconds: r.plan.RecoveredFor.Seconds(),
		HorizonSeconds: r.plan.Horizon.Seconds(),
		Twin:           r.Forks.Mode() == record.Twin, Actions: r.actions(), Recovered: r.allChecks()}
	if _, err := r.live.Record(witness.System, playbook); err != nil {
		return err
	}
	if err := r.resume(fresh); err != nil {
		return err
	}
	_, _, err := r.ReadSignals(ctx)
	return err
}

func (r *Responder) title() string { return cmp.Or(r.plan.Title, r.live.Scenario.Name) }

func (r *Responder) actions() []record.Action {
	actions := make([]record.Action, len(r.plan.Actions))
	for i, action := range r.plan.Actions {
		actions[i] = action.Action
	}
	return actions
}

func (r *Responder) allChecks() []string {
	words := make([]string, len(r.plan.Recovered))
	for i, c := range r.plan.Recovered {
		words[i] = recovery.Words(c)
	}
	return words
}

func (r *Responder) rules() recovery.Rules {
	return recovery.Rules{Checks: r.plan.Recovered, For: r.plan.RecoveredFor, Loss: r.plan.Loss, LossPer: r.plan.LossPer}
}

func (r *Responder) needsPlan() error {
	if r.plan != nil {
		return nil
	}
	return problem.New(engine.Refuse(witness.CodeNoIncident, "this site's scenario declares no incident"),
		"the operator can add an incident: section to the scenario")
}

// forkMetrics returns the metrics of a fork's latest forecast, with the entry that holds them.
func (r *Responder) forkMetrics(name string) (series.Set, witness.EvidenceID, error) {
	if w := r.forecasts.of(name); w != nil && w.isDone() && w.outcome != nil {
		return w.outcome.Series, w.id, nil
	}
	return nil, "", engine.Refuse(witness.CodeNotFound, "fork %s has no forecast yet", name)
}

// await waits until done closes, but no longer than Options.Hold.
func (r *Responder) await(ctx context.Context, done ...<-chan struct{}) bool {
	ctx, cancel := context.WithTimeout(ctx, r.hold)
	defer cancel()
	for _, one := range done {
		select {
		case <-one:
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// checkEvidence refuses ids that name no ledger entry.
func (r *Responder) checkEvidence(ids []witness.EvidenceID) error {
	const mostCited = 100
	if len(ids) > mostCited {
		return engine.Refuse(witness.CodeBadEvidence, "cite at most %d entries", mostCited)
	}
	for _, id := range ids {
		if _, err := r.live.Engine().Entry(id); err != nil {
			return problem.New(engine.Refuse(witness.CodeBadEvidence, "%q is not in the ledger", escape.Clip(string(id), 40)),
				"cite the call_id or evidence_id of an earlier result")
		}
	}
	return nil
}

// maxProseBytes is the most that a hypothesis, rationale or summary may hold.
const maxProseBytes = 16 << 10

func checkProse(texts ...string) error {
	for _, text := range texts {
		if len(text) > maxProseBytes {
			return engine.Refuse(witness.CodeInvalidArguments, "a text may hold at most %d KB", maxProseBytes>>10)
		}
	}
	return nil
}
