package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"crosscheck/witness"
)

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
