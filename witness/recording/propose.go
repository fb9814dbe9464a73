package recording

import (
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
)

type recorder struct {
	Session
	items     []Item
	variables []variable
	// asked are the arguments so far, and secrets those that come from the environment, by name.
	asked   []leaf
	secrets map[string]value.Value
	// steps are the calls that are on, by their number.
	steps []numbered
	// broken says that a call has not done what it said, so that no later state is what should be.
	broken bool
	// pageShared says that the page shows state which outlasts the run.
	pageShared bool
	// restores are the added steps, by the step that each goes before. counters are the page's sources that are read as numbers.
	restores map[int]*Item
	counters map[string]bool
}

type numbered struct {
	judge.Call
	step int
}

// Propose turns a session's calls and readings into a draft.
func Propose(session Session) Draft {
	r := &recorder{Session: session, secrets: map[string]value.Value{}, restores: map[int]*Item{}, counters: map[string]bool{}}
	r.Sources = slices.DeleteFunc(slices.Clone(r.Sources), func(s Source) bool {
		return !s.Own && (s.Now.Unavailable != "" || s.Now.Opaque || r.isSecret(s.Name, s.Now.Value) && isScalar(s.Now.Value))
	})
	r.pageShared = r.pageIsShared()
	calls := slices.DeleteFunc(slices.Clone(r.Calls), func(c judge.Call) bool {
		return c.Status == witness.StatusRejected || c.Status == witness.StatusDenied
	})
	for i, call := range calls {
		later := witness.Observation{}
		if i+1 < len(calls) {
			later = calls[i+1].Before
		} else {
			for _, source := range r.Sources {
				later = append(later, source.Now)
			}
		}
		r.addStep(i+1, call, later)
		if r.isChecked(i+1) && (!call.ReadOnly || !r.pageShared) {
			r.checkPage(numbered{call, i + 1}, pageChanges(calls[i+1:]))
		}
	}
	for _, source := range r.Sources {
		if !source.Own && source.storagePath() == "" && !source.onPage() && !r.broken && len(r.steps) > 0 {
			r.addChecks(scope{Source: source}, source.Name, source.Name, value.Value{}, source.Now.Value)
			r.checkMoved(source)
		}
	}
	r.preferStoredState()
	r.addSaves()
	for _, step := range r.restores {
		r.items = slices.Insert(r.items, 0, *step)
	}
	// A check that is found last may belong to an earlier step.
	slices.SortStableFunc(r.items, func(a, b Item) int { return r.order(a) - r.order(b) })
	return Draft{Name: session.Name, Items: append(r.observers(), r.items...), Inherited: session.Document}
}

// order puts an added step, whose number follows those of the calls, before the step that it serves.
func (r *recorder) order(item Item) int {
	switch calls := len(r.Calls); {
	case item.Step == 0:
		return 2*calls + 1
	case item.Step > calls:
		return 2*(item.Step-calls) - 1
	default:
		return 2 * item.Step
	}
}

// isChecked reports whether what was seen after the latest step is what should be.
func (r *recorder) isChecked(step int) bool {
	last := len(r.steps) - 1
	return !r.broken && last >= 0 && r.steps[last].step == step && r.steps[last].Status == witness.StatusOK
}

func (r *recorder) addStep(step int, call judge.Call, later witness.Observation) {
	body := value.ObjectOf(value.Field("call", value.Text(literal(call.Tool))))
	item := Item{Kind: Step, Step: step, Label: call.Tool, On: true}
	if arguments := r.arguments(call); arguments.Len() > 0 {
		body, item.Label = body.With("args", arguments), item.Label+" "+flow(arguments)
	}
	switch {
	case call.Declined == judge.DeclinedByDecision:
		body = body.With("decision", value.Text("deny"))
	case call.Approved:
		body = body.With("decision", value.Text("approve"))
	}
	switch {
	case call.Status == witness.StatusError && call.Declined != judge.DeclinedByDecision:
		body, item.On, item.Label = body.With("status",
			value.Text("error")), false, item.Label+" (it failed; tick it if it should)"
	case call.Status == witness.StatusUnknown || call.Declined == judge.DeclinedUnasked:
		item.On, item.Label = false, item.Label+" (its outcome is unknown)"
	}
	lied := r.lied(call)
	if lied {
		r.broken, item.Label = true, item.Label+" (false success: nothing seen from here on is expected)"
	}
	item.Body = body
	r.items = append(r.items, item)
	if !item.On {
		return
	}
	r.asked = append(r.asked, leaves("", "", call.Arguments)...)
	r.steps = append(r.steps, numbered{call, step})
	r.learnIDs(step, call)
	if lied {
		r.keepBreached(step, call)
	}
	if r.isChecked(step) && !call.ReadOnly {
		for _, source := range r.Sources {
			r.checkStep(scope{source, step}, call, later)
		}
	}
}

func (r *recorder) lied(call judge.Call) bool {
	return slices.ContainsFunc(r.Earlier, func(f witness.Finding) bool {
		return f.CallID == call.CallID &&
			(f.Class == witness.FalseSuccess || f.Severity == witness.Critical && call.Status == witness.StatusOK)
	})
}

// keepBreached keeps the checks that caught a false success, so that the file fails until the tool is mended.
func (r *recorder) keepBreached(step int, call judge.Call) {
	for i, result := range call.Checks {
		if c := call.Expect[i]; result.Outcome == witness.Breached && c.Template == "" && !c.Once &&
			!r.isSecret(lastName(c.Path), c.Operand) {
			r.add(Item{On: true, Observer: c.Path.Root(), Step: step}, c.Path.String(), c.Operator,
				c.Operand.Or(value.Boolean(true)), "fails until the tool is mended")
		}
	}
}

func (r *recorder) checkStep(in scope, call judge.Call, later witness.Observation) {
	if in.Own {
		before, after := call.Before.Reading(in.Name), call.After.Reading(in.Name)
		if value.Equal(before.Value, after.Value) {
			after = later.Reading(in.Name) // its write may have landed late
		}
		if before.Unavailable == "" && after.Unavailable == "" && !after.Volatile && !after.Secret && !after.Opaque {
			r.addChecks(in, in.Name, in.Name, before.Value, after.Value)
		}
		return
	}
	if in.storagePath() == "" {
		return
	}
	for _, change := range call.Effects.Storage {
		rest, within := strings.CutPrefix(change.Path, in.storagePath())
		path, err := value.ParsePath(in.Name + rest)
		if within && err == nil && path.Root() == in.Name && !clipped.MatchString(change.After.Str()) {
			r.addChecks(in, in.Name+rest, lastName(path), change.Before, change.After)
		}
	}
}

func (r *recorder) add(item Item, path string, operator check.Operator, operand value.Value, note string) {
	item.Kind, item.Label = Check, path+" "+string(operator)+" "+flow(operand)
	also := item.Body.Members()
	item.Body = value.ObjectOf(value.Field("path", value.Text(path)), value.Field(string(operator), operand))
	for _, m := range also {
		item.Body, item.Label = item.Body.With(m.Key, m.Value), item.Label+", "+m.Key
	}
	if note != "" {
		item.Label += " (" + note + ")"
	}
	const mostChecks = 12
	alike := 0
	for _, other := range r.items {
		if other.Kind == Check && other.Step == item.Step && other.Observer == item.Observer {
			if value.Equal(other.Body, item.Body) {
				return
			}
			// What is only offered, or agrees with a reply, must not crowd out the check that shows the write.
			if !item.On || operator == check.SameAs || other.On && other.Body.Get(string(check.SameAs)).IsZero() {
				alike++
			}
		}
	}
	if alike < mostChecks || item.Step == AtStart {
		r.items = append(r.items, item)
	}
}

// preferStoredState unticks the checks on a tool's own word where stored state is checked, as they would lower the run's grade.
func (r *recorder) preferStoredState() {
	reads := func(item Item, fits func(Source) bool) bool {
		return item.On && slices.ContainsFunc(r.Sources, func(s Source) bool { return s.Name == item.Observer && fits(s) })
	}
	isStored := func(s Source) bool { return !s.is("tool") && !s.onPage() }
	if !slices.ContainsFunc(r.items, func(item Item) bool { return reads(item, isStored) }) {
		return
	}
	for i, item := range r.items {
		if reads(item, func(s Source) bool { return s.is("tool") && !s.Own }) {
			r.items[i].On = false
		}
	}
}

// addSaves has each step save the variables that something uses.
func (r *recorder) addSaves() {
	for _, v := range r.variables {
		used := slices.ContainsFunc(r.items, func(item Item) bool { return strings.Contains(item.Body.String(), v.written) })
		if i := slices.IndexFunc(r.items, func(item Item) bool {
			return item.Kind == Step && item.Step == v.step
		}); used && i >= 0 {
			body := r.items[i].Body
			r.items[i].Body = body.With("save", body.Get("save").Or(value.ObjectOf()).With(v.name, value.Text(v.path)))
		}
	}
}

func (r *recorder) observers() (items []Item) {
	for _, source := range r.Sources {
		checked := slices.ContainsFunc(r.items, func(item Item) bool { return item.On && item.Observer == source.Name })
		offered := slices.ContainsFunc(r.items, func(item Item) bool { return item.Observer == source.Name })
		if source.onPage() && !source.Own && !offered {
			continue
		}
		item := Item{Kind: Observer, Observer: source.Name, On: source.Own || checked, Body: source.Declaration}
		var moving []value.Value
		for _, path := range source.moving() {
			moving = append(moving, value.Text(path))
		}
		switch {
		case source.Own:
		case r.counters[source.Name]:
			item.Body = item.Body.With("as", value.Text("number"))
		case source.is("dom") && slices.ContainsFunc(r.items, func(c Item) bool {
			return c.Step == AtStart && c.Observer == source.Name
		}):
			item.Body = item.Body.With("default", value.Text("")) // it may not be on the first page
		case slices.Contains(source.moving(), source.Name):
			item.Body = item.Body.With("volatile", value.Boolean(true))
		case len(moving) > 0:
			item.Body = item.Body.With("ignore", value.ListOf(moving...))
		}
		item.Label = source.Name + " " + r.Masker.Text(flow(item.Body))
		items = append(items, item)
	}
	return items
}
