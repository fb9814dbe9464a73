package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// MoveKind is how a move becomes a step.
type MoveKind uint8

// The kinds of move.
const (
	// Replay makes a known step, with new markers and with the ids that this context has.
	Replay MoveKind = iota
	// Try chooses arguments, and Retry does so only if the call before it was refused.
	Try
	Retry
	// Again repeats the call before it, if that worked.
	Again
	// Extreme chooses numbers that are likely to be refused.
	Extreme
	// Unknown repeats the call before it with an id that cannot exist.
	Unknown
	// Given makes one of the user's own calls.
	Given
)

// Move is a call whose arguments are chosen when its turn comes.
type Move struct {
	Kind    MoveKind
	Tool    string
	Variant int
	Step    Step
}

// Sequence is the moves to make in one fresh browser context. With none, it only looks at the page.
type Sequence struct {
	Number int
	Moves  []Move
	// Careful asks that state be read twice, Pause apart, before the last call, so that what moves by itself is left out.
	Careful bool
	Pause   time.Duration

	// name is its own, and the same in every exploration with one seed.
	name string
	cost int
	// supplied says that it makes the rows that it needs.
	supplied bool
}

// What each kind of sequence costs. The cheapest go first, and each step that leads up to one adds to it.
const (
	costReader    = 0
	costExamples  = 1
	costFirstCall = 10
	costFault     = 12
	costUnknownID = 14
	costFedPair   = 20
	costVariant   = 22
	costReadPair  = 24
	costExtreme   = 34
	costPair      = 44
	costOfStep    = 2
	longestPrefix = 6
)

// mostMoves bounds a sequence, so that each step's id is its own.
const mostMoves = 100

func replays(steps []Step) (moves []Move) {
	for _, step := range steps {
		moves = append(moves, Move{Kind: Replay, Tool: step.Tool, Step: step})
	}
	return moves
}

// Next returns up to most sequences that may be made side by side, or none when there is nothing left to try.
func (e *Explorer) Next(most int) (batch []Sequence) {
	e.planReaders()
	e.planExamples()
	for _, t := range e.tools {
		if t.barred == "" {
			e.planFor(t)
		}
	}
	e.queue = slices.DeleteFunc(e.queue, func(s Sequence) bool {
		return slices.ContainsFunc(s.Moves, func(m Move) bool { return e.known(m.Tool).barred != "" })
	})
	slices.SortStableFunc(e.queue, func(a, b Sequence) int { return cmp.Compare(a.cost, b.cost) })
	// Readers come first, so that the other sequences can see through them.
	for len(e.queue) > 0 && len(batch) < most &&
		(len(batch) == 0 || batch[0].cost != costReader || e.queue[0].cost == costReader) {
		e.started++
		e.queue[0].Number = e.started
		batch, e.queue = append(batch, e.queue[0]), e.queue[1:]
	}
	return batch
}

// Waiting counts the sequences that are planned and not yet made.
func (e *Explorer) Waiting() int { return len(e.queue) }

// ExamplesWait reports whether the user's own calls are planned and not yet made.
func (e *Explorer) ExamplesWait() bool {
	return len(e.options.Examples) > 0 && e.started == 0 ||
		slices.ContainsFunc(e.queue, func(s Sequence) bool { return s.Moves[0].Kind == Given })
}

// PutBack takes back a sequence that was cut short, so that it counts as waiting.
func (e *Explorer) PutBack(s Sequence) { e.queue = append(e.queue, s) }

func (e *Explorer) plan(name string, cost int, prefix []Step, moves ...Move) {
	if e.planned[name] || len(prefix) > longestPrefix {
		return
	}
	e.planned[name] = true
	if cost != costReader {
		cost += costOfStep * len(prefix)
	}
	// The seed orders those of the later sequences that cost the same.
	if cost *= 8; cost >= 8*costFedPair {
		cost += int(e.hash(name) % 8)
	}
	e.queue = append(e.queue, Sequence{Moves: append(replays(prefix), moves...), name: name, cost: cost})
}

// attempts are the moves that try some variants of a tool's arguments until one works, and then repeat it.
func attempts(t *knownTool, first, count int) []Move {
	moves := []Move{{Kind: Try, Tool: t.Name, Variant: first}}
	for variant := first + 1; variant < first+count && t.Schema.Get("properties").Len() > 0; variant++ {
		moves = append(moves, Move{Kind: Retry, Tool: t.Name, Variant: variant})
	}
	return append(moves, Move{Kind: Again, Tool: t.Name})
}

// isGated reports whether a tool is known to need a sealed fork, in which the calls after it would run too.
func (e *Explorer) isGated(tool witness.Tool) bool {
	return tool.Hints.Consequential || slices.Contains(e.options.Gated, tool.Name) ||
		slices.Contains(e.options.Gated, witness.BaseName(tool.Name))
}

// planReaders calls each new tool that may serve to read state twice. Those on one page share a context, which is dear.
func (e *Explorer) planReaders() {
	for _, t := range e.tools {
		var moves []Move
		for _, other := range e.tools {
			if name := "reader " + other.Name; mayBeReader(other.Tool) && !e.planned[name] &&
				other.barred == "" && !e.isGated(other.Tool) &&
				slices.EqualFunc(other.reach, t.reach, func(a, b Step) bool { return a.ID == b.ID }) {
				moves, e.planned[name] = append(moves, attempts(other, 0, 1)...), true
			}
		}
		if len(moves) > 0 {
			e.plan("readers "+moves[0].Tool, costReader, t.reach, moves...)
		}
	}
}

// planExamples makes the user's own calls in their order, since a later one may need what an earlier one did.
// Only the readers go before them, or nothing would see what they change.
func (e *Explorer) planExamples() {
	var moves []Move
	made := map[string]int{}
	for _, example := range e.options.Examples {
		if e.known(example.Tool).barred == "" {
			moves = append(moves, Move{Kind: Given, Tool: example.Tool, Variant: made[example.Tool]})
			made[example.Tool]++
		}
	}
	if len(moves) > 0 {
		e.plan("examples", costExamples, nil, moves[:min(len(moves), mostMoves)]...)
	}
}

func (e *Explorer) isQueued(tool string) bool {
	return slices.ContainsFunc(e.queue, func(s Sequence) bool {
		return slices.ContainsFunc(s.Moves, func(m Move) bool { return m.Tool == tool })
	})
}

func (e *Explorer) planFor(t *knownTool) {
	cost := costFirstCall
	switch kind := verbOf(t.Name); {
	case kind == removes || kind == resets:
		cost += 2 // on a server, the others may need what it takes away
	case slices.ContainsFunc(t.Schema.Get("properties").Keys(), isID):
		cost++ // the others may reveal its ids
	}
	name := "first " + t.Name
	if t.asks {
		name = "sealed " + t.Name
	}
	if !mayBeReader(t.Tool) || t.succeeded == 0 && !e.isQueued(t.Name) {
		e.plan(name, cost, t.reach, append(attempts(t, 0, 4), Move{Kind: Unknown, Tool: t.Name})...)
	}
	if t.calls == 0 {
		return
	}
	for _, source := range []Source{Real, Guess} {
		if e.lacksID(t, source) {
			e.plan(fmt.Sprint("id ", source, " ", t.Name), costUnknownID, t.reach,
				append(attempts(t, 0, 3), Move{Kind: Unknown, Tool: t.Name})...)
			break
		}
	}
	if len(t.controls) == 0 {
		if t.Schema.Get("properties").Len() > 0 {
			e.plan("other "+t.Name, costExtreme, t.reach, attempts(t, 4, 8)...)
		}
		return
	}
	best := t.controls[0]
	steps := e.needed(best)
	if len(e.Readers(Sequence{}, best.last().Before.Tools)) > 0 && mayBeReader(t.Tool) {
		// It was first called before the other readers were known.
		e.plan("watched "+t.Name, costReadPair, t.reach, attempts(t, 0, 1)...)
	}
	e.planHarm(t, best.last(), steps)
	e.planVariants(t, steps[:len(steps)-1])
	if t.acted && (!t.Hints.ReadOnly || namedForWriting(t.Name)) && !best.Sealed() && verbOf(t.Name) != resets {
		for _, next := range e.tools {
			if next != t && next.barred == "" {
				e.planPair(t, next, best, steps)
			}
		}
	}
}

// lacksID reports whether an id from some source has come to light for a tool that was tried without one.
func (e *Explorer) lacksID(t *knownTool, from Source) bool {
	if len(t.controls) > 0 && (from != Real || len(t.controls[0].last().inputs(Real)) > 0) {
		return false
	}
	return slices.ContainsFunc(t.Schema.Get("properties").Keys(), func(name string) bool {
		return isCode(name) && slices.ContainsFunc(e.facts, func(f fact) bool {
			source, fits := f.fit(name, t.Name)
			return fits && source == from
		})
	})
}

// planHarm repeats a call that worked, with each of its writes failing and with each of its ids impossible.
func (e *Explorer) planHarm(t *knownTool, c Call, steps []Step) {
	const mostWrites = 3
	prefix := steps[:len(steps)-1]
	for i := range min(len(c.writes()), mostWrites) {
		if step := c.Step; !onlyReads(t.Tool) && !c.Sealed {
			step.FailWrite = i + 1
			e.plan(fmt.Sprint("fault ", t.Name, " ", i), costFault, prefix, replays([]Step{step})...)
		}
	}
	for _, step := range withImpossibleIDs(c.Step) {
		e.plan(unknownName(step), costUnknownID, prefix, replays([]Step{step})...)
	}
}

// withImpossibleIDs returns a step once for each id that it refers to, with one that cannot exist in that place.
func withImpossibleIDs(step Step) (all []Step) {
	for i, in := range step.Inputs {
		if isCode(in.name()) && !namesNewThing(step.Tool, in.name()) && (verbOf(step.Tool) != searches || isID(in.name())) {
			changed := step
			changed.Inputs = slices.Clone(step.Inputs)
			changed.Inputs[i] = Input{At: in.At, Value: impossible(in.Value), Source: Impossible}
			changed.Args = put(step.Args, in.At, changed.Inputs[i].Value)
			all = append(all, changed)
		}
	}
	return all
}

func unknownName(step Step) string {
	return fmt.Sprint("unknown ", step.Tool, " ", Call{Step: step}.inputs(Impossible)[0].At)
}

// planVariants goes through a tool's other values, each right after the one before, and then asks for a link.
func (e *Explorer) planVariants(t *knownTool, prefix []Step) {
	const usual, most = 3, 12
	count, numeric := 0, false
	for _, property := range t.Schema.Get("properties").Members() {
		count = max(count, usual, len(listed(property.Value)), len(e.examplesFor(t.Name))+1)
		numeric = numeric || slices.Contains([]string{"integer", "number"}, typeOf(property.Value)) && !isID(property.Key)
	}
	for first := 0; first < min(count, most); first += 2 {
		var moves []Move
		for variant := first; variant <= first+2; variant++ {
			moves = append(moves, Move{Kind: Try, Tool: t.Name, Variant: variant})
		}
		if i := slices.IndexFunc(e.tools, func(other *knownTool) bool {
			return givesLink(other.Tool) && other.barred == ""
		}); i >= 0 && t.acted {
			moves = append(moves, Move{Kind: Try, Tool: e.tools[i].Name})
		}
		cost := costVariant + first
		if !t.acted {
			cost += costOfStep * 4
		}
		e.plan(fmt.Sprint("variants ", t.Name, " ", first), cost, prefix, moves...)
	}
	if (numeric || count > 0 && verbOf(t.Name) == creates) && !onlyReads(t.Tool) {
		e.plan("extreme "+t.Name, costExtreme, prefix, Move{Kind: Extreme, Tool: t.Name})
	}
}

// planPair calls next after a call of first that had an effect.
func (e *Explorer) planPair(first, next *knownTool, after Trace, steps []Step) {
	name := "pair " + first.Name + " " + next.Name + " " + strconv.Itoa(after.worth)
	if e.planned[name] {
		return
	}
	if _, registered := after.Now().Tool(next.Name); !registered {
		if len(next.reach) == 0 || verbOf(first.Name) != creates && len(e.dataChanges(after.last())) == 0 {
			return
		}
		steps = slices.Concat(steps, next.reach)
	}
	makes := verbOf(first.Name) == creates
	takesID := slices.ContainsFunc(next.Schema.Get("properties").Keys(), isID)
	switch {
	case makes && verbOf(next.Name) == removes:
		// With three rows, neither the first nor the last is the one in the middle.
		more := []Move{{Kind: Try, Tool: first.Name, Variant: 1}, {Kind: Try, Tool: first.Name, Variant: 2}}
		e.plan(name, costUnknownID, steps, attempts(next, 0, 2)...)
		e.plan(name+" middle", costFedPair, steps, append(more, Move{Kind: Try, Tool: next.Name, Variant: 1})...)
	case next.Hints.ReadOnly && len(e.dataChanges(after.last())) > 0:
		e.plan(name, costReadPair, steps, attempts(next, 0, 2)...)
	case next.reader && !next.distrusted:
		e.planned[name] = true
	case makes && (takesID || !next.acted || givesLink(next.Tool)):
		e.plan(name, costFedPair-costOfStep, steps, attempts(next, 0, 3)...)
	case len(next.controls) == 0 || !next.acted && !onlyReads(next.Tool) || givesLink(next.Tool) ||
		takesID && onlyReads(first.Tool):
		e.plan(name, costFedPair+costOfStep, steps, attempts(next, 0, 3)...)
	case onlyReads(next.Tool):
		e.plan(name, costPair+costExtreme, steps, attempts(next, 0, 1)...)
	default:
		e.plan(name, costPair, steps, attempts(next, 0, 2)...)
	}
}

// Step turns a sequence's move into the call to make next. It reports false for a move that is to be left out.
func (e *Explorer) Step(s Sequence, i int, t Trace) (Step, bool) {
	move, id := s.Moves[i], s.Number*mostMoves+i+1
	tool, registered := t.Now().Tool(move.Tool)
	follows := len(t.Calls) > 0 && t.last().Tool == move.Tool
	// A tool that has opened a dialog waits for a sealed fork, and one that was denied is not asked for again.
	stopped := slices.ContainsFunc(t.Calls, func(c Call) bool {
		return c.Tool == move.Tool && !c.Sealed && (c.Asked || c.Status == witness.StatusDenied)
	})
	switch {
	case !registered, stopped, move.Kind == Retry && (!follows || !t.last().refused() || t.last().Asked),
		move.Kind == Again && (!follows || t.last().refused() && !mayBeReader(tool)):
		return Step{}, false
	case move.Kind == Replay:
		return e.renew(move.Step, s, t), true
	case move.Kind == Unknown:
		if !follows || len(withImpossibleIDs(t.last().Step)) == 0 {
			return Step{}, false
		}
		step := withImpossibleIDs(t.last().Step)[0]
		step.ID = id
		return step, true
	case move.Kind == Again:
		step := t.last().Step
		step.ID = id
		return step, true
	case mayBeReader(tool) && move.Variant == 0 && move.Kind != Given:
		return Step{ID: id, Tool: tool.Name, Args: value.ObjectOf()}, true
	}
	step := Step{ID: id, Tool: tool.Name}
	step.Args, step.Inputs = e.choose(tool, move, t, s.name+strconv.Itoa(i))
	return step, move.Kind != Retry || !value.Equal(step.Args, t.last().Args)
}

// renew gives a known step the markers of a new sequence, and the values that its origins have in this context.
func (e *Explorer) renew(step Step, s Sequence, t Trace) Step {
	remark := func(v value.Value) value.Value {
		return mapText(v, func(text string) string {
			return markerPattern.ReplaceAllStringFunc(text, func(old string) string { return e.marker(s.name+old, t.Start) })
		})
	}
	step.Args, step.Inputs = remark(step.Args), slices.Clone(step.Inputs)
	for i, in := range step.Inputs {
		in.Value = remark(in.Value)
		if in.From != (Origin{}) {
			found, path := nearest(t.source(in.From), in.From.Path)
			if in.From.Path = path; found.Kind() == in.Value.Kind() {
				in.Value, step.Args = found, put(step.Args, in.At, found)
			} else {
				in.From = Origin{}
			}
		}
		step.Inputs[i] = in
	}
	return step
}

// source returns the reply that an origin is in.
func (t Trace) source(from Origin) value.Value {
	for _, c := range slices.Backward(t.Calls) {
		if c.ID == from.Step {
			return c.said()
		}
	}
	reading, _ := t.Now().reading(identifier(from.Reader))
	return reading.Value
}

// nearest returns what a path names, or else the same in an earlier row, as after rows were removed.
func nearest(v value.Value, path string) (value.Value, string) {
	found := at(v, path)
	place := indexes.FindStringIndex(path)
	if !found.IsZero() || place == nil {
		return found, path
	}
	last := at(v, path[:place[0]]).Len() - 1
	path = path[:place[0]] + "[" + strconv.Itoa(max(last, 0)) + "]" + path[place[1]:]
	return at(v, path), path
}

// Lookups lists the calls that could show what a trace's last call made, where nothing that was read shows it.
func (e *Explorer) Lookups(t Trace) (calls []witness.ToolCall) {
	const mostLookups = 8
	c := t.last()
	markers := markersIn(c.Args)
	if verbOf(c.Tool) != creates || !c.saidDone() || len(markers) == 0 || len(holders(c.After.Readings, markers)) > 0 {
		return nil
	}
	made := factsIn(c.said(), c.Tool, Origin{})
	for _, tool := range c.After.Tools {
		properties := tool.Schema.Get("properties")
		if known := e.known(tool.Name); !tool.Hints.ReadOnly && verbOf(tool.Name) != reads ||
			namedForWriting(tool.Name) || known.distrusted || known.barred != "" {
			continue
		}
		for _, p := range properties.Members() {
			values := listed(p.Value)
			for _, f := range made {
				if _, fits := f.fit(p.Key, tool.Name); fits && isID(p.Key) {
					values = append(values, Input{Value: f.value}.as(typeOf(p.Value)).Value)
				}
			}
			if len(values) == 0 && typeOf(p.Value) == "string" &&
				vocabularyOf("q query search text term keyword title name").has(folded(p.Key)) {
				values = []value.Value{value.Text(markers[0])}
			}
			for _, v := range values {
				if !slices.ContainsFunc(tool.Schema.Get("required").Items(), func(name value.Value) bool {
					return name.Str() != p.Key
				}) {
					calls = append(calls, witness.ToolCall{Tool: tool.Name, Arguments: value.ObjectOf(value.Field(p.Key, v))})
				}
			}
		}
	}
	return calls[:min(len(calls), mostLookups)]
}
