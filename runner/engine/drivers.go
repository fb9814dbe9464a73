package engine

import (
	"context"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// Engine returns the session's engine.
func (s *Session) Engine() *Engine { return s.engine }

// Attended reports whether an operator can be asked.
func (s *Session) Attended() bool { return s.attended }

// Writes counts the dispatched calls that may have changed state.
func (s *Session) Writes() int64 { return s.writes.count.Load() }

// LastWrite is when the latest of them ended.
func (s *Session) LastWrite() time.Time { return s.history.lastWriteAt() }

// Go runs work beside the session, with a context that ends when the session closes. The run's end waits for it.
// It reports false, and runs nothing, once the session is closing.
func (s *Session) Go(work func(context.Context)) bool { return s.life.spawn(func() { work(s.life) }) }

// URL is where the site was opened.
func (s *Session) URL() string { return s.tab.URL() }

// Record commits an entry of the session's run.
func (s *Session) Record(actor witness.Actor, payload record.Payload) (record.Entry, error) {
	return s.log.Record(actor, payload)
}

// RecordIf is Record, unless guard refuses. No process can write between the two.
func (s *Session) RecordIf(actor witness.Actor, payload record.Payload, guard func(ledger.Reader) error) (record.Entry, error) {
	return s.log.RecordIf(actor, payload, guard)
}

// RecordAbout records an entry about one of the session's forks.
func (s *Session) RecordAbout(fork string, actor witness.Actor, payload record.Payload) (record.Entry, error) {
	return s.log.RecordAbout(fork, actor, payload)
}

// Note records something that a person should know.
func (s *Session) Note(severity witness.Severity, text string) { s.log.Note(severity, text) }

// Find adds findings that came to light outside a call's result.
func (s *Session) Find(findings ...witness.Finding) { s.reporter.add(findings...) }

// View shows read the session's run as the ledger has it. The run must not be kept or changed.
func (s *Session) View(read func(*board.Run)) { s.log.View(read) }
