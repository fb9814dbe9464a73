package engine

import (
	"cmp"
	"context"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/browser"
	"crosscheck/runner/observe"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

// This file is what drivers of the call path use besides calls.

// Engine returns the session's engine.
func (s *Session) Engine() *Engine { return s.engine }

// Attended reports whether an operator can be asked.
func (s *Session) Attended() bool { return s.attended }

// URL is where the site was opened.
func (s *Session) URL() string {
	if s.served == nil {
		return ""
	}
	return s.served.URL
}

// Page returns the session's browser context, for what an operator's own steps do besides calls.
func (s *Session) Page() *browser.Context { return s.page }

// Observers returns the session's observers, for reading further sources with its cookies.
func (s *Session) Observers() *observe.Set { return s.observers }

// Writes counts the dispatched calls that may have changed state.
func (s *Session) Writes() int64 { return s.writes.Load() }

// LastWrite is when the latest of them ended.
func (s *Session) LastWrite() time.Time { return s.history.lastWriteAt() }

// Make makes a call and waits for its last result.
func (s *Session) Make(ctx context.Context, call Intent) (judge.Call, error) {
	started, err := s.Start(call)
	if err != nil {
		return judge.Call{}, err
	}
	result, err := started.Final(ctx)
	return result, cmp.Or(err, ctx.Err())
}

// WouldWrite reports whether a call would be sent now, to a tool that is not hinted read-only.
func (s *Session) WouldWrite(call Intent) bool {
	tool, registered := s.tool(call.Tool)
	if !registered {
		return false
	}
	_, refusal := s.admit(call, tool)
	return refusal == nil && !tool.Hints.ReadOnly
}

// Observe reads the state between calls, and records it.
func (s *Session) Observe(ctx context.Context) (state witness.Observation, err error) {
	err = s.inTurn(ctx, func() error {
		if state = s.observers.Read(ctx); ctx.Err() == nil {
			s.history.begin(state)
			s.see(state)
		}
		return ctx.Err()
	})
	return state, err
}

// Seen returns the latest reading, and a channel that closes when another differs from it.
func (s *Session) Seen() (witness.Observation, <-chan struct{}) {
	changed := s.stateChanged.Next()
	return s.history.lastSeen(), changed
}

// Glance makes the contract's final checks on one reading. It waits for nothing and blames nobody.
func (s *Session) Glance(ctx context.Context) (witness.Observation, []witness.CheckResult, error) {
	state, err := s.Observe(ctx)
	run := s.history.run()
	evidence := check.Evidence{Before: run.Start, After: state, Earlier: run.Readings()}
	var results []witness.CheckResult
	for _, c := range s.resolve(s.Scenario.Expect) {
		s.screen(&c, evidence)
		results = append(results, c.Evaluate(evidence))
	}
	return state, results, err
}

func (s *Session) inTurn(ctx context.Context, read func() error) error {
	if err := s.usable(); err != nil {
		return err
	}
	if err := s.takeTurn(ctx); err != nil {
		return err
	}
	defer s.yieldTurn()
	return read()
}

// Go runs work beside the session, with a context that ends when the session closes. The run's end waits for it.
// It reports false, and runs nothing, once the session is closing.
func (s *Session) Go(work func(context.Context)) bool { return s.spawn(func() { work(s.life) }) }

// Record commits an entry of the session's run.
func (s *Session) Record(actor witness.Actor, payload record.Payload) (record.Entry, error) {
	return s.engine.Record(s.Scope, actor, payload)
}

// RecordIf is Record, unless guard refuses. No process can write between the two.
func (s *Session) RecordIf(actor witness.Actor, payload record.Payload, guard func(ledger.Reader) error) (record.Entry, error) {
	return s.engine.RecordIf(s.Scope, actor, payload, guard)
}

// tell records what informs but decides nothing. If the ledger has failed, the next call is refused for it.
func (s *Session) tell(actor witness.Actor, payload record.Payload) { _, _ = s.Record(actor, payload) }

// Note records something that a person should know.
func (s *Session) Note(severity witness.Severity, text string) {
	s.tell(witness.System, record.Noted{Severity: severity, Text: text})
}

// Find adds findings that came to light outside a call's result.
func (s *Session) Find(findings ...witness.Finding) {
	findings = s.weighed(findings)
	s.history.add(nil, findings)
	s.tell(witness.System, record.Checked{Phase: record.PhaseCall, Findings: findings})
}

// View shows read the session's run as the ledger has it. The run must not be kept or changed.
func (s *Session) View(read func(*board.Run)) {
	s.engine.recording.Lock()
	defer s.engine.recording.Unlock()
	read(cmp.Or(s.engine.board.Run(s.Scope.Run), &board.Run{}))
}
