package explore

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/mask"
	"crosscheck/witness/recording"
	"crosscheck/witness/value"
)

// proof is what a scenario adds to a sequence's last call, so that it fails until the tool is mended.
type proof struct {
	observe []Reading
	expect  []value.Value
	// save is what the call saves, and saveEarlier what the one before it does.
	save, saveEarlier value.Value
	status            witness.Status
	// mayRefuse says that the tool is mended if it refuses, too.
	mayRefuse bool
	// then are further steps, of which the last has the checks thenExpect.
	then, thenExpect []value.Value
	// probe says that the fault shows only when a write is made to fail.
	probe bool
	// noExceptions says that the fault is an uncaught exception.
	noExceptions bool
	// fixedDates says that a check spells out an argument's date.
	fixedDates bool
}

func checkThat(path, operator string, operand value.Value) value.Value {
	return value.ObjectOf(value.Field("path", value.Text(path)), value.Field(operator, operand))
}

func escapeVariables(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// literal keeps the page's text from being read as a variable.
func literal(v value.Value) value.Value { return mapText(v, escapeVariables) }

func pageReading(selector string) Reading {
	return Reading{Name: "text", Observer: value.ObjectOf(value.Field("dom", value.Text(selector)))}
}

// pageRows is pageReading as a list, which a filter can search.
func pageRows(selector string) Reading {
	return Reading{Name: "text", Observer: value.ObjectOf(value.Field("dom_all", value.Text(selector)))}
}

func hasText(r Reading, text string) value.Value {
	return checkThat(r.Name, "matches", literal(value.Text("(?i)"+regexp.QuoteMeta(text))))
}

// lacks is the check that no text of a pageRows reading matches a pattern.
func lacks(r Reading, pattern string) value.Value {
	return checkThat(r.Name+"[?search(@, "+literal(value.Text(pattern)).String()+")]", "absent", value.Boolean(true))
}

// variable names an input of the last step that is looked up.
func (in Input) variable() string { return identifier(strings.Join(in.At, "_")) }

// operand is an input of the last step, as a check gives it.
func (in Input) operand() value.Value {
	if in.From != (Origin{}) {
		return value.Text("${" + in.variable() + "}")
	}
	return literal(in.Value)
}

// inPath is operand for a filter, where a row has the value as seen.
func (in Input) inPath(seen value.Value) string {
	if in.From != (Origin{}) && seen.Kind() == in.Value.Kind() {
		return in.operand().Str()
	}
	return literal(seen).String()
}

// Scenario is a file that shows a finding.
type Scenario struct {
	Draft recording.Draft
	// Command is run or probe, and Flags are what it needs besides the file.
	Command string
	Flags   []string
	// Secrets are the values of the environment variables that the file reads in place of secret arguments.
	Secrets map[string]string
}

// Scenarios writes a suspect's calls with each of the ways to show the fault. own is the user's scenario.
func (e *Explorer) Scenarios(s Suspect, own value.Value, masker *mask.Masker) (all []Scenario) {
	for _, p := range s.proofs {
		w := writer{Explorer: e, trace: s.Trace, masker: masker,
			Scenario: Scenario{Command: "run", Secrets: map[string]string{}}}
		if p.probe {
			w.Command = "probe"
		}
		w.Draft.Inherited = own
		for _, o := range own.Get("observe").Members() {
			w.add(recording.Item{Kind: recording.Observer, Observer: o.Key, Body: o.Value})
		}
		for _, r := range p.observe {
			if own.Get("observe").Get(r.Name).IsZero() {
				w.add(recording.Item{Kind: recording.Observer, Observer: r.Name, Body: w.portable(literal(r.Observer), p)})
			}
		}
		w.steps(p)
		w.rules(p)
		all = append(all, w.Scenario)
	}
	return all
}

type writer struct {
	*Explorer
	Scenario
	trace  Trace
	masker *mask.Masker
	// markers are those met so far.
	markers []string
}

func (w *writer) add(item recording.Item) {
	item.On = true
	w.Draft.Items = append(w.Draft.Items, item)
}

func (w *writer) steps(p proof) {
	calls := w.trace.Calls
	var bodies []value.Value
	bodyOf := map[int]int{}
	saveIn := func(i int, name string, path value.Value) {
		bodies[i] = bodies[i].With("save", bodies[i].Get("save").Or(value.ObjectOf()).With(name, path))
	}
	for i, c := range calls {
		args := literal(c.Args)
		for _, in := range c.Inputs {
			name := in.variable()
			if i < len(calls)-1 {
				name += "_" + strconv.Itoa(i+1)
			}
			giver, given := bodyOf[in.From.Step]
			if in.From.Reader != "" {
				giver, given = len(bodies), true
				bodies = append(bodies, value.ObjectOf(value.Field("call", literal(value.Text(in.From.Reader)))))
			}
			if given {
				saveIn(giver, name, literal(value.Text("reply"+in.From.Path)))
				args = put(args, in.At, value.Text("${"+name+"}"))
			} else if plain := value.ObjectOf(value.Field(in.name(), in.Value)); in.Source == Real &&
				!value.Equal(w.masker.Value(plain), plain) {
				name = recording.EnvPrefix + strings.ToUpper(in.variable())
				w.Secrets[name] = in.Value.Plain()
				args = put(args, in.At, value.Text("${env:"+name+"}"))
			}
		}
		body := value.ObjectOf(value.Field("call", literal(value.Text(c.Tool))))
		if args.Len() > 0 {
			body = body.With("args", args)
		}
		if c.Sealed {
			body, w.Flags = body.With("decision", value.Text("approve")), []string{"--scripted-decisions"}
		}
		if i < len(calls)-1 && c.Status == witness.StatusError {
			body = body.With("optional", value.Boolean(true))
		}
		bodyOf[c.ID], bodies = len(bodies), append(bodies, body)
	}
	last := len(bodies) - 1
	for _, m := range p.saveEarlier.Members() {
		saveIn(last-1, m.Key, m.Value)
	}
	for _, m := range p.save.Members() {
		saveIn(last, m.Key, m.Value)
	}
	if p.mayRefuse {
		bodies[last] = bodies[last].With("optional", value.Boolean(true))
	}
	if p.status != "" {
		bodies[last] = bodies[last].With("status", value.Text(string(p.status)))
	}
	bodies = append(bodies, p.then...)
	for i, body := range bodies {
		w.add(recording.Item{Kind: recording.Step, Step: i + 1, Body: w.portable(body, p)})
	}
	for step, checks := range [][]value.Value{p.expect, p.thenExpect} {
		for _, check := range checks {
			w.add(recording.Item{Kind: recording.Check, Step: []int{last + 1, len(bodies)}[step], Body: w.portable(check, p)})
		}
	}
}

// rules adds what the scenario must say beyond its steps.
func (w *writer) rules(p proof) {
	c, own := w.trace.last(), &w.Draft.Inherited
	if p.noExceptions {
		*own = own.With("policies", own.Get("policies").Or(value.ObjectOf()).With("no_exceptions", value.Boolean(true)))
	}
	if !slices.ContainsFunc(w.trace.Calls, func(c Call) bool {
		return len(datesIn(c.Args.String())) > 0
	}) && own.Get("browser").Get("timezone").Str() == WestOfUTC {
		*own = own.With("browser", own.Get("browser").With("timezone", value.Value{}))
		if own.Get("browser").Len() == 0 {
			*own = own.With("browser", value.Value{})
		}
	}
	// A tool that answers in words would refuse in words.
	refusal := regexp.MustCompile(refusalPattern)
	rules := own.Get("tools").Or(value.ObjectOf())
	readsState := len(p.observe) > 0 || c.FailWrite == 0 && len(p.expect) == 0
	if p.mayRefuse && readsState && c.said().Kind() == value.String && rules.Get(c.Tool).Get("fails_when").IsZero() &&
		!strings.Contains(c.Tool, "${") &&
		!slices.ContainsFunc(w.trace.Calls, func(made Call) bool {
			return made.Tool == c.Tool && refusal.MatchString(made.said().Plain())
		}) {
		rule := rules.Get(c.Tool).Or(value.ObjectOf()).With("fails_when",
			checkThat("reply", "matches", value.Text(refusalPattern)))
		*own = own.With("tools", rules.With(c.Tool, rule))
	}
}

// portable makes a part of a scenario fit for another day and another run, and masks what the page put in it.
func (w *writer) portable(body value.Value, p proof) value.Value {
	return mapText(body, func(text string) string {
		text = w.masker.Text(text)
		if !p.fixedDates {
			text = relativeDate(text, w.trace.Today)
		}
		if !w.Shared() {
			return text
		}
		return markerPattern.ReplaceAllStringFunc(text, func(marker string) string {
			if !slices.Contains(w.markers, marker) {
				w.markers = append(w.markers, marker)
			}
			return fmt.Sprintf("%c${run.id}", 'a'+slices.Index(w.markers, marker)%26)
		})
	})
}

// relativeDate writes a day of the coming weeks by its distance from today.
func relativeDate(text string, today time.Time) string {
	const horizon = 60
	for ahead := 1; ahead <= horizon && isoDate.MatchString(text); ahead++ {
		if day(today, ahead) == text {
			return "${today+" + strconv.Itoa(ahead) + "}"
		}
	}
	return text
}

// Undated makes a recording fit for other days: its dates are given by their distance from today, and the checks
// that spell one out in another way are left out.
func Undated(draft recording.Draft, t Trace) recording.Draft {
	draft.Items = slices.Clone(draft.Items)
	for i, item := range draft.Items {
		item.Body = mapText(item.Body, func(text string) string { return relativeDate(text, t.Today) })
		item.On = item.On && (item.Kind != recording.Check || len(datesIn(item.Body.String())) == 0)
		draft.Items[i] = item
	}
	return draft
}

// Working lists a sequence for each tool that was seen to work and is not among the accused, those with an effect first.
func (e *Explorer) Working(accused []string) (all []Sequence) {
	for _, t := range e.tools {
		if len(t.controls) == 0 || t.controls[0].Sealed() || slices.Contains(accused, t.Name) {
			continue
		}
		steps := e.needed(t.controls[0])
		// A call that was made twice in a row shows no more than one does.
		for len(steps) > 1 && steps[len(steps)-2].Tool == t.Name {
			steps = slices.Delete(steps, len(steps)-2, len(steps)-1)
		}
		all = append(all, Sequence{Moves: replays(steps), name: "working " + t.Name, cost: -t.controls[0].worth})
	}
	slices.SortStableFunc(all, func(a, b Sequence) int { return a.cost - b.cost })
	return all
}
