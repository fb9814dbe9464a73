package explore

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"crosscheck/witness/check"
	"crosscheck/witness/recording"
	"crosscheck/witness/value"
)

// keptAs reports whether a value that was sent is the one that was kept, but for spelling, rounding or hundredths.
func keptAs(sent, kept value.Value) bool {
	a, sentNumber := numberIn(sent)
	b, keptNumber := numberIn(kept)
	if !sentNumber || !keptNumber {
		return sent.Plain() == kept.Plain() || kept.Kind() == value.String && mentions(folded(kept.Str()), folded(sent.Plain()))
	}
	// Any number is 0 or a power of ten if it is rounded far enough.
	const mostLost = 0.05
	for unit := 0.01; unit <= 1e4; unit *= 10 {
		onGrid := math.Abs(b/unit-math.Round(b/unit)) < 1e-6
		if onGrid && math.Abs(a-b) < unit*0.999 && (unit < 2 || math.Abs(a-b) <= math.Abs(a)*mostLost) {
			return true
		}
	}
	return a == b || math.Abs(a*100-b) < 0.5 && b != 0
}

// wasStoredAs reports whether another call with the same value was seen to put in a place what it has now. The site
// then computes the one from the other, and this call had nothing left to change.
func (e *Explorer) wasStoredAs(c Call, in Input, p place) bool {
	return slices.ContainsFunc(e.known(c.Tool).controls, func(control Trace) bool {
		return slices.ContainsFunc(control.last().Inputs, func(other Input) bool {
			return slices.Equal(other.At, in.At) && value.Equal(other.Value, in.Value)
		}) && slices.ContainsFunc(e.changes(control.last()), func(d change) bool {
			return d.reading.Name == p.reading.Name && strings.HasSuffix(d.Path, member(p.key())) && value.Equal(d.After, p.value)
		})
	})
}

// searchesFor reports whether a list is a server's answer to a search for some things, as at /api/contracts/search.
// It may lack any of them, but those that it has are as the server has them.
func (r Reading) searchesFor(things []string, list leaf) bool {
	address, err := url.Parse(r.Observer.Get("http").Str())
	searchWords := vocabularyOf("search query filter")
	if err != nil || address.Path == "" || len(things) == 0 || !searchWords.in(r.Name) {
		return false
	}
	about := slices.DeleteFunc(words(address.Path+" "+strings.Join(list.keys, " ")), searchWords.has)
	return slices.Contains(about, things[0]) && !slices.ContainsFunc(about, incidentalWords.has)
}

// Contradiction returns an error if a recording expects another value than a step sent under that name. The tool may be
// honest, as a site may compute what it keeps, but such a file would pass on a tool that ignores the argument.
func Contradiction(draft recording.Draft, t Trace) error {
	// A later step may rightly replace what an earlier one sent.
	replaced := map[string]bool{}
	for _, step := range slices.Backward(draft.Items) {
		i := slices.IndexFunc(t.Calls, func(c Call) bool { return c.Tool == step.Body.Get("call").Str() })
		if step.Kind != recording.Step || !step.On || step.Step > len(t.Calls) || i < 0 || onlyReads(t.Calls[i].tool()) {
			continue
		}
		c, expected := t.Calls[i], expectedFrom(draft, step.Step, len(t.Calls))
		for _, sent := range leaves(step.Body.Get("args")) {
			name := strings.TrimPrefix(folded(sent.key()), "new")
			if replaced[name] || isCode(sent.key()) || isLookedUp(sent.value) || c.isAmount(sent.value) {
				continue
			}
			replaced[name] = true
			named := slices.DeleteFunc(slices.Clone(expected), func(l leaf) bool { return folded(l.key()) != name })
			// A marker is this call's under any name.
			holders := named
			if len(markersIn(sent.value)) > 0 {
				holders = expected
			}
			if len(named) > 0 && !slices.ContainsFunc(holders, func(l leaf) bool {
				return keptAs(sent.value, l.value) || isLookedUp(l.value) && folded(l.key()) == name
			}) {
				return fmt.Errorf("%s was sent %s %s, but the site then had %s; check whether that is right",
					c.Tool, sent.key(), brief(sent.value), brief(named[0].value))
			}
		}
	}
	return nil
}

// isLookedUp reports whether a recording's value is one that only a run of it can tell.
func isLookedUp(v value.Value) bool {
	return strings.HasPrefix(v.Str(), "${") && strings.HasSuffix(v.Str(), "}")
}

// isAmount reports whether an argument says by how much to change a number, rather than what to make it.
func (c Call) isAmount(sent value.Value) bool {
	does := c.does()
	return sent.Kind() == value.Number && (does == advances || does == removes || does != sets && c.counts())
}

// expectedFrom lists the values that a recording's checks spell out, from one step to the last and at its end.
func expectedFrom(draft recording.Draft, first, last int) (all []leaf) {
	for _, item := range draft.Items {
		if item.Kind != recording.Check || !item.On || item.Step != 0 && (item.Step < first || item.Step > last) {
			continue
		}
		path := item.Body.Get("path").Str()
		name := path[strings.LastIndexAny(strings.TrimRight(path, `"']`), ".[")+1:]
		wanted := item.Body.Get(string(check.Equals)).Or(item.Body.Get(string(check.Contains)))
		all = append(all, leaves(value.ObjectOf(value.Field(name, wanted)))...)
	}
	return all
}
