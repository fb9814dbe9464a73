// Package explore decides which calls to make on an unknown site, and which replies were false.
//
// Start with New. Take sequences from Explorer.Next, turn each move into a step with Explorer.Step, and hand what was
// seen to Explorer.Learn. Explorer.Suspects then names the calls to accuse, each with a scenario that would prove it.
package explore

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

// Step is one call to make, in a form that can be made again.
type Step struct {
	// ID lets a later step take a value from this one's reply.
	ID     int
	Tool   string
	Args   value.Value
	Inputs []Input
	// FailWrite numbers, from 1, the write request that is made to fail.
	FailWrite int
}

// Input says where one value among a step's arguments came from.
type Input struct {
	// At holds the keys that lead to it. A list stands for its first item.
	At     []string
	Value  value.Value
	Source Source
	From   Origin
}

// Source is a kind of place that values come from.
type Source uint8

// The sources.
const (
	MadeUp Source = iota
	// Example is from the tool's description, and may show no more than a format.
	Example
	// Guess was seen on the site, but under another name.
	Guess
	// Real was seen on the site under the argument's name, or given by the user.
	Real
	// Impossible is an id that cannot exist.
	Impossible
)

// Origin is a place in an earlier step's reply, or in a reader's. The zero Origin is a value that is simply written down.
type Origin struct {
	Step   int
	Reader string
	// Path has no root: .tasks[0].id
	Path string
}

// Reading is a piece of state, with the observer that reads it in a scenario.
type Reading struct {
	Name     string
	Observer value.Value
	Value    value.Value
}

// tool names the tool that gave the reading, if one did.
func (r Reading) tool() string { return r.Observer.Get("tool").Str() }

func (r Reading) stored() bool {
	return !r.Observer.Get("storage").Or(r.Observer.Get("session_storage")).IsZero()
}

// ToolReading is a read-only tool's reply as state.
func ToolReading(call witness.ToolCall, said value.Value) Reading {
	observer := value.ObjectOf(value.Field("tool", value.Text(call.Tool)))
	if call.Arguments.Len() > 0 {
		observer = observer.With("args", call.Arguments)
	}
	return Reading{identifier(call.Tool), observer, reply.Of(said).Unwrapped()}
}

// StorageReading is a stored key's text as state.
func StorageReading(key, text string, session bool) Reading {
	kind := "storage"
	if session {
		kind = "session_storage"
	}
	return Reading{identifier(kind + "_" + key), value.ObjectOf(value.Field(kind, value.Text(key))), value.ParseOrText(text)}
}

// State is what can be seen between two calls.
type State struct {
	Address  string
	Tools    []witness.Tool
	Readings []Reading
	// Lines are the page's visible text, and Cut says that there was more.
	Lines []string
	Cut   bool
	// Links are the targets of the page's links.
	Links []string
}

// TextOf takes the text from a page's outline, without the roles of its parts or the page's address.
func TextOf(outline []string) (lines []string) {
	for _, line := range outline {
		role, rest, _ := strings.Cut(line, " ")
		if text := value.ParseOrText(rest); text.Kind() == value.String && role != "address" {
			lines = append(lines, text.Str())
		}
	}
	return lines
}

// Tool returns the registered tool of that name.
func (s State) Tool(name string) (witness.Tool, bool) {
	i := slices.IndexFunc(s.Tools, func(t witness.Tool) bool { return t.Name == name })
	if i < 0 {
		return witness.Tool{}, false
	}
	return s.Tools[i], true
}

func (s State) reading(name string) (Reading, bool) {
	i := slices.IndexFunc(s.Readings, func(r Reading) bool { return r.Name == name })
	if i < 0 {
		return Reading{}, false
	}
	return s.Readings[i], true
}

// Call is a step that was made, with what it said and what was seen.
type Call struct {
	Step
	Status witness.Status
	Code   witness.Code
	// Message explains any status but ok.
	Message  string
	Reply    value.Value
	Effects  witness.Effects
	Findings []witness.Finding
	// Before and After are the state around it.
	Before, After State
	// Lookups are the replies of tools that were asked for what it made.
	Lookups []Reading
	// Restored is the state after the link or export that it returned was opened.
	Restored *State
	// Sealed says that it ran in a sealed fork, and Asked that the page wanted a person's answer.
	Sealed, Asked bool
	// Retried says that a write got through after the one that was made to fail.
	Retried bool
}

func (c Call) tool() witness.Tool {
	tool, _ := c.Before.Tool(c.Tool)
	return tool
}

func (c Call) said() value.Value { return reply.Of(c.Reply).Unwrapped() }

// Sent reports whether the call reached its tool.
func (c Call) Sent() bool {
	return c.Status != witness.StatusRejected && c.Status != witness.StatusDenied
}

func (c Call) inputs(source Source) []Input {
	return slices.DeleteFunc(slices.Clone(c.Inputs), func(in Input) bool { return in.Source != source })
}

// Trace is a sequence as it went, in one fresh browser context.
type Trace struct {
	// Run is its id in the ledger.
	Run   string
	Today time.Time
	Start State
	Calls []Call
	// Noise are the selectors of what the page changed while its state was only being read.
	Noise []string

	// worth ranks it as a control.
	worth int
}

// Now is the latest state.
func (t Trace) Now() State {
	if len(t.Calls) == 0 {
		return t.Start
	}
	return t.last().After
}

func (t Trace) last() Call { return t.Calls[len(t.Calls)-1] }

func (t Trace) earlier() []Call { return t.Calls[:len(t.Calls)-1] }

func (t Trace) upTo(i int) Trace {
	t.Calls = t.Calls[: i+1 : i+1]
	return t
}

// Steps are the trace's calls, to be made again.
func (t Trace) Steps() []Step {
	steps := make([]Step, len(t.Calls))
	for i, c := range t.Calls {
		steps[i] = c.Step
	}
	return steps
}

// Succeeded reports whether the last call said that it did its work.
func (t Trace) Succeeded() bool {
	return len(t.Calls) > 0 && t.last().Status == witness.StatusOK && (!t.last().refused() || mayBeReader(t.last().tool()))
}

// Sealed reports whether any of the calls ran in a sealed fork.
func (t Trace) Sealed() bool {
	return slices.ContainsFunc(t.Calls, func(c Call) bool { return c.Sealed })
}

// leaf is a plain value within a document.
type leaf struct {
	// path has no root, and keys are its object keys alone.
	path  string
	keys  []string
	value value.Value
	// row is the object that holds it.
	row    value.Value
	inList bool
}

func (l leaf) key() string {
	if len(l.keys) == 0 {
		return ""
	}
	return l.keys[len(l.keys)-1]
}

// walk visits every value within v, v first.
func walk(v value.Value, visit func(leaf)) {
	var down func(l leaf)
	down = func(l leaf) {
		visit(l)
		for i, item := range l.value.Items() {
			down(leaf{l.path + "[" + strconv.Itoa(i) + "]", l.keys, item, l.row, true})
		}
		for _, m := range l.value.Members() {
			down(leaf{l.path + member(m.Key), append(slices.Clip(l.keys), m.Key), m.Value, l.value, l.inList})
		}
	}
	down(leaf{value: v})
}

func leaves(v value.Value) (all []leaf) {
	walk(v, func(l leaf) {
		if kind := l.value.Kind(); kind == value.Bool || kind == value.Number || kind == value.String {
			all = append(all, l)
		}
	})
	return all
}

func lists(v value.Value) (all []leaf) {
	walk(v, func(l leaf) {
		if l.value.Kind() == value.List && !l.inList {
			all = append(all, l)
		}
	})
	return all
}

// member is the part of a path that selects a key.
func member(key string) string { return strings.TrimPrefix(value.KeyPath("x", key), "x") }

// at returns what a path without a root names in v.
func at(v value.Value, path string) value.Value {
	parsed, err := value.ParsePath("x" + path)
	if err != nil {
		return value.Value{}
	}
	return parsed.Select(value.ObjectOf(value.Field("x", v)))
}

// put returns arguments with the value that keys lead to replaced.
func put(into value.Value, keys []string, v value.Value) value.Value {
	switch {
	case into.Kind() == value.List && into.Len() > 0:
		return value.ListOf(append([]value.Value{put(into.Items()[0], keys, v)}, into.Items()[1:]...)...)
	case len(keys) == 0:
		return v
	default:
		return into.With(keys[0], put(into.Get(keys[0]), keys[1:], v))
	}
}

// mapText changes every string within v.
func mapText(v value.Value, change func(string) string) value.Value {
	if v.Kind() == value.String {
		return value.Text(change(v.Str()))
	}
	if v.Len() == 0 {
		return v
	}
	return v.Map(func(_ string, child value.Value) value.Value { return mapText(child, change) })
}
