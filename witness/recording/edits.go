package recording

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
)

// A row that a call has edited was there before the run, and so were the ids in it. They show no new write.

const methodPatch = "PATCH"

var (
	ownIDWords = wordSet(`id uuid uid guid pk`)
	alterVerbs = wordSet(`patch modify assign reassign mark move`)
)

// edits reports whether a call is one that alters what exists.
func edits(call judge.Call) bool {
	name := words(call.Tool)
	return len(name) > 0 && !slices.Contains(addingVerbs, name[0]) && (hasWord(call.Tool, editingVerbs, alterVerbs) ||
		slices.ContainsFunc(call.Effects.Requests, func(sent witness.Request) bool { return sent.Method == methodPatch }))
}

// ownID returns the member that names a row for good, if it has one.
func ownID(row value.Value) value.Member {
	for _, m := range row.Members() {
		if len(words(m.Key)) == 1 && endsWith(m.Key, ownIDWords) && isScalar(m.Value) {
			return m
		}
	}
	return value.Member{}
}

// gave reports whether a call was given v. A number counts only under the same name.
func gave(call judge.Call, key string, v value.Value) bool {
	return isAmong(leaves("", "", call.Arguments), key, v)
}

// showsArgument reports whether a row holds something that a call was given.
func showsArgument(call judge.Call, row value.Value) bool {
	return slices.ContainsFunc(leaves("", "", row), func(l leaf) bool { return gave(call, l.key, l.Value) })
}

// namesRow reports whether a call was given a row's own id. Every list has a row 7, so a short id under another name,
// such as contract_id, counts only where an edit's other arguments show in the row.
func namesRow(call judge.Call, row value.Value) bool {
	id := ownID(row)
	return !id.Value.IsZero() && (gave(call, id.Key, id.Value) || edits(call) &&
		slices.ContainsFunc(leaves("", "", call.Arguments), func(l leaf) bool {
			return endsWith(l.key, idWords) && l.Plain() == id.Value.Plain()
		}) && showsArgument(call, row))
}

// writers lists the writing calls that a scope's checks are about.
func (r *recorder) writers(in scope) (calls []judge.Call) {
	for _, call := range r.steps {
		if !call.ReadOnly && (in.step == 0 || in.step == call.step) {
			calls = append(calls, call.Call)
		}
	}
	return calls
}

// namers lists the writing calls that were given a row's own id.
func (r *recorder) namers(in scope, row value.Value) []judge.Call {
	return slices.DeleteFunc(r.writers(in), func(call judge.Call) bool { return !namesRow(call, row) })
}

// tracedRows tells which of a list's rows are the calls' doing, where no earlier reading can. A call that edits one row
// by its id says nothing of the others that happen to hold the same values.
func (r *recorder) tracedRows(in scope, key string, rows []value.Value) func(value.Value) bool {
	var aimed, others []judge.Call
	for _, call := range r.writers(in) {
		if edits(call) && slices.ContainsFunc(rows, func(row value.Value) bool { return namesRow(call, row) }) {
			aimed = append(aimed, call)
		} else {
			others = append(others, call)
		}
	}
	written := r.wasWritten(in.Source)
	return func(row value.Value) bool {
		if slices.ContainsFunc(aimed, func(call judge.Call) bool { return namesRow(call, row) }) {
			return written || slices.ContainsFunc(aimed, reachesBackend) && !r.setPart(in, row).IsZero() ||
				r.showsTrace(in.Source, key, row)
		}
		return r.showsTrace(in.Source, key, row) && (len(aimed) == 0 || r.isOfThisRun(row, false) ||
			slices.ContainsFunc(others, func(call judge.Call) bool { return showsArgument(call, row) }))
	}
}

// isOfThisRun reports whether a row holds a value that no earlier run can have left: the run's own text, or an id that
// a call made. appeared says that the row was seen not to be there before.
func (r *recorder) isOfThisRun(row value.Value, appeared bool) bool {
	return slices.ContainsFunc(r.variables, func(v variable) bool {
		if !slices.ContainsFunc(flat(row).Members(), func(m value.Member) bool { return v.standsFor(m.Key, m.Value) }) &&
			!v.standsFor(v.key, row) {
			return false
		}
		return v.name == "" || slices.ContainsFunc(r.steps, func(call numbered) bool {
			return call.step == v.step && !call.ReadOnly && (appeared || !edits(call.Call) && !namesRow(call.Call, row))
		})
	})
}

// setPart returns the members of a row that edits have set by its id. The others are not the calls' doing, and may
// well differ in a rerun. It is absent if there are none, or if the calls may have done more.
func (r *recorder) setPart(in scope, row value.Value) value.Value {
	calls := r.namers(in, row)
	if slices.ContainsFunc(calls, func(call judge.Call) bool { return !edits(call) }) {
		return value.Value{}
	}
	var given func(key string, v value.Value) value.Value
	given = func(key string, v value.Value) value.Value {
		if isScalar(v) && slices.ContainsFunc(calls, func(call judge.Call) bool { return gave(call, key, v) }) {
			return r.repeatable(key, v)
		}
		part := value.ObjectOf()
		for _, m := range v.Members() {
			if !holdsRandom(m.Key) && !r.isSecret("", value.Text(m.Key)) {
				part = part.With(m.Key, given(m.Key, m.Value))
			}
		}
		return filled(part)
	}
	set := given("", row.With(ownID(row).Key, value.Value{}))
	if !slices.ContainsFunc(set.Members(), func(m value.Member) bool { return !endsWith(m.Key, idWords) }) {
		return value.Value{}
	}
	return set
}

// checkEditedRow checks what edits have set in a row that a rerun will find again, and reports whether it is such a row.
func (r *recorder) checkEditedRow(in scope, path string, row value.Value) bool {
	id := ownID(row)
	if !r.mayKeep(in.Source) || id.Value.IsZero() || r.isSecret(id.Key, id.Value) || r.isOfThisRun(row, false) {
		return false
	}
	set := r.setPart(in, row)
	if set.IsZero() {
		return false
	}
	name, saved := r.reference(id.Key, id.Value)
	named := value.ObjectOf(value.Field(id.Key, name.Or(literalValue(id.Value))))
	wanted := value.ObjectOf(slices.Concat(named.Members(), set.Members())...)
	r.add(in.item(true), path, check.Contains, wanted, "")
	setTwice := in.step == 0 && !saved && slices.ContainsFunc(set.Members(), func(m value.Member) bool {
		return r.checkEarlierValue(in, value.KeyPath(rowsLike(path, named), m.Key), row.Get(m.Key))
	})
	if !setTwice {
		r.refuseLeftover(in, path, row, wanted)
	}
	return true
}

// refuseLeftover has `given` require that no row is as wanted yet.
func (r *recorder) refuseLeftover(in scope, path string, row, wanted value.Value) {
	if known := r.atStart(row, wanted); !known.IsZero() {
		r.add(in.given(), rowsLike(path, known), check.Absent, value.Boolean(true), needsReset)
	}
}

// atStart returns wanted without variables, since nothing is saved before the first step. An id that picks the row has
// its recorded value.
func (r *recorder) atStart(row, wanted value.Value) value.Value {
	var known func(key string, seen, wanted value.Value) value.Value
	known = func(key string, seen, wanted value.Value) value.Value {
		_, saved := r.reference(key, seen)
		switch {
		case wanted.Kind() == value.Object:
			part := value.ObjectOf()
			for _, m := range wanted.Members() {
				part = part.With(m.Key, known(m.Key, seen.Get(m.Key), m.Value))
			}
			return filled(part)
		case !saved && (value.Equal(wanted, seen) || value.Equal(wanted, literalValue(seen))):
			return wanted
		case (key == ownID(row).Key || holds(r.asked, seen)) && !r.isSecret(key, seen):
			return literalValue(seen)
		default:
			return value.Value{}
		}
	}
	return known("", row, wanted)
}
