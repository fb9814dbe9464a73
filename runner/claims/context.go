package claims

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"crosscheck/runner/engine"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/claims"
	"crosscheck/witness/origin"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// scopeOf is the scope of what is known about a session's site: its origin, or its name without a query.
func scopeOf(live *engine.Session) string {
	site := live.Scenario.Site
	name, _, _ := strings.Cut(site.Label, "?")
	return cmp.Or(origin.Of(site.URL), name)
}

// checksOf reads a claim's check. Like all that an agent writes, it can use only the operator's observers.
func checksOf(claim record.Claim, live *engine.Session) ([]check.Check, error) {
	confined, err := scenarios.Confine(value.ObjectOf(value.Field("given", value.ListOf(claim.Check))), live.Scenario)
	if err != nil {
		return nil, err
	}
	return confined.Given, nil
}

// parsed keeps each claim's checks as they were last read, since every change of a session's state makes them all.
type parsed struct {
	mu      sync.Mutex
	byClaim map[witness.EvidenceID]parsedChecks
}

type parsedChecks struct {
	under  *scenarios.Scenario
	checks []check.Check
}

// checksOf gives none for a check that the session's observers do not allow.
func (p *parsed) checksOf(claim claims.Standing, live *engine.Session) []check.Check {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byClaim == nil {
		p.byClaim = map[witness.EvidenceID]parsedChecks{}
	}
	if p.byClaim[claim.ID].under != live.Scenario {
		checks, _ := checksOf(claim.Claim.Claim, live)
		p.byClaim[claim.ID] = parsedChecks{live.Scenario, checks}
	}
	return p.byClaim[claim.ID].checks
}

// evaluate makes a claim's check on a session's state. On another site it is unobserved.
func (s *Service) evaluate(claim claims.Standing, live *engine.Session, state witness.Observation) witness.CheckResult {
	result := witness.CheckResult{Outcome: witness.Unobserved}
	if claim.Site != scopeOf(live) {
		return result
	}
	for i, c := range s.parsed.checksOf(claim, live) {
		if made := c.Evaluate(check.Evidence{After: state}); i == 0 ||
			made.Outcome != witness.Held && result.Outcome != witness.Breached {
			result = made
		}
	}
	return result
}

func checked(claim claims.Standing) bool {
	return claim.State == claims.Admitted && !claim.Check.IsZero()
}

// sendBackFailed sends back to review each admitted claim whose check fails on a session's state.
func (s *Service) sendBackFailed(live *engine.Session, state witness.Observation) error {
	w, err := s.Workspace()
	for _, claim := range w.Claims {
		if !checked(claim) || err != nil {
			continue
		}
		if result := s.evaluate(claim, live, state); result.Outcome == witness.Breached {
			_, err = s.write(witness.System, record.Lapsed{ClaimID: claim.ID, Check: result}, nil)
		}
	}
	return err
}

// watch retires claims as a session's state changes, whether or not anyone is asking for them.
func (s *Service) watch(life context.Context, live *engine.Session) {
	for {
		state, changed := live.State().Seen()
		_ = s.sendBackFailed(live, state) // Context does it again before anything is served
		select {
		case <-changed:
		case <-life.Done():
			return
		}
	}
}

// Context gives an agent the admitted, current claims of a scope, with their evidence and checks looked at anew.
func (s *Service) Context(ctx context.Context, actor witness.Actor, live *engine.Session, scope, task string,
	page claims.Page) (claims.Context, error) {
	if len(scope) > maxNameBytes || len(task) > MaxStatementBytes {
		return claims.Context{}, invalid("a scope may hold at most %d bytes, and a task %d", maxNameBytes, MaxStatementBytes)
	}
	current, err := s.current(ctx, live)
	if err != nil {
		return claims.Context{}, err
	}
	served, retrieved := current.Context(scope).Within(page), record.Retrieved{Scope: scope, Task: task}
	for _, claim := range served.Claims {
		retrieved.Claims = append(retrieved.Claims, claim.ID)
	}
	_, err = s.write(actor, retrieved, nil)
	return served, err
}

// current is the claims as they stand for a session, after the evidence and checks of admitted ones are read again.
func (s *Service) current(ctx context.Context, live *engine.Session) (claims.Standings, error) {
	w, err := s.Workspace()
	for _, claim := range w.Claims {
		if claim.State == claims.Admitted && err == nil {
			_, err = s.reread(claim)
		}
	}
	var state witness.Observation
	if err == nil && slices.ContainsFunc(w.Claims, checked) {
		state, _ = live.State().Observe(ctx) // with no reading, every check is unobserved
		err = s.sendBackFailed(live, state)
	}
	if err == nil {
		w, err = s.Workspace()
	}
	w.Claims.Withhold(func(claim claims.Standing) string {
		if checked(claim) && s.evaluate(claim, live, state).Outcome != witness.Held {
			return "its check could not be observed in this session"
		}
		return ""
	})
	return w.Claims, err
}
