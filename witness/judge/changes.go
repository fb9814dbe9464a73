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
		if onlyPage := len(call.After) == 1; onlyPage && !call.ReadOnly && call.LeftTraces() {
			authors[call.CallID] = true
		}
		writers := lateWriters(call, sent[:i])
		for _, span := range []Call{call, gapAfter(sent, i, Moment{State: final})} {
			for _, change := range call.attribute(span, writers) {
				if !change.declared && call.onlyWatched() && len(writers) > 0 {
					change.author = writers[0].CallID
				}
				authors[change.author] = true
			}
		}
	}
	return len(authors)
}

// attributed is a change with the call that it is put down to.
type attributed struct {
	value.Change
	author   witness.EvidenceID
	declared bool
}

// attribute puts each change in span down to the call that declares it: c, or else a late writer that still owed it.
func (c Call) attribute(span Call, writers []Call) []attributed {
	changes := span.locatedChanges()
	if len(changes) == 0 {
		return nil
	}
	type claim struct {
		by    witness.EvidenceID
		reach value.Reach
	}
	// A filter may test an ignored member, so it is given the whole readings.
	before, after := span.Before.Document(), span.After.Document()
	var own, owed []claim
	for _, path := range c.declaredPaths() {
		own = append(own, claim{c.CallID, path.Reach(before, after)})
	}
	for _, writer := range writers {
		for _, path := range writer.declaredPaths() {
			if writer.owes(path, c) {
				owed = append(owed, claim{writer.CallID, path.Reach(before, after)})
			}
		}
	}
	claims := slices.Concat(own, owed)
	if c.onlyWatched() {
		claims = slices.Concat(owed, own)
	}
	all := make([]attributed, len(changes))
	for i, change := range changes {
		all[i] = attributed{Change: change.Change, author: c.CallID}
		if first := slices.IndexFunc(claims, func(made claim) bool { return made.reach.Covers(change) }); first >= 0 {
			all[i].author, all[i].declared = claims[first].by, true
		}
	}
	return all
}

// locatedChanges lists the changes that policies judge: those in stable state that was read as data both times.
func (c Call) locatedChanges() []value.Located {
	unfit := func(r witness.Reading) bool { return r.Unavailable != "" || check.IsErrorBody(r) }
	judged := func(state witness.Observation) value.Value {
		return slices.DeleteFunc(state.Stable(), func(r witness.Reading) bool {
			return r.Name == check.PageRoot || unfit(c.Before.Reading(r.Name)) || unfit(c.After.Reading(r.Name))
		}).Document()
	}
	return value.Locate(judged(c.Before), judged(c.After))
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
	for _, change := range span.attribute(span, writers) {
		if change.declared {
			continue
		}
		f := span.finding(witness.UndeclaredStateChange, witness.Critical, "%s changed %s%s, which it does not declare", span.Tool, change.Path, when)
		f.Path, f.Expected, f.Seen, f.Hint = change.Path, change.Before, change.After, "if it should, list the path under the tool's `changes`"
		return append(findings, f)
	}
	return findings
}

// declaredPaths lists what a call says that it changes: its tool's changes, and the paths of its checks.
func (c Call) declaredPaths() []value.Path {
	paths := slices.Clone(c.Answers)
	for _, made := range c.Expect {
		if made.Operator != check.Unchanged {
			paths = append(paths, made.Path)
		}
	}
	return paths
}

// declared lists those of the declared paths by which a call answers for path.
func (c Call) declared(path value.Path) []value.Path {
	return slices.DeleteFunc(c.declaredPaths(), func(declared value.Path) bool { return !path.Overlaps(declared) })
}
