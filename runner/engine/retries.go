package engine

import (
	"math"
	"slices"
	"strconv"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
)

// identities has the places of a history's first calls, by the likeness of one argument or of all.
type identities struct {
	indexed int
	places  map[string][]int
}

func identityOf(call witness.ToolCall, key string) value.Value {
	if key == scenarios.SameArguments {
		return call.Arguments
	}
	return call.Arguments.Get(key)
}

// likeness is the same for equal values, whatever the order of their keys and the spelling of their numbers.
func likeness(v value.Value) string { return withPlainNumbers(v).Sorted().String() }

func withPlainNumbers(v value.Value) value.Value {
	if v.Kind() == value.Number {
		number, _ := strconv.ParseFloat(v.Plain(), 64) // one out of range is infinite
		return value.Text(strconv.FormatFloat(math.Abs(number), 'g', -1, 64))
	}
	return v.Map(func(_ string, child value.Value) value.Value { return withPlainNumbers(child) })
}

// lastLike returns the latest call of a tool that worked with the same identity, if any, and the calls since.
func (h *history) lastLike(call witness.ToolCall, key string) (earlier judge.Call, since []judge.Call) {
	wanted := identityOf(call, key)
	if wanted.IsZero() {
		return judge.Call{}, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, i := range slices.Backward(h.placesLike(wanted, key)) {
		if c := &h.calls[i]; c.Tool == call.Tool && c.Status == witness.StatusOK && value.Equal(identityOf(c.ToolCall, key), wanted) {
			h.lent = true
			return *c, h.calls[i+1:]
		}
	}
	return judge.Call{}, nil
}

// placesLike narrows the search of a long run. A short one, such as a live session's, is searched whole.
func (h *history) placesLike(wanted value.Value, key string) (places []int) {
	if len(h.calls) <= judgedCalls {
		for i := range h.calls {
			places = append(places, i)
		}
		return places
	}
	if h.identities == nil {
		h.identities = map[string]*identities{}
	}
	if h.identities[key] == nil {
		h.identities[key] = &identities{places: map[string][]int{}}
	}
	index := h.identities[key]
	for ; index.indexed < len(h.calls); index.indexed++ {
		like := likeness(identityOf(h.calls[index.indexed].ToolCall, key))
		index.places[like] = append(index.places[like], index.indexed)
	}
	return index.places[likeness(wanted)]
}
