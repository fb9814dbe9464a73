package engine

import (
	"cmp"

	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// runLog writes the entries of one session's run.
type runLog struct {
	scope record.Scope

	journal *journal
}

// Record commits an entry of the session's run.
func (l *runLog) Record(actor witness.Actor, payload record.Payload) (record.Entry, error) {
	return l.journal.Record(l.scope, actor, payload)
}

// RecordIf is Record, unless guard refuses. No process can write between the two.
func (l *runLog) RecordIf(actor witness.Actor, payload record.Payload, guard func(ledger.Reader) error) (record.Entry, error) {
	return l.journal.RecordIf(l.scope, actor, payload, guard)
}

// RecordAbout records an entry about one of the session's forks.
func (l *runLog) RecordAbout(fork string, actor witness.Actor, payload record.Payload) (record.Entry, error) {
	scope := l.scope
	scope.Fork = fork
	return l.journal.Record(scope, actor, payload)
}

// tell records what informs but decides nothing. If the ledger has failed, the next call is refused for it.
func (l *runLog) tell(actor witness.Actor, payload record.Payload) { _, _ = l.Record(actor, payload) }

// Note records something that a person should know.
func (l *runLog) Note(severity witness.Severity, text string) {
	l.tell(witness.System, record.Noted{Severity: severity, Text: text})
}

// View shows read the session's run as the ledger has it. The run must not be kept or changed.
func (l *runLog) View(read func(*board.Run)) {
	l.journal.mu.Lock()
	defer l.journal.mu.Unlock()
	read(cmp.Or(l.journal.board.Run(l.scope.Run), &board.Run{}))
}
