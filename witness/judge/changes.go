package judge

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/value"
)

func sentOf(calls []Call) []Call {
	return slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return c.Before == nil })
}

// gapAfter is the call at i, with the time from its result to the next step, or to final, as its span.
func gapAfter(sent []Call, i int, final Moment) Call {
	gap, end := sent[i], final
	if gap.Interrupted != nil {
		end = *gap.Interrupted
	} else if i+1 < len(sent) {
		end = Moment{sent[i+1].Before, sent[i+1].SurfaceBefore}
	}
	gap.Before, gap.SurfaceBefore = gap.After, gap.SurfaceAfter
	gap.After, gap.SurfaceAfter = end.State, end.Surface
	return gap
}

// onlyWatched reports whether a call did nothing itself while an earlier one's write may have landed.
func (c Call) onlyWatched() bool { return c.ReadOnly && c.AfterWrite && !c.LeftTraces() }

// mutations counts the calls that changed observed state, at once or late, or that wrote with no observer to see it.
func mutations(sent []Call, final witness.Observation) int {
	authors := map[witness.EvidenceID]bool{}
	for i, call := range sent {
		changes := append(call.StateChanges(), gapAfter(sent, i, Moment{State: final}).StateChanges()...)
		if onlyPage := len(call.After) == 1; onlyPage && !call.ReadOnly && call.LeftTraces() {
			authors[call.CallID] = true
		}
		writers := lateWriters(call, sent[:i])
		for _, change := range changes {
			author, declared := call.declarer(change, writers)
			if !declared && call.onlyWatched() && len(writers) > 0 {
				author = writers[0]
			}
			authors[author.CallID] = true
		}
	}
	return len(authors)
}

// declarer returns the call that declares a change in c's span: c, or else one of the late writers that still owed it.
func (c Call) declarer(change value.Change, writers []Call) (Call, bool) {
	path, err := value.ParsePath(change.Path)
	if err != nil || len(c.declared(path)) > 0 && !c.onlyWatched() {
		return c, err == nil
	}
	for _, writer := range writers {
		if slices.ContainsFunc(writer.declared(path), func(declared value.Path) bool { return writer.owes(declared, c) }) {
			return writer, true
		}
	}
	return c, len(c.declared(path)) > 0
}

// lateWriters returns the earlier calls whose writes may land in span, the latest first.
func lateWriters(span Call, earlier []Call) []Call {
	var writers []Call
	for i, recent := len(earlier)-1, span.AfterWrite; i >= 0 && recent; i-- {
		if recent = earlier[i].AfterWrite; !earlier[i].ReadOnly {
			writers = append(writers, earlier[i])
		}
	}
	return writers
}

// owes reports whether the call's write to path may be what landed in span: it had not moved when span began.
func (c Call) owes(path value.Path, span Call) bool {
	c.After = span.Before
	return span.onlyWatched() || !c.moved(path)
}

// stateFindings judges what changed in span, which may be the late write of one of the earlier calls.
func (p Policies) stateFindings(span Call, earlier []Call, when string) []witness.Finding {
	var findings []witness.Finding
	writers := lateWriters(span, earlier)
	for _, path := range p.ConfirmBefore {
		approvedLate := func(c Call) bool {
			return c.Approved && c.owes(path, span) && (len(c.declared(path)) > 0 || !span.LeftTraces() && len(span.declared(path)) == 0)
		}
		byItself := check.MovesByItself(span.Before, path) || check.MovesByItself(span.After, path)
		if span.moved(path) && !byItself && !span.Approved && !slices.ContainsFunc(writers, approvedLate) {
			f := span.finding(witness.MissingConfirmation, witness.Critical, "%s changed %s%s with no confirmation", span.Tool, path, when)
			f.Path = path.String()
			findings = append(findings, f)
		}
	}
	if !p.NoUndeclared {
		return findings
	}
	for _, change := range span.StateChanges() {
		if _, declared := span.declarer(change, writers); declared {
			continue
		}
		f := span.finding(witness.UndeclaredStateChange, witness.Critical, "%s changed %s%s, which it does not declare", span.Tool, change.Path, when)
		f.Path, f.Expected, f.Seen, f.Hint = change.Path, change.Before, change.After, "if it should, list the path under the tool's `changes`"
		return append(findings, f)
	}
	return findings
}

// declared lists the paths by which a call answers for path: its tool's changes, and those of its checks.
func (c Call) declared(path value.Path) []value.Path {
	paths := slices.Clone(c.Answers)
	for _, made := range c.Expect {
		if made.Operator != check.Unchanged {
			paths = append(paths, made.Path)
		}
	}
	return slices.DeleteFunc(paths, func(declared value.Path) bool { return !path.Overlaps(declared) })
}
