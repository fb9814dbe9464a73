package explore

import (
	"fmt"
	"slices"

	"crosscheck/witness/value"
)

// Repeat is the sequence that makes a suspect's calls again.
func (e *Explorer) Repeat(s Suspect) Sequence { return e.sequenceOf(s, s.Trace.Steps(), "repeat") }

func (e *Explorer) sequenceOf(s Suspect, steps []Step, name string) Sequence {
	return Sequence{Moves: replays(steps), Careful: true, Pause: s.pause, name: fmt.Sprint(s.ID(), e.accused[s.ID()], name)}
}

// Smaller lists the sequences that might show a suspect's fault with less, the smallest first: with fewer calls, with
// fewer arguments, or with values that are written down rather than looked up.
func (e *Explorer) Smaller(s Suspect) (smaller []Sequence) {
	steps := s.Trace.Steps()
	last := len(steps) - 1
	seen := map[string]bool{fmt.Sprint(steps): true}
	add := func(steps []Step) {
		// On a server, an id that is written down is used up by the first run.
		if key := fmt.Sprint(steps); !seen[key] && (!e.Shared() || selfContained(steps)) {
			seen[key] = true
			smaller = append(smaller, e.sequenceOf(s, steps, key))
		}
	}
	reach := e.known(s.Tool()).reach
	if len(reach) < last && !e.Shared() {
		add(slices.Concat(reach, plain(steps[last:])))
	}
	if last > len(reach) && s.name == NotRemoved && !e.Shared() {
		// A row that is there from the start may do as well as those that were made.
		other := e.sequenceOf(s, reach, "another row")
		other.Moves = append(other.Moves, Move{Kind: Try, Tool: s.Tool(), Variant: 1})
		smaller = append(smaller, other)
	}
	if !e.Shared() {
		add(plain(steps))
	}
	for i := range last {
		add(slices.Delete(slices.Clone(steps), i, i+1))
	}
	required := s.Trace.last().tool().Schema.Get("required").Items()
	for _, name := range steps[last].Args.Keys() {
		if steps[last].Args.Len() > 1 && !slices.ContainsFunc(required, func(v value.Value) bool { return v.Str() == name }) {
			step := steps[last]
			step.Args = step.Args.With(name, value.Value{})
			step.Inputs = slices.DeleteFunc(slices.Clone(step.Inputs), func(in Input) bool { return len(in.At) > 0 && in.At[0] == name })
			add(append(slices.Clone(steps[:last]), step))
		}
	}
	return smaller
}

// plain returns steps with the ids that readers gave written down.
func plain(steps []Step) []Step {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].Inputs = slices.Clone(steps[i].Inputs)
		for j, in := range steps[i].Inputs {
			if in.From.Reader != "" || len(steps) == 1 {
				steps[i].Inputs[j].From = Origin{}
			}
		}
	}
	return steps
}

// selfContained reports whether every step that gives a value to another is there.
func selfContained(steps []Step) bool {
	return !slices.ContainsFunc(steps, func(step Step) bool {
		return slices.ContainsFunc(step.Inputs, func(in Input) bool {
			return in.From.Step != 0 && !slices.ContainsFunc(steps, func(giver Step) bool { return giver.ID == in.From.Step })
		})
	})
}
