package explore_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/explore"
	"crosscheck/witness/preflight"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

// site is a model of a page in one context, so that the oracles can be held to many apps in little time.
// The tests of runner/evals/explore have the real browser.
type site struct {
	fault   string
	tools   []witness.Tool
	execute map[string]func(args) any
	// rows is the page's list, and stored its localStorage.
	rows   func() []string
	stored map[string]any
	// effects are those of the call under way, of whose writes the one numbered failing fails.
	effects witness.Effects
	failing int
}

type (
	obj  = map[string]any
	args struct{ value.Value }
)

func (a args) text(name string) string { return a.Get(name).Plain() }

func (a args) number(name string) (n int) {
	_, _ = fmt.Sscan(a.text(name), &n)
	return n
}

func (s *site) has(fault string) bool { return s.fault == fault }

// tool registers a tool. Its signature is like "add(title, count:integer, size?:S|M|L) read-only What it does."
func (s *site) tool(signature string, execute func(args) any) {
	name, rest, _ := strings.Cut(signature, "(")
	takes, description, _ := strings.Cut(rest, ")")
	properties, required := value.ObjectOf(), []value.Value{}
	for argument := range strings.FieldsSeq(strings.ReplaceAll(takes, ",", " ")) {
		key, kind, typed := strings.Cut(argument, ":")
		schema := obj{"type": "string"}
		if strings.Contains(kind, "|") {
			schema["enum"] = strings.Split(kind, "|")
		} else if typed {
			schema["type"] = kind
		}
		if properties = properties.With(strings.TrimSuffix(key, "?"), valueOf(schema)); !strings.HasSuffix(key, "?") {
			required = append(required, value.Text(key))
		}
	}
	description, readOnly := strings.CutPrefix(description, " read-only")
	s.tools = append(s.tools, witness.Tool{Name: name, Description: description, Hints: witness.Hints{ReadOnly: readOnly},
		Schema: value.ObjectOf(value.Field("properties", properties), value.Field("required", value.ListOf(required...)))})
	s.execute[name] = execute
}

// post sends a write, and reports whether it arrived.
func (s *site) post(path string) bool {
	request := witness.Request{Method: "POST", URL: "http://site.test" + path, Status: 200}
	if len(s.effects.Requests)+1 == s.failing {
		request.Status, request.Failure = 0, "net::ERR_CONNECTION_FAILED"
	}
	s.effects.Requests = append(s.effects.Requests, request)
	return !request.Failed()
}

func valueOf(v any) value.Value {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return value.MustParse(string(data))
}

func (s *site) look(e *explore.Explorer, sequence explore.Sequence) explore.State {
	state := explore.State{Address: "http://site.test/", Tools: s.tools}
	for _, name := range e.Readers(sequence, s.tools) {
		state.Readings = append(state.Readings,
			explore.ToolReading(witness.ToolCall{Tool: name}, valueOf(s.execute[name](args{}))))
	}
	for _, stored := range valueOf(s.stored).Members() {
		state.Readings = append(state.Readings, explore.StorageReading(stored.Key, stored.Value.String(), false))
	}
	state.Lines = slices.Clone(s.rows())
	return state
}

func (s *site) call(step explore.Step, before explore.State) explore.Call {
	call := explore.Call{Step: step, Before: before, Status: witness.StatusOK}
	tool, _ := before.Tool(step.Tool)
	if schema, _ := preflight.Compile(tool.Schema); schema.Check(step.Args) != nil {
		call.Status = witness.StatusRejected
		return call
	}
	s.effects, s.failing = witness.Effects{}, step.FailWrite
	call.Reply = valueOf(s.execute[step.Tool](args{step.Args}))
	if message, failed := reply.Of(call.Reply).Failure(); failed {
		call.Status, call.Message = witness.StatusError, message
	}
	left := slices.Clone(before.Lines)
	for _, row := range s.rows() {
		if i := slices.Index(left, row); i >= 0 {
			left = slices.Delete(left, i, i+1)
		} else {
			s.effects.Page = append(s.effects.Page,
				witness.PageChange{Kind: witness.Added, Role: "row", After: row, Selector: "#list"})
		}
	}
	for _, row := range left {
		s.effects.Page = append(s.effects.Page,
			witness.PageChange{Kind: witness.Removed, Role: "row", Before: row, Selector: "#list"})
	}
	if requests := s.effects.Requests; len(requests) == 1 && requests[0].Failed() && call.Status == witness.StatusOK {
		call.Findings = []witness.Finding{{Class: witness.FalseSuccess, Severity: witness.Critical}}
	}
	call.Effects, call.Retried = s.effects, step.FailWrite > 0 && len(s.effects.Requests) > step.FailWrite
	return call
}

func play(e *explore.Explorer, sequence explore.Sequence, build func(*site), fault string) explore.Trace {
	s := &site{fault: fault, execute: map[string]func(args) any{}, stored: obj{}, rows: func() []string { return nil }}
	build(s)
	trace := explore.Trace{Today: time.Date(2027, time.March, 10, 12, 0, 0, 0, time.UTC), Start: s.look(e, sequence)}
	for i := range sequence.Moves {
		step, made := e.Step(sequence, i, trace)
		if !made {
			continue
		}
		before := trace.Now()
		if sequence.Careful && i == len(sequence.Moves)-1 {
			before = e.Steady(before, s.look(e, sequence))
		}
		call := s.call(step, before)
		call.After = s.look(e, sequence)
		trace.Calls = append(trace.Calls, call)
		for _, lookup := range e.Lookups(trace) {
			if said := valueOf(s.execute[lookup.Tool](args{lookup.Arguments})); said.Get("error").IsZero() {
				trace.Calls[len(trace.Calls)-1].Lookups = append(trace.Calls[len(trace.Calls)-1].Lookups,
					explore.ToolReading(lookup, said))
			}
		}
	}
	return trace
}

// exploration is what came of exploring a model to the end.
type exploration struct {
	*explore.Explorer
	suspects []explore.Suspect
	// calls has every call that was planned, in order.
	calls []string
}

func exploreModel(t *testing.T, build func(*site), fault string, options explore.Options) (x exploration) {
	t.Helper()
	const endless = 2000
	x.Explorer = explore.New(options)
	x.Learn(play(x.Explorer, explore.Sequence{}, build, fault))
	for batch := x.Next(1); len(batch) > 0; batch = x.Next(1) {
		if batch[0].Number > endless {
			t.Fatal("the sequences do not end")
		}
		trace := play(x.Explorer, batch[0], build, fault)
		for _, call := range trace.Calls {
			x.calls = append(x.calls, call.Tool+call.Args.String())
		}
		x.Learn(trace)
		for _, suspect := range x.Suspects() {
			if suspect, repeated := x.shrink(suspect, build, fault); repeated {
				x.Settle(suspect)
				x.suspects = append(x.suspects, suspect)
			}
		}
	}
	return x
}

func (x exploration) shrink(suspect explore.Suspect, build func(*site), fault string) (explore.Suspect, bool) {
	for _, smaller := range x.Smaller(suspect) {
		if again, repeated := x.Repeats(suspect, smaller, play(x.Explorer, smaller, build, fault)); repeated {
			return x.shrink(again, build, fault)
		}
	}
	return x.Repeats(suspect, x.Repeat(suspect), play(x.Explorer, x.Repeat(suspect), build, fault))
}

// holds explores an app as it is, which must give no finding, and then with each fault, which must give the finding
// that is named, in that many calls if a number follows, and none against another tool.
func holds(t *testing.T, build func(*site), faults map[string]string) {
	t.Helper()
	for _, suspect := range exploreModel(t, build, "", explore.Options{}).suspects {
		t.Errorf("the honest app is accused: %+v", suspect.Finding())
	}
	for fault, want := range faults {
		var got []string
		for _, suspect := range exploreModel(t, build, fault, explore.Options{}).suspects {
			f := suspect.Finding()
			if got = append(got, fmt.Sprint(f.ID, " ", f.Severity, " ", len(f.Sequence))); !strings.HasPrefix(want, f.Tool+":") {
				t.Errorf("%s: an honest tool is accused: %+v", fault, f)
			}
		}
		if !slices.ContainsFunc(got, func(found string) bool { return strings.HasPrefix(found, want) }) {
			t.Errorf("%s: found %q, want %q", fault, got, want)
		}
	}
}
