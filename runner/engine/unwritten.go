package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// A result that the ledger cannot take is kept and written once there is room. Until then its run records nothing
// else, so it makes no call and gets no verdict that the stored entries do not bear out.

const (
	// roomPatience is how long a result waits for room before its caller is told, and before a short entry that says
	// that it is lost may take its place.
	roomPatience = 3 * time.Second
	roomPoll     = 100 * time.Millisecond
)

type unwritten struct {
	entry record.Entry
	// standIn is nil for an entry that is short itself.
	standIn record.Payload
	since   time.Time
	// written is the entry as the ledger has it, once it has.
	written *record.Entry
}

// backlog is guarded by journal.mu.
type backlog struct {
	entries []*unwritten
	// incomplete has the runs in which a stand-in was written.
	incomplete map[string]bool
	retry      *time.Timer
}

// standInFor reports whether a payload is a result, and gives what to write if there is never room for it.
func standInFor(payload record.Payload) (standIn record.Payload, isResult bool) {
	lost := func(what string, call witness.EvidenceID) []witness.Finding {
		return []witness.Finding{{Class: witness.HarnessError, Severity: witness.Critical, CallID: call,
			Message: "the ledger had no room for " + what, Hint: ledger.HintMakeRoom}}
	}
	switch p := payload.(type) {
	case record.CallEnded:
		short := record.CallEnded{CallID: p.CallID, Status: p.Status, Code: p.Code, Findings: lost("a call's result", p.CallID)}
		if p.WasSent() {
			short.Status, short.Message = witness.StatusUnknown, "it was sent, but its result could not be recorded"
		}
		return short, true
	case record.Checked:
		return record.Checked{Phase: p.Phase, Findings: lost("the results of checks", "")}, true
	case record.RunEnded, record.ProposalEnded, record.ToolDistrusted:
		return nil, true
	default:
		return nil, false
	}
}

// isTemporary reports whether a failure to write may end by itself.
func isTemporary(failure error) bool {
	return errors.Is(failure, ledger.ErrFull) || errors.Is(failure, ledger.ErrLocked)
}

// keep puts a result that could not be written in the backlog. On a full disk, the run's first waits a while for room.
// journal.mu has been held since the failure, so that no later entry of the run gets ahead.
func (j *journal) keep(entry record.Entry, standIn record.Payload, failure error) (record.Entry, error) {
	kept := &unwritten{entry: entry, standIn: standIn, since: time.Now()}
	first := !slices.ContainsFunc(j.backlog.entries, func(u *unwritten) bool { return u.entry.Run == entry.Run })
	j.backlog.entries = append(j.backlog.entries, kept)
	for waits := first && errors.Is(failure, ledger.ErrFull); waits && kept.written == nil; {
		j.mu.Unlock()
		time.Sleep(roomPoll)
		j.mu.Lock()
		waits = time.Since(kept.since) < roomPatience
		if j.writeBacklog(entry.Run) == nil {
			break
		}
	}
	if kept.written != nil {
		return *kept.written, nil
	}
	if isTemporary(failure) && j.backlog.retry == nil {
		j.backlog.retry = time.AfterFunc(time.Second, j.retryBacklog)
	}
	return entry, failure
}

// retryBacklog writes what it can, and comes back for as long as the disk is full or the ledger locked.
func (j *journal) retryBacklog() {
	j.mu.Lock()
	defer j.mu.Unlock()
	var err error
	tried := map[string]bool{}
	for _, u := range slices.Clone(j.backlog.entries) {
		if !tried[u.entry.Run] {
			tried[u.entry.Run], err = true, errors.Join(err, j.writeBacklog(u.entry.Run))
		}
	}
	if j.backlog.retry != nil {
		j.backlog.retry.Stop()
	}
	if j.backlog.retry = nil; isTemporary(err) {
		j.backlog.retry = time.AfterFunc(time.Second, j.retryBacklog)
	}
}

// writeBacklog writes a run's kept results in order, up to the first that fails. journal.mu is held.
func (j *journal) writeBacklog(run string) error {
	for _, u := range slices.Clone(j.backlog.entries) {
		if u.entry.Run != run {
			continue
		}
		stored, err := j.commit(u.entry, always)
		if err == nil {
			u.written = &stored
		} else if u.standIn == nil || errors.Is(err, ledger.ErrLocked) ||
			time.Since(u.since) < roomPatience || j.writeStandIn(u) != nil {
			return fmt.Errorf("an earlier result has yet to be recorded: %w", err)
		}
		j.backlog.entries = slices.DeleteFunc(j.backlog.entries, func(other *unwritten) bool { return other == u })
	}
	return nil
}

func (j *journal) writeStandIn(u *unwritten) error {
	entry, err := record.New(u.entry.Scope, u.entry.Actor, u.standIn)
	if err == nil {
		_, err = j.commit(entry, always)
	}
	if err == nil {
		j.backlog.incomplete[entry.Run] = true
	}
	return err
}

// asStored gives the end of an incomplete run the verdict of the findings that the ledger has.
func (j *journal) asStored(entry record.Entry) (record.Entry, error) {
	if !j.backlog.incomplete[entry.Run] {
		return entry, nil
	}
	ended, isEnd := record.Decode[record.RunEnded](entry)
	if !isEnd {
		return entry, nil
	}
	ended.Verdict, ended.Grade = witness.Inconclusive, witness.GradeNone
	if run := j.board.Run(entry.Run); run != nil && witness.VerdictOf(run.Findings) == witness.Failed && ended.Withdrawn == "" {
		ended.Verdict = witness.Failed
	}
	return record.New(entry.Scope, entry.Actor, ended)
}
