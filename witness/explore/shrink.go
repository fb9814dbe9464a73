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
// fewer arguments, or with values that are written down rather than looked up. On a server, one that makes its own
// rows goes before them all.
func (e *Explorer) Smaller(s Suspect) (smaller []Sequence) {
	if s.supplied {
		return nil
	}
	if steps, can := e.withOwnRows(s); can {
		smaller = append(smaller, e.sequenceOf(s, steps, "own rows"))
		smaller[0].supplied = true
	}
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
			step.Inputs = slices.DeleteFunc(slices.Clone(step.Inputs), func(in Input) bool {
				return len(in.At) > 0 && in.At[0] == name
			})
			add(append(slices.Clone(steps[:last]), step))
		}
	}
	return smaller
}

// withOwnRows has a suspect's sequence first make the rows that it needs. Those that a server has now may be gone
// when its scenario is run.
func (e *Explorer) withOwnRows(s Suspect) ([]Step, bool) {
	last := s.Trace.last().Step
	i := slices.IndexFunc(last.Inputs, func(in Input) bool {
		return in.From.Reader != "" || in.From.Step != 0 && s.name == NotRemoved
	})
	if !e.Shared() || i < 0 {
		return nil, false
	}
	maker := slices.IndexFunc(e.tools, func(t *knownTool) bool {
		return verbOf(t.Name) == creates && t.acted && len(t.controls) > 0 && !t.controls[0].Sealed() && t.Name != last.Tool &&
			overlap(nouns(t.Name), slices.Concat(nouns(last.Tool), words(last.Inputs[i].name())))
	})
	if maker < 0 {
		return nil, false
	}
	made := e.tools[maker].controls[0].last()
	// Of three rows, the one in the middle is neither the first nor the last.
	count := 1
	if s.name == NotRemoved {
		count = 3
	}
	steps := slices.Clone(e.tools[maker].reach)
	for n := range count {
		step := made.Step
		step.ID = -1 - n
		step = e.renew(step, Sequence{name: fmt.Sprint("row ", n)}, s.Trace)
		steps = append(steps, step)
	}
	last.Inputs = slices.Clone(last.Inputs)
	in := &last.Inputs[i]
	in.From.Path = indexes.ReplaceAllString(in.From.Path, fmt.Sprintf("[%d]", count/2))
	for _, f := range factsIn(made.said(), made.Tool, Origin{Step: -1 - count/2}) {
		if source, fits := f.fit(in.name(), last.Tool); fits && source == Real && f.from.Step != 0 &&
			f.value.Kind() == in.Value.Kind() {
			in.From = f.from
			break
		}
	}
	steps = append(steps, last)
	return steps, selfContained(steps)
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
