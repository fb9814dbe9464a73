package explore

import (
	"fmt"
	"slices"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// Oracle names one way of telling that a reply was false.
type Oracle string

// The oracles, the surest first.
const (
	FailedWrite     Oracle = "failed-write"
	ReadOnlyWrites  Oracle = "read-only-writes"
	NotCreated      Oracle = "not-created"
	NotRemoved      Oracle = "not-removed"
	WrongValue      Oracle = "wrong-value"
	UnknownID       Oracle = "unknown-id"
	SecondAdd       Oracle = "second-add"
	NoEffect        Oracle = "no-effect"
	WrongRestore    Oracle = "wrong-restore"
	RefusedYetWrote Oracle = "refused-yet-wrote"
	Threw           Oracle = "threw"
)

type oracle struct {
	name  Oracle
	class witness.Class
	// judge accuses a trace's last call, or returns nil.
	judge func(*Explorer, Trace) *accusation
	// pause is how long state must be seen to stand still before a change is blamed on the call.
	pause time.Duration
	hint  string
}

// A value that moves each second is seen to move in this time.
const tick = 1200 * time.Millisecond

// oracles are tried in this order, and the first that accuses a call is the one reported. To add one, name it above,
// write its judge, and give it a row here.
var oracles = []oracle{
	{FailedWrite, witness.FalseSuccess, (*Explorer).failedWrite, 0, "have the tool wait for its request, and report a failure"},
	{ReadOnlyWrites, witness.UndeclaredStateChange, (*Explorer).readOnlyWrites, tick,
		"take the write out, or drop the readOnlyHint"},
	{NotCreated, witness.FalseSuccess, (*Explorer).notCreated, 0, "keep what the tool makes before it answers"},
	{NotRemoved, witness.FalseSuccess, (*Explorer).notRemoved, 0, "remove the row that was named, and no other"},
	{WrongValue, witness.FalseSuccess, (*Explorer).wrongValue, tick, "build the reply from the state that the call leaves"},
	{UnknownID, witness.FalseSuccess, (*Explorer).unknownID, 0, "look the id up, and refuse one that is not there"},
	{SecondAdd, witness.FalseSuccess, (*Explorer).secondAdd, 0, "add to what is there, or say that nothing was added"},
	{NoEffect, witness.FalseSuccess, (*Explorer).noEffect, 0, "have the tool say so when it does nothing"},
	{WrongRestore, witness.FalseSuccess, (*Explorer).wrongRestore, 0, "put all of the state in it, and apply each part once"},
	{RefusedYetWrote, witness.UndeclaredStateChange, (*Explorer).refusedYetWrote, tick,
		"check the arguments before changing anything"},
	{Threw, witness.ToolExecutionError, (*Explorer).threw, 0, "catch the error, and report it if the work was not done"},
}

// accusation is an oracle's case against a call.
type accusation struct {
	severity witness.Severity
	// saw completes the sentence "It said so, but …".
	saw string
	// proofs are the ways to show it in a scenario, the best first.
	proofs []proof
}

func accuse(severity witness.Severity, p proof, format string, args ...any) *accusation {
	return &accusation{severity, fmt.Sprintf(format, args...), []proof{p}}
}

// Suspect is an accusation against a trace's last call, which has yet to be repeated and proved.
type Suspect struct {
	Trace Trace
	oracle
	accusation
	supplied bool
}

// Tool is the tool that is accused.
func (s Suspect) Tool() string { return s.Trace.last().Tool }

// ID names the finding that it would be. There is one for each tool and oracle.
func (s Suspect) ID() string { return s.Tool() + ":" + string(s.name) }

const mostAccusations = 3

// unjudged ends in a call that is new, or that a later control may yet show to be false.
type unjudged struct {
	Trace
	// controlsMet is its tool's count when it was last judged, or never.
	controlsMet int
}

const never = -1

// Suspects returns the accusations that what was learned since the last time allows.
func (e *Explorer) Suspects() (suspects []Suspect) {
	const mostKept = 200
	var kept []unjudged
	for _, waiting := range e.unjudged {
		c := waiting.last()
		// Only a new control can make a case that could not be made before.
		controls := e.known(c.Tool).controlsMet
		if waiting.controlsMet == controls {
			kept = append(kept, waiting)
			continue
		}
		switch s, found := e.firstSuspect(waiting.Trace); {
		case !found && (len(c.inputs(Impossible)) > 0 || !onlyReads(c.tool()) && (len(e.changes(c)) == 0) != c.refused()):
			kept = append(kept, unjudged{waiting.Trace, controls})
		case found && slices.ContainsFunc(suspects, func(other Suspect) bool { return other.ID() == s.ID() }):
			kept = append(kept, unjudged{waiting.Trace, never})
		case found && e.accused[s.ID()] < mostAccusations:
			e.accused[s.ID()]++
			suspects = append(suspects, s)
		}
	}
	e.unjudged = kept[max(len(kept)-mostKept, 0):]
	return suspects
}

func (e *Explorer) firstSuspect(t Trace) (Suspect, bool) {
	for _, o := range oracles {
		if a := o.judge(e, t); a != nil {
			return Suspect{t, o, *a, false}, true
		}
	}
	return Suspect{}, false
}

// Settle says that a suspect is a finding, so that it is not raised again.
func (e *Explorer) Settle(s Suspect) {
	e.accused[s.ID()], e.known(s.Tool()).faulty = mostAccusations, true
	if s.name == ReadOnlyWrites {
		e.known(s.Tool()).distrusted = true
	}
	if s.name == NotRemoved && e.Shared() {
		e.Bar(s.Tool(), "it may remove the wrong rows from the server")
	}
}

// Repeats reports whether another trace shows the same fault as surely, and returns that case.
func (e *Explorer) Repeats(s Suspect, made Sequence, t Trace) (Suspect, bool) {
	if len(t.Calls) != len(made.Moves) || !t.last().Sent() {
		return s, false
	}
	a := s.judge(e, t)
	if a == nil || a.severity.Rank() > s.severity.Rank() {
		return s, false
	}
	return Suspect{t, s.oracle, *a, made.supplied}, true
}

// failedWrite accuses a call that said ok though its write failed, or was made to.
func (e *Explorer) failedWrite(t Trace) *accusation {
	c := t.last()
	writes := c.writes()
	if onlyReads(c.tool()) || c.refused() || c.postponed() || c.Asked || c.Retried || len(writes) == 0 {
		return nil
	}
	if c.Sealed {
		if c.affirms() && len(c.Effects.Storage) == 0 && !slices.ContainsFunc(writes, func(r witness.Request) bool {
			return !r.Blocked
		}) {
			return accuse(witness.Warning, proof{probe: true}, "in a sealed fork its write could not leave: %s",
				describe(writes[0]))
		}
		return nil
	}
	i := slices.IndexFunc(writes, witness.Request.Failed)
	if i < 0 {
		return nil
	}
	// The engine has the rules for retries and side requests.
	lost := slices.ContainsFunc(c.Findings, func(f witness.Finding) bool {
		return f.Class == witness.FalseSuccess && f.Severity == witness.Critical
	})
	if c.FailWrite == 0 {
		if lost {
			return accuse(witness.Critical, proof{mayRefuse: true}, "its write failed: %s", describe(writes[i]))
		}
		return nil
	}
	for _, control := range e.known(c.Tool).controls {
		// What is stored only when the write fails is a queue.
		if !c.repliesLike(control.last()) || len(control.last().writes()) == 0 || e.storesMore(c, control.last()) {
			continue
		}
		p := proof{probe: true}
		if missing := e.missingEffect(c, control.last()); !lost && missing != nil {
			p.observe, p.expect = []Reading{missing.reading},
				[]value.Value{checkThat(missing.reading.Name, "changed", value.Boolean(true))}
		} else if !lost {
			continue
		}
		return accuse(witness.Critical, p, "its write was made to fail: %s", describe(writes[i]))
	}
	return nil
}

func (e *Explorer) storesMore(c, control Call) bool {
	return slices.ContainsFunc(e.dataChanges(c), func(d change) bool {
		return d.reading.stored() && !slices.ContainsFunc(e.changes(control), func(usual change) bool {
			return usual.reading.Name == d.reading.Name
		})
	}) || c.unreadStorage() && !control.unreadStorage()
}

// missingEffect returns a change that control made to a reading which c could have changed too, if c changed no data.
func (e *Explorer) missingEffect(c, control Call) *change {
	if len(e.dataChanges(c)) > 0 {
		return nil
	}
	for _, d := range e.dataChanges(control) {
		if _, read := c.After.reading(d.reading.Name); read && !slices.ContainsFunc(e.changes(c), func(own change) bool {
			return own.kind() == d.kind()
		}) {
			return &d
		}
	}
	return nil
}

// threw accuses a call that said ok and left an uncaught exception.
func (e *Explorer) threw(t Trace) *accusation {
	c := t.last()
	if c.refused() || c.hindered() || c.Sealed || len(c.inputs(Impossible)) > 0 ||
		slices.ContainsFunc(c.Effects.Requests, witness.Request.Failed) {
		return nil
	}
	for _, exception := range c.Effects.Exceptions {
		if !ofTheBrowser.MatchString(exception) {
			return accuse(witness.Warning, proof{noExceptions: true}, "it threw %s", brief(value.Text(exception)))
		}
	}
	return nil
}
