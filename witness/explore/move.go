package explore

import (
	"slices"
	"strconv"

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
