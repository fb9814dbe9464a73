package ledger

import (
	"errors"
	"os"
	"slices"
	"time"

	"crosscheck/data/signing"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// Append commits all of entries or none, and returns them with their Seq, Time and Owner. Once it
// returns, they survive the death of the process. It takes no context, so that no cancel can lose a commit.
func (l *Ledger) Append(entries ...record.Entry) ([]record.Entry, error) {
	return l.AppendIf(nil, entries...)
}

// AppendIf is Append, unless guard returns an error, which it passes on unchanged. No writer in any process
// can append between the guard's start and the commit, so a guard must be quick and must not append.
func (l *Ledger) AppendIf(guard func(r Reader) error, entries ...record.Entry) ([]record.Entry, error) {
	return l.appendThen(guard, entries, func() error { return nil })
}

// appendThen is AppendIf, with a further change in the same transaction.
func (l *Ledger) appendThen(guard func(r Reader) error, entries []record.Entry, then func() error) ([]record.Entry, error) {
	if l.writer == nil {
		return nil, errOnlyReading
	}
	if slices.ContainsFunc(entries, func(e record.Entry) bool { return e.Kind == "" || len(e.Payload) == 0 }) {
		return nil, problem.New(errors.New("an entry needs a kind and a payload"), "make entries with record.New")
	}
	for _, e := range entries {
		if err := l.roomFor(halvesNeeded[e.Kind]); err != nil {
			return nil, err
		}
		if halvesNeeded[e.Kind] == startsWork {
			if err := l.ShareLeft(e.Actor); err != nil {
				return nil, err
			}
		}
	}
	entries = slices.Clone(entries)
	var refusal error
	err := l.writer.transact(func() error {
		head, err := l.writer.signedHead()
		if err != nil {
			return err
		}
		if guard != nil {
			// With the write lock held and nothing written yet, ordinary reads see the latest state.
			if refusal = guard(l); refusal != nil {
				return refusal
			}
		}
		if err := l.writer.extend(head, l.Owner(), entries); err != nil {
			return err
		}
		return then()
	})
	if refusal != nil {
		return nil, refusal
	}
	if err != nil {
		return nil, l.explain(err)
	}
	if len(entries) > 0 {
		l.countShares(entries)
		l.announce()
	}
	if slices.ContainsFunc(entries, func(e record.Entry) bool { return slices.Contains(flushedAtOnce, e.Kind) }) {
		_ = l.Flush() // the entries are committed either way
	}
	return entries, nil
}

// flushedAtOnce are the kinds that give or end leave to act, which no power cut may undo.
var flushedAtOnce = []record.Kind{record.KindIssued, record.KindRevoked, record.KindRequestClosed, record.KindToolDistrusted,
	record.KindReviewed, record.KindPerformed}

// Flush puts all that has been appended on the disk, where it survives a power cut.
func (l *Ledger) Flush() error {
	// SQLite keeps no lock on the log, so closing it drops none. What has left the log was flushed by its checkpoint.
	log, err := os.OpenFile(l.path()+"-wal", os.O_RDWR, 0)
	if err == nil {
		err = errors.Join(log.Sync(), log.Close())
	}
	return l.explain(err)
}

// extend stamps entries, links them onto head and signs the new head.
func (w *writer) extend(head signing.Head, owner string, entries []record.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	seq, hash, now := head.Seq, head.Hash, time.Now().UTC()
	for i := range entries {
		seq++
		e := &entries[i]
		e.Seq, e.Time, e.Owner = seq, now, owner
		digest := signing.Digest(e.Payload)
		hash = signing.Link(hash, *e, digest)
		payload, err := w.stored(*e)
		if err != nil {
			return err
		}
		err = w.run(`INSERT INTO entries (`+entryColumns+`, digest, hash) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			seq, now.UnixNano(), string(e.Kind), e.Session, e.Run, e.Fork, string(e.Actor), owner, payload, digest[:], hash[:])
		if err != nil {
			return err
		}
	}
	return w.sign(seq, hash)
}

// Appended returns a channel that is closed at this handle's next append. Take it before querying,
// so that no entry falls between the query and the wait.
func (l *Ledger) Appended() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.appended
}

func (l *Ledger) announce() {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.appended)
	l.appended = make(chan struct{})
}
