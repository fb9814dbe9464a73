package recording

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"crosscheck/witness/check"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// clipped is what a call's effects hold for a stored value that is too large.
var clipped = regexp.MustCompile(`^\(\d+ bytes\)$`)

// scope is the source that checks read, and their step. With step 0 they are final, and no earlier reading is known.
type scope struct {
	Source
	step int
}

func (s scope) item(on bool) Item { return Item{On: on, Observer: s.Name, Step: s.step} }

// changing is a check that also needs its path to have changed, so that what was there before cannot meet it.
func (s scope) changing() Item {
	item := s.item(true)
	item.Body = value.ObjectOf(value.Field(string(check.Changed), value.Boolean(true)))
	return item
}

// given is a check on the starting state.
func (s scope) given() Item { return Item{On: true, Observer: s.Name, Step: AtStart} }

func (s Source) moves(path string) bool {
	parsed, err := value.ParsePath(path)
	return err != nil || slices.ContainsFunc(slices.Concat(s.moving(), s.Now.Ignore), func(moving string) bool {
		other, err := value.ParsePath(moving)
		return err == nil && other.Overlaps(parsed) && other.Singular() && len(moving) <= len(path)
	})
}

// addChecks proposes the checks that say how a value went from before to after.
func (r *recorder) addChecks(in scope, path, key string, before, after value.Value) {
	if in.step == 0 && path == in.Name && !r.sameForStranger(in.Source) && !r.LogsIn {
		before = in.Stranger // what a new visitor has is no call's doing
	}
	if in.moves(path) || in.step > 0 && value.Equal(before, after) || holdsRandom(path) ||
		r.holdsVariable(path) || strings.Contains(path, "${") || r.isSecret("", value.Text(path)) {
		return
	}
	switch after.Kind() {
	case value.Absent:
		r.add(in.item(true), path, check.Absent, value.Boolean(true), "")
		r.guard(in, path, before, after)
	case value.Object:
		for _, member := range after.Members() {
			r.addChecks(in, value.KeyPath(path, member.Key), member.Key, before.Get(member.Key), member.Value)
		}
		for _, member := range before.Members() {
			if in.step > 0 && after.Get(member.Key).IsZero() {
				r.addChecks(in, value.KeyPath(path, member.Key), member.Key, member.Value, value.Value{})
			}
		}
	case value.List:
		r.checkList(in, path, key, before, after)
	default:
		r.checkScalar(in, path, key, before, after)
	}
}

func (r *recorder) checkList(in scope, path, key string, before, after value.Value) {
	if value.Equal(before, after) {
		return
	}
	asNew, ours := r.startsAsNew(in.Name), false
	traced := func(value.Value) bool { return true }
	if in.step == 0 && before.IsZero() {
		traced = r.tracedRows(in, key, after.Items())
	}
	for now, was := range value.MatchRows(before.Items(), after.Items()) {
		row, old := after.Items()[now], value.Value{}
		if was != value.NoRow {
			old = before.Items()[was]
		}
		wanted := flat(r.repeatable(key, row))
		if value.Equal(old, row) || wanted.IsZero() || !traced(row) {
			continue
		}
		ours = true
		id := value.ObjectOf(value.Field("id", old.Get("id")))
		if _, made := r.reference("id", id.Get("id")); !asNew && !made && isScalar(id.Get("id")) &&
			!holdsRandom(id.String()) && !r.holdsVariable(old.String()) {
			// A rerun edits this very row again.
			r.addChecks(in, rowsLike(path, id), key, old, row)
		} else if in.step > 0 && old.IsZero() || !r.checkEditedRow(in, path, row) {
			r.checkRow(in, path, key, old, row, wanted)
		}
	}
	for _, gone := range r.removed(in, before, after) {
		ours = true
		r.add(in.item(true), value.KeyPath(path+"[?@", gone.key)+" == "+gone.inFilter()+"]", check.Absent,
			value.Boolean(true), "")
	}
	if asNew && (ours || r.isKnownStart(in, before)) {
		r.add(in.item(true), path, check.Count, value.Int(after.Len()), "")
	}
}

// isKnownStart reports whether a value is known to be the calls' doing: by an earlier reading, or as a tool's word on
// what they wrote.
func (r *recorder) isKnownStart(in scope, before value.Value) bool {
	return in.step > 0 || !before.IsZero() || in.is("tool") && r.wasWritten(in.Source)
}

// showsTrace reports whether a list's item is the calls' doing, where no earlier reading can tell.
func (r *recorder) showsTrace(source Source, key string, item value.Value) bool {
	return slices.ContainsFunc(leaves("", key, item), func(l leaf) bool {
		_, known := r.reference(l.key, l.Value)
		asked := (l.Str() != "" || endsWith(l.key, idWords)) && r.wasAsked(l.key, l.Value)
		return known || asked && !r.hasForeignID(item) && (r.wasWritten(source) || source.is("tool") && !r.pageShared)
	})
}

// hasForeignID reports whether an item has an id like those that this run saved, but none of them.
func (r *recorder) hasForeignID(item value.Value) bool {
	return slices.ContainsFunc(item.Members(), func(m value.Member) bool {
		_, known := r.reference(m.Key, m.Value)
		return !known && slices.ContainsFunc(r.variables, func(v variable) bool { return v.name != "" && v.key == m.Key })
	})
}

// removed lists the saved ids that a list has lost.
func (r *recorder) removed(in scope, before, after value.Value) (gone []variable) {
	has := func(list value.Value, v variable) bool {
		return slices.ContainsFunc(list.Items(), func(item value.Value) bool { return value.Equal(item.Get(v.key), v.Value) })
	}
	for _, v := range r.variables {
		// With no earlier reading, the list is known to have had an id only by holding that call's other ones.
		had := has(before, v) || in.step == 0 && holds(r.asked, v.Value) && slices.ContainsFunc(r.variables,
			func(sibling variable) bool {
				return sibling.tool == v.tool && sibling.path == v.path && has(after, sibling)
			})
		if (v.name != "" || v.text && !v.undeclared) && had && !has(after, v) {
			gone = append(gone, v)
		}
	}
	return gone
}

// flat keeps an object's scalars, since contains compares what is nested as a whole.
func flat(v value.Value) value.Value {
	if isScalar(v) {
		return v
	}
	members := slices.DeleteFunc(slices.Clone(v.Members()), func(m value.Member) bool { return !isScalar(m.Value) })
	if len(members) == 0 {
		return value.Value{}
	}
	return value.ObjectOf(members...)
}

func (r *recorder) checkScalar(in scope, path, key string, before, after value.Value) {
	wanted := r.repeatable(key, after)
	if wanted.IsZero() {
		return
	}
	claimant, claimPath, claimed := r.claim(in, key)
	agrees := value.Equal(claimed, after)
	claiming := scope{in.Source, claimant}
	switch {
	case claimed.IsZero() || claimed.Kind() != after.Kind() || r.isSecret(key, claimed):
	case agrees && claimant == r.lastWriter():
		r.add(claiming.item(true), path, check.SameAs, value.Text(claimPath), "")
	case !agrees && in.step == 0 && !value.Equal(before, after):
		// It may be a false success, or only another thing of the same name. Either way what was seen is not expected.
		r.add(claiming.item(false), path, check.SameAs, value.Text(claimPath),
			"not checked: the tool said "+escape.Clip(claimed.String(), 40)+", and "+escape.Clip(after.String(), 40)+" was seen")
		return
	case !agrees:
		return
	}
	known, asked := r.isKnownStart(in, before), r.wasAsked(key, after)
	// With no earlier reading, a setting that no call touched may equal an argument by chance.
	set := asked && (known || r.wasWritten(in.Source) || slices.ContainsFunc(r.steps, func(call numbered) bool {
		return reachesBackend(call.Call) && value.Equal(call.Arguments.Get(key), after)
	}))
	switch asNew := r.startsAsNew(in.Name); {
	case value.Equal(before, after):
	case len(vars.Names(wanted.Str())) > 0:
		r.add(in.item(true), path, check.Equals, wanted, "")
	case set || asNew && (known || agrees || asked):
		r.add(in.item(true), path, check.Equals, wanted, "")
		r.guard(in, path, before, after)
	case in.step > 0 && before.Kind() == value.Number && after.Kind() == value.Number:
		r.add(in.item(true), path, check.ChangedBy, difference(before, after), "")
	case in.step > 0 && before.Kind() == value.Bool && !asNew && hasWord(r.steps[len(r.steps)-1].Tool, []string{"toggle"}):
		r.add(in.item(true), path, check.Changed, value.Boolean(true), "")
	case in.step > 0 && before.Kind() == value.Bool:
		r.add(in.item(true), path, check.Equals, wanted, "")
		r.guard(in, path, before, after)
	default:
		r.add(in.item(false), path, check.Equals, wanted, "a rerun may start from other state")
	}
}

func difference(before, after value.Value) value.Value {
	was, _ := before.Decimal()
	now, _ := after.Decimal()
	var change apd.Decimal
	_, _ = apd.BaseContext.Sub(&change, now, was) // exact, as the context has no precision to round to
	number, _ := value.Num(change.Text('f'))
	return number
}

func (r *recorder) lastWriter() int {
	for _, call := range slices.Backward(r.steps) {
		if !call.ReadOnly {
			return call.step
		}
	}
	return 0
}

// claim finds what a writing call said under a key: the step's own call, or for a final check the last that said any.
func (r *recorder) claim(in scope, key string) (step int, path string, claimed value.Value) {
	for _, call := range slices.Backward(r.steps) {
		if call.ReadOnly || in.step > 0 && call.step != in.step {
			continue
		}
		for _, path := range []string{value.KeyPath(value.KeyPath(check.ReplyRoot, in.Name), key),
			value.KeyPath(check.ReplyRoot, key)} {
			if parsed, err := value.ParsePath(path); err == nil && isScalar(call.Said().Select(parsed)) {
				return call.step, path, call.Said().Select(parsed)
			}
		}
	}
	return 0, "", value.Value{}
}
