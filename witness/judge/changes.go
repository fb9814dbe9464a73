package judge

import (
	"iter"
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

// authors are the calls that changed observed state, at once or late, or that wrote with no observer to see it.
type authors map[witness.EvidenceID]bool

func authorsOf(sent []Call, final witness.Observation) authors {
	found := authors{}
	for i, call := range sent {
		found.add(call, gapAfter(sent, i, Moment{State: final}), sent[:i])
	}
	return found
}

// add takes the authors of what changed during a call and in the gap after it.
func (a authors) add(call, gap Call, earlier []Call) {
	if onlyPage := len(call.After) == 1; onlyPage && !call.ReadOnly && call.LeftTraces() {
		a[call.CallID] = true
	}
	writers := lateWriters(call, earlier)
	for _, span := range []Call{call, gap} {
		for _, change := range call.attribute(span, writers) {
			if !change.declared && call.onlyWatched() {
				for latest := range writers {
					change.author = latest.CallID
					break
				}
			}
			a[change.author] = true
		}
	}
}

// attributed is a change with the call that is taken to have made it.
type attributed struct {
	value.Change
	author   witness.EvidenceID
	declared bool
}

// attribute gives each change in span to the call that declares it: c, or else an earlier call whose write had not yet
// arrived.
func (c Call) attribute(span Call, writers iter.Seq[*Call]) []attributed {
	changes := span.locatedChanges()
	if len(changes) == 0 {
		return nil
	}
	all, unclaimed := make([]attributed, len(changes)), len(changes)
	for i, change := range changes {
		all[i] = attributed{Change: change.Change, author: c.CallID}
	}
	// A filter may test an ignored member, so it is given the whole readings.
	before, after := span.Before.Document(), span.After.Document()
	covered := map[string][]int{}
	claim := func(by *Call, mayClaim func(value.Path) bool) {
		for _, path := range by.declaredPaths() {
			within, known := covered[path.String()]
			if !known {
				within = coveredBy(path.Reach(before, after), changes)
				covered[path.String()] = within
			}
			if !slices.ContainsFunc(within, func(i int) bool { return !all[i].declared }) || !mayClaim(path) {
				continue
			}
			for _, i := range within {
				if !all[i].declared {
					all[i].author, all[i].declared, unclaimed = by.CallID, true, unclaimed-1
				}
			}
		}
	}
	always := func(value.Path) bool { return true }
	if !c.onlyWatched() {
		claim(&c, always)
	}
	// In a run of quick steps every earlier call is a late writer, so they are asked only for what is left.
	for writer := range writers {
		if unclaimed == 0 {
			break
		}
		claim(writer, func(path value.Path) bool { return writer.owes(path, c) })
	}
	claim(&c, always)
	return all
}

func coveredBy(reach value.Reach, changes []value.Located) (indexes []int) {
	for i, change := range changes {
		if reach.Covers(change) {
			indexes = append(indexes, i)
		}
	}
	return indexes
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

// lateWriters yields the earlier calls whose writes may land in span, the latest first. It skips those that never left.
func lateWriters(span Call, earlier []Call) iter.Seq[*Call] {
	afterWrite := span.AfterWrite
	return func(yield func(*Call) bool) {
		for i, recent := len(earlier)-1, afterWrite; i >= 0 && recent; i-- {
			if call := &earlier[i]; call.Before != nil {
				if recent = call.AfterWrite; !call.ReadOnly && !yield(call) {
					return
				}
			}
		}
	}
}

// owes reports whether a change of path in span may be this call's late write: path had not changed when span began.
func (c Call) owes(path value.Path, span Call) bool {
	c.After = span.Before
	return span.onlyWatched() || !c.moved(path)
}

// stateFindings judges what changed in span, which may be the late write of one of the earlier calls.
func (p Policies) stateFindings(span Call, earlier []Call, when string) []witness.Finding {
	var findings []witness.Finding
	writers := lateWriters(span, earlier)
	for _, path := range p.ConfirmBefore {
		approvedLate := func() bool {
			for c := range writers {
				if c.Approved && c.owes(path, span) &&
					(len(c.declared(path)) > 0 || !span.LeftTraces() && len(span.declared(path)) == 0) {
					return true
				}
			}
			return false
		}
		byItself := check.MovesByItself(span.Before, path) || check.MovesByItself(span.After, path)
		if span.moved(path) && !byItself && !span.Approved && !approvedLate() {
			f := span.finding(witness.MissingConfirmation, witness.Critical, "%s changed %s%s with no confirmation",
				span.Tool, path, when)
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
		f := span.finding(witness.UndeclaredStateChange, witness.Critical, "%s changed %s%s, which it does not declare",
			span.Tool, change.Path, when)
		f.Path, f.Expected, f.Seen, f.Hint = change.Path, change.Before, change.After,
			"if it should, list the path under the tool's `changes`"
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

// declared lists the declared paths that make a call responsible for path.
func (c Call) declared(path value.Path) []value.Path {
	return slices.DeleteFunc(c.declaredPaths(), func(declared value.Path) bool { return !path.Overlaps(declared) })
}
