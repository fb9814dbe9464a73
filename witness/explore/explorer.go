package explore

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// Options configure an Explorer.
type Options struct {
	Seed int64
	// Examples are calls that the user knows to work.
	Examples []witness.ToolCall
	// Fresh says that each context finds the site's server as new.
	Fresh bool
	// Gated are the tools that the scenario keeps for a person.
	Gated []string
}

// Explorer holds what is known of a site. Learn, Next and Suspects change it. Between those, any number of sequences
// may use it at once.
type Explorer struct {
	options Options
	tools   []*knownTool
	// facts are values that tools have returned, for sequences that have none of their own.
	facts []fact
	// moving holds the places in readings, and noise those on the page, that change when the site is only read.
	moving, noise map[string]bool
	// written holds the readings that each tool was seen to change.
	written map[string][]string
	// server says that a tool has reached a server, and local that one has done its work without.
	server, local bool

	queue    []Sequence
	planned  map[string]bool
	started  int
	unjudged []unjudged
	// accused counts the suspicions that were raised for each tool and oracle.
	accused map[string]int
}

// knownTool is what has been learned of one tool.
type knownTool struct {
	witness.Tool
	// reach are the steps after which it is registered.
	reach []Step
	// controls end in a call of it that said it was done, the most telling first.
	controls []Trace
	// controlsMet counts all that were ever added.
	controlsMet int
	// calls counts those that were sent, and succeeded those that said they were done.
	calls, succeeded int
	// lastRefusal is why it last did not work, and barred why it cannot be called.
	lastRefusal, barred string
	// doubted is its last reply that was no error, and yet could be read as a refusal.
	doubted string
	// faulty says that it has a finding.
	faulty bool
	// reader says that it can be called to read state, and distrusted that it must never be.
	reader, distrusted bool
	// asks says that the page wants a person's answer during its calls.
	asks, sealed, acted bool
}

// New returns an explorer that knows nothing yet.
func New(options Options) *Explorer {
	return &Explorer{options: options, moving: map[string]bool{}, noise: map[string]bool{}, written: map[string][]string{},
		planned: map[string]bool{}, accused: map[string]int{}}
}

func (e *Explorer) known(name string) *knownTool {
	if i := slices.IndexFunc(e.tools, func(t *knownTool) bool { return t.Name == name }); i >= 0 {
		return e.tools[i]
	}
	return &knownTool{}
}

// Shared reports whether what a sequence does may outlast its browser context.
func (e *Explorer) Shared() bool { return e.server && !e.options.Fresh }

// Independent reports whether sequences are known not to disturb one another.
func (e *Explorer) Independent() bool { return e.options.Fresh || e.local && !e.server }

// Asks reports whether the page was seen to want a person's answer during a tool's calls.
func (e *Explorer) Asks(tool string) bool { return e.known(tool).asks }

// Bar keeps a tool from being called again.
func (e *Explorer) Bar(tool, why string) { e.known(tool).barred = why }

// Readers lists the tools that a sequence calls to read state. The one that it ends in is under test, and is left out.
func (e *Explorer) Readers(s Sequence, registered []witness.Tool) (names []string) {
	const mostReaders = 8
	for _, tool := range registered {
		known := e.known(tool.Name)
		tested := len(s.Moves) > 0 && s.Moves[len(s.Moves)-1].Tool == tool.Name
		if known.reader && !known.distrusted && known.barred == "" && !tested && len(names) < mostReaders {
			names = append(names, tool.Name)
		}
	}
	return names
}

func mayBeReader(tool witness.Tool) bool {
	return (tool.Hints.ReadOnly && !namedForWriting(tool.Name) || verbOf(tool.Name) == reads) &&
		tool.Schema.Get("required").Len() == 0 && !tool.Form && !givesLink(tool)
}

// Count adds a trace's calls to the coverage, and learns nothing else from it.
func (e *Explorer) Count(t Trace) {
	for _, c := range t.Calls {
		if known := e.known(c.Tool); c.Sent() {
			known.calls++
			known.sealed = known.sealed || c.Sealed
		}
	}
}

// Learn takes in what a sequence showed.
func (e *Explorer) Learn(t Trace) {
	e.meet(t.Start, nil)
	for _, selector := range t.Noise {
		e.noise[selector] = selector != ""
	}
	for i, c := range t.Calls {
		part := t.upTo(i)
		e.learnFrom(part)
		if len(c.inputs(Impossible)) == 0 && c.FailWrite == 0 && !part.Sealed() {
			e.meet(c.After, e.needed(part))
		}
		if c.Sent() {
			e.unjudged = append(e.unjudged, unjudged{part, never})
		}
	}
	e.Count(t)
}

// needed leaves out the earlier steps that came to nothing.
func (e *Explorer) needed(t Trace) (steps []Step) {
	for _, c := range t.earlier() {
		if !c.refused() || c.changedTools() {
			steps = append(steps, c.Step)
		}
	}
	return append(steps, t.last().Step)
}

// meet notes the tools that are registered after some steps.
func (e *Explorer) meet(s State, steps []Step) {
	const mostTools = 300
	for _, tool := range s.Tools {
		if known := e.known(tool.Name); known.Name == "" && len(e.tools) < mostTools {
			e.tools = append(e.tools, &knownTool{Tool: tool, reach: steps})
		} else if len(steps) < len(known.reach) {
			known.reach = steps
		}
	}
}

func (e *Explorer) learnFrom(t Trace) {
	c := t.last()
	known := e.known(c.Tool)
	known.asks = known.asks || c.Asked
	if c.Status == witness.StatusDenied {
		known.barred = c.Message
	}
	if !onlyReads(c.tool()) && !c.Sealed {
		e.server = e.server || c.reachedServer()
		e.local = e.local || e.seenToAct(c) && c.saidDone()
	}
	if len(c.inputs(Impossible)) > 0 {
		// It need not be tried again, unless what it lacked was the state in which the tool works.
		e.planned[unknownName(c.Step)] = e.planned[unknownName(c.Step)] || c.saidDone() || len(known.controls) > 0
		return
	}
	if c.FailWrite > 0 {
		return
	}
	if mayBeReader(c.tool()) && c.Args.Len() == 0 && c.Status == witness.StatusOK && !c.Sealed {
		e.vet(t, known)
	}
	if c.refused() && (!known.reader || c.Status != witness.StatusOK) {
		known.lastRefusal = c.Message
		if c.Status == witness.StatusOK {
			known.lastRefusal = brief(c.said())
			known.doubted = known.lastRefusal
		}
		return
	}
	known.succeeded++
	known.acted = known.acted || e.seenToAct(c)
	for _, d := range e.dataChanges(c) {
		if !c.tool().Hints.ReadOnly && !slices.Contains(e.written[c.Tool], d.reading.Name) {
			e.written[c.Tool] = append(e.written[c.Tool], d.reading.Name)
		}
	}
	if onlyReads(c.tool()) {
		e.remember(factsIn(c.said(), c.Tool, Origin{}))
	}
	e.addControl(known, t)
}

// vet decides whether a tool can be called to read state, and learns what moves when it is.
func (e *Explorer) vet(t Trace, known *knownTool) {
	c := t.last()
	known.reader = true
	// A sentence from a tool that is not named for reading is a report of something done.
	reports := c.said().Kind() == value.String && verbOf(c.Tool) == otherVerb
	if reports || c.Before.Address != c.After.Address || c.changedTools() || len(e.dataChanges(c)) > 0 {
		known.distrusted = true
		return
	}
	for _, p := range c.Effects.Page {
		e.noise[p.Selector] = p.Selector != ""
	}
	if len(t.Calls) < 2 || t.Calls[len(t.Calls)-2].Tool != c.Tool {
		return
	}
	asState := func(c Call) State {
		return State{Readings: []Reading{ToolReading(witness.ToolCall{Tool: c.Tool}, c.Reply)}}
	}
	for _, d := range differences(asState(t.Calls[len(t.Calls)-2]), asState(c)) {
		e.moving[d.kind()] = true
		known.distrusted = known.distrusted || (d.Before.IsZero() || d.After.IsZero()) && !d.incidental()
	}
}

func (e *Explorer) remember(facts []fact) {
	const eachName, most = 6, 2000
	for _, f := range facts {
		alike, repeated := 0, false
		for _, other := range e.facts {
			if other.key == f.key && slices.Equal(other.about, f.about) {
				alike, repeated = alike+1, repeated || value.Equal(other.value, f.value)
			}
		}
		// A marked row belongs to the sequence that made it.
		if f.from = (Origin{}); alike < eachName && !repeated && len(e.facts) < most &&
			!markerPattern.MatchString(f.value.Str()) {
			e.facts = append(e.facts, f)
		}
	}
}

func (e *Explorer) addControl(known *knownTool, t Trace) {
	const mostControls = 10
	t.worth = e.worth(t)
	unmarked := func(t Trace) string { return markerPattern.ReplaceAllString(t.last().Args.String(), "") }
	i := slices.IndexFunc(known.controls, func(other Trace) bool { return other.worth < t.worth })
	if i < 0 {
		i = len(known.controls)
	}
	if i < mostControls && !slices.ContainsFunc(known.controls, func(other Trace) bool {
		return other.worth == t.worth && unmarked(other) == unmarked(t)
	}) {
		known.controls = slices.Insert(known.controls, i, t)
		known.controls, known.controlsMet = known.controls[:min(len(known.controls), mostControls)], known.controlsMet+1
	}
}

// worth ranks a successful call by how much it shows, and by how surely it can be made again.
func (e *Explorer) worth(t Trace) (worth int) {
	c := t.last()
	for weight, has := range []bool{
		e.Shared() && slices.ContainsFunc(c.Inputs, func(in Input) bool { return in.From.Step != 0 }),
		slices.ContainsFunc(c.Inputs, func(in Input) bool { return in.Source == Real && isCode(in.name()) }),
		e.seenToAct(c),
		len(e.dataChanges(c)) > 0,
	} {
		if has {
			worth += 1 << weight
		}
	}
	return worth
}

func (in Input) name() string {
	if len(in.At) == 0 {
		return ""
	}
	return in.At[len(in.At)-1]
}
