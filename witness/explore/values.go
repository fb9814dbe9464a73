package explore

import (
	"fmt"
	"hash/fnv"
	"maps"
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/matcher"
	"crosscheck/witness/preflight"
	"crosscheck/witness/value"
)

// A marker is a word that no site has, so that it can be looked for.
var markerPattern = regexp.MustCompile(`zq[a-z]{6}`)

func markersIn(v value.Value) []string { return markerPattern.FindAllString(v.String(), -1) }

// hash stands in for randomness, so that one seed gives the same sequences.
func (e *Explorer) hash(about string) uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprint(h, about, "/", e.options.Seed, "/", about) // a hash takes every write
	return h.Sum64() >> 8
}

// marker returns a marker that the site does not show yet. A server may hold those of an earlier exploration.
func (e *Explorer) marker(about string, start State) string {
	for ; ; about += "+" {
		marker := []byte("zq")
		for n := e.hash(about); len(marker) < 8; n /= 26 {
			marker = append(marker, byte('a'+n%26))
		}
		if !start.shows(string(marker)) {
			return string(marker)
		}
	}
}

func (s State) shows(text string) bool {
	return mentions(strings.Join(s.Lines, "\n"), text) ||
		slices.ContainsFunc(s.Readings, func(r Reading) bool { return mentions(r.Value.String(), text) })
}

// chooser picks the arguments of one call.
type chooser struct {
	*Explorer
	tool  witness.Tool
	trace Trace
	// variant picks among the values that fit. The first is the likeliest to work.
	variant int
	// extreme asks for a number that the tool is likely to refuse.
	extreme bool
	// salt makes the call's markers its own.
	salt   string
	facts  []fact
	inputs []Input
}

// A schema may nest without end.
const deepest = 4

func (e *Explorer) choose(tool witness.Tool, move Move, trace Trace, salt string) (value.Value, []Input) {
	given := e.examplesFor(tool.Name)
	if move.Kind != Extreme && move.Variant < len(given) {
		var inputs []Input
		for _, l := range leaves(given[move.Variant]) {
			inputs = append(inputs, Input{At: l.keys, Value: l.value, Source: Real})
		}
		return given[move.Variant], inputs
	}
	c := &chooser{Explorer: e, tool: tool, trace: trace, variant: max(move.Variant-len(given), 0), extreme: move.Kind == Extreme,
		salt: salt, facts: e.factsFor(trace)}
	return c.object(tool.Schema, nil), c.inputs
}

func (e *Explorer) examplesFor(tool string) (all []value.Value) {
	for _, example := range e.options.Examples {
		if example.Tool == tool {
			all = append(all, example.Arguments.Or(value.ObjectOf()))
		}
	}
	return all
}

// factsFor lists the values at hand: those of the latest reply first, then the readers' last rows, the page's, and
// what other sequences have shown.
func (e *Explorer) factsFor(trace Trace) (facts []fact) {
	for _, c := range slices.Backward(trace.Calls) {
		if !c.refused() && len(c.inputs(Impossible)) == 0 && verbOf(c.Tool) != removes {
			facts = append(facts, factsIn(c.said(), c.Tool, Origin{Step: c.ID})...)
			for _, in := range c.Inputs {
				if verbOf(c.Tool) == creates && in.Value.Kind() != value.Bool {
					facts = append(facts, fact{folded(in.At[len(in.At)-1]), nouns(c.Tool), in.Value, in.From})
				}
			}
		}
	}
	now := trace.Now()
	for _, r := range now.Readings {
		var found []fact
		if r.tool() != "" {
			found = factsIn(r.Value, r.tool(), Origin{Reader: r.tool()})
		} else if !incidentalWords.in(r.Name) {
			found = factsIn(r.Value, strings.TrimPrefix(r.Name, "storage_"), Origin{})
			for i := range found {
				found[i].from = Origin{}
			}
		}
		// A tool that takes the wrong row most often takes the first.
		slices.Reverse(found)
		facts = append(facts, found...)
	}
	return slices.Concat(facts, e.facts, factsOnPage(now))
}

func (c *chooser) object(schema value.Value, keys []string) value.Value {
	properties, made := schema.Get("properties"), value.ObjectOf()
	var required, optional []string
	for _, name := range schema.Get("required").Items() {
		required = append(required, name.Str())
	}
	for _, name := range properties.Keys() {
		if !slices.Contains(required, name) && !requestWords.in(name) {
			optional = append(optional, name)
		}
	}
	for _, name := range slices.Concat(required, c.someOf(optional, required, properties)) {
		made = made.With(name, c.value(properties.Get(name), append(slices.Clip(keys), name)))
	}
	return made
}

// someOf picks the optional arguments: first as few as give the call a meaning, then all, then each alone.
func (c *chooser) someOf(optional, required []string, properties value.Value) []string {
	switch {
	case len(optional) == 0 || c.extreme || c.variant%3 == 1:
		return optional
	case c.variant > 0:
		return optional[c.variant/3%len(optional):][:1]
	case onlyReads(c.tool) && verbOf(c.tool.Name) != searches && !slices.ContainsFunc(optional, isID):
		return nil
	case len(required) == 0 || verbOf(c.tool.Name) == sets && !slices.ContainsFunc(required, func(name string) bool {
		return !isID(name)
	}):
		return optional[:1]
	default:
		return slices.DeleteFunc(slices.Clone(optional), func(name string) bool { return !isDate(name, properties.Get(name)) })
	}
}

func typeOf(schema value.Value) string {
	for _, kind := range append(schema.Get("type").Items(), schema.Get("type")) {
		if kind.Str() != "" && kind.Str() != "null" {
			return kind.Str()
		}
	}
	if schema.Get("properties").Len() > 0 {
		return "object"
	}
	return ""
}

func (c *chooser) value(schema value.Value, keys []string) value.Value {
	if choices := schema.Get("anyOf").Or(schema.Get("oneOf")).Items(); len(choices) > 0 &&
		len(listed(schema)) == 0 && typeOf(schema) == "" {
		schema = choices[0].With("description", schema.Get("description"))
	}
	switch kind := typeOf(schema); {
	case len(keys) > deepest:
	case kind == "object":
		return c.object(schema, keys)
	case kind == "array" && typeOf(schema.Get("items")) != "array":
		items := schema.Get("items").Or(value.ObjectOf())
		return value.ListOf(c.value(items.With("description", items.Get("description").Or(schema.Get("description"))), keys))
	}
	candidates := c.candidates(keys[len(keys)-1], schema)
	chosen := candidates[c.variant%len(candidates)]
	chosen.At = keys
	c.inputs = append(c.inputs, chosen)
	return chosen.Value
}

// listed returns the values that a schema allows, if it lists them.
func listed(schema value.Value) []value.Value {
	all := append(slices.Clone(schema.Get("enum").Items()), schema.Get("const"))
	for _, choice := range slices.Concat(schema.Get("oneOf").Items(), schema.Get("anyOf").Items()) {
		all = append(append(all, choice.Get("const")), choice.Get("enum").Items()...)
	}
	all = slices.DeleteFunc(all, func(v value.Value) bool { return v.Kind() <= value.Null || value.Equal(v, value.Text("")) })
	var distinct []value.Value
	for _, v := range all {
		if !slices.ContainsFunc(distinct, func(other value.Value) bool { return value.Equal(v, other) }) {
			distinct = append(distinct, v)
		}
	}
	return distinct
}

func isDate(name string, schema value.Value) bool {
	return schema.Get("format").Str() == "date" || typeOf(schema) == "string" && schema.Get("format").IsZero() &&
		(vocabularyOf("date due deadline").in(name) || strings.Contains(schema.Get("description").Str(), "YYYY-MM-DD"))
}

// candidates lists the values that fit an argument, the likeliest to work first. There is always one.
func (c *chooser) candidates(name string, schema value.Value) (fitting []Input) {
	const enough = 12
	wrapper := value.ObjectOf(value.Field("properties", value.ObjectOf(value.Field(name, schema.Or(value.ObjectOf())))),
		value.Field("required", value.ListOf(value.Text(name))))
	compiled, _ := preflight.Compile(wrapper) // a broken schema refuses nothing
	var usual Input
	if len(listed(schema)) == 0 {
		made, _ := matcher.MakeUp(value.ObjectOf(), wrapper, c.trace.Today)
		usual.Value = made.Get(name)
	}
	for _, in := range c.offers(name, schema, usual) {
		in = in.as(typeOf(schema))
		if len(fitting) < enough && !in.Value.IsZero() && compiled.Check(value.ObjectOf(value.Field(name, in.Value))) == nil &&
			!slices.ContainsFunc(fitting, func(other Input) bool { return value.Equal(other.Value, in.Value) }) {
			fitting = append(fitting, in)
		}
	}
	if len(fitting) == 0 {
		return append(madeUp(listed(schema)...), usual)[:1]
	}
	return fitting
}

// as converts an id that was seen as text to a number, or the other way. It can then only be written down.
func (in Input) as(kind string) Input {
	if number, is := value.Num(in.Value.Str()); is && (kind == "integer" || kind == "number") {
		in.Value, in.From = number, Origin{}
	} else if in.Value.Kind() == value.Number && kind == "string" {
		in.Value, in.From = value.Text(in.Value.String()), Origin{}
	}
	return in
}

func madeUp(values ...value.Value) (all []Input) {
	for _, v := range values {
		all = append(all, Input{Value: v})
	}
	return all
}

var describedID = regexp.MustCompile(`(?i)^[^.]*\bids?\b`)

var freeTextWords = vocabularyOf(
	"title name text content body note message description comment label subject summary task todo item reason")

func (c *chooser) offers(name string, schema value.Value, usual Input) []Input {
	if allowed := listed(schema); len(allowed) > 0 {
		return madeUp(allowed...)
	}
	seen, guessed := c.known(name)
	examples := c.examples(name, schema)
	marker := c.marker(c.salt+name, c.trace.Start)
	kind, does := typeOf(schema), verbOf(c.tool.Name)
	switch {
	case kind == "boolean":
		return madeUp(value.Boolean(true), value.Boolean(false))
	case requestWords.in(name) && kind == "string":
		return madeUp(value.Text(marker))
	case isCode(name) && c.namesNewThing(name):
		return madeUp(value.Text(marker), value.Int(int(c.hash(marker)%90000)+10000))
	case isCode(name):
		if found := slices.Concat(seen, examples, guessed); len(found) > 0 {
			return found
		}
		return append(madeUp(value.Int(1), value.Int(2)), usual)
	case describedID.MatchString(schema.Get("description").Str()) && !c.takesNewText(name):
		// As the source of an edge is "a node's id".
		seen, guessed = c.known(strings.Join(nouns(c.tool.Name), "_") + "_id")
		ids := slices.DeleteFunc(slices.Concat(seen, guessed), func(in Input) bool {
			return slices.ContainsFunc(c.inputs, func(other Input) bool { return value.Equal(other.Value, in.Value) })
		})
		return slices.Concat(ids, examples, c.pageWords())
	case kind == "integer" || kind == "number":
		return append(c.numbers(name, schema, examples, seen), usual)
	case isDate(name, schema):
		return slices.Concat(c.dates(name), seen, examples)
	case vocabularyOf("email").in(name) || name == "value" && vocabularyOf("email").in(c.tool.Name) ||
		schema.Get("format").Str() == "email":
		return slices.Concat(madeUp(value.Text(marker+"@example.com")), seen)
	case usual.Value.Str() != "sample" && schema.Get("default").Or(schema.Get("examples")).IsZero():
		// The value maker knows its format.
		return slices.Concat(seen, examples, []Input{usual})
	case c.takesNewText(name) && does != searches:
		// Text that is there already may be refused as a duplicate, and a marker as nonsense.
		if c.extreme {
			return append(seen, madeUp(value.Text(marker))...)
		} else if len(c.trace.Calls) > 0 && c.trace.last().Tool == c.tool.Name && c.trace.last().refused() {
			return slices.Concat(madeUp(value.Text(marker)), examples, seen)
		}
		return madeUp(value.Text(marker))
	case does == creates || does == sets:
		return slices.Concat(seen, examples, guessed, madeUp(value.Text(marker)))
	default:
		return slices.Concat(seen, examples, guessed, c.pageWords(), madeUp(value.Text(marker)))
	}
}

// namesNewThing reports whether an id is that of the thing that the tool makes, and not of one that it refers to.
func (c *chooser) namesNewThing(name string) bool { return namesNewThing(c.tool.Name, name) }

func namesNewThing(tool, argument string) bool {
	of := words(argument)
	of = of[:max(len(of)-1, 0)]
	return vocabularyOf("create new register insert").in(tool) && (len(of) == 0 || slices.Equal(of, nouns(tool)))
}

// takesNewText reports whether an argument is text that the tool will keep.
func (c *chooser) takesNewText(name string) bool {
	all := words(name)
	if len(all) == 0 || !freeTextWords.has(all[len(all)-1]) || onlyReads(c.tool) {
		return false
	}
	switch verbOf(c.tool.Name) {
	case creates:
		// In add_to_cart, a name is that of something on offer.
		seen, guessed := c.known(name)
		return !vocabularyOf("to").in(c.tool.Name) || len(seen)+len(guessed) == 0 ||
			!vocabularyOf("name item").has(all[len(all)-1])
	case sets:
		return slices.ContainsFunc(c.tool.Schema.Get("properties").Keys(), isID) || all[0] == "new" ||
			c.tool.Schema.Get("properties").Len() == 1 &&
				overlap(all, nouns(c.tool.Name))
	default:
		return verbOf(c.tool.Name) != removes && verbOf(c.tool.Name) != shows &&
			!vocabularyOf("name title item task todo").has(all[len(all)-1])
	}
}

// known lists the values that the user or the site has given for an argument: the sure ones, and the guesses.
func (c *chooser) known(name string) (sure, guessed []Input) {
	for _, f := range c.facts {
		if source, fits := f.fit(name, c.tool.Name); fits && source == Real {
			sure = append(sure, Input{Value: f.value, Source: Real, From: f.from})
		} else if fits {
			guessed = append(guessed, Input{Value: f.value, Source: Guess, From: f.from})
		}
	}
	for _, example := range c.options.Examples {
		for _, l := range leaves(example.Arguments) {
			if folded(l.key()) == folded(name) {
				sure = append(sure, Input{Value: l.value, Source: Real})
			}
		}
	}
	return sure, guessed
}

func (c *chooser) examples(name string, schema value.Value) (all []Input) {
	texts := examplesIn(schema.Get("description").Str())
	if len(texts) == 0 && c.tool.Schema.Get("properties").Len() == 1 {
		texts = examplesIn(c.tool.Description)
	}
	source := Example
	// One example may show a format. Several name things that exist.
	if len(texts) > 2 && isID(name) {
		source = Real
	}
	for _, v := range append(slices.Clone(schema.Get("examples").Items()), schema.Get("default")) {
		all = append(all, Input{Value: v, Source: Example})
	}
	for _, text := range texts {
		all = append(all, Input{Value: value.Text(text), Source: source})
	}
	return slices.DeleteFunc(all, func(in Input) bool { return in.Value.IsZero() || value.Equal(in.Value, value.Text("")) })
}

func (c *chooser) numbers(name string, schema value.Value, examples, seen []Input) []Input {
	switch {
	case c.extreme && vocabularyOf("amount price cost sum value point credit").in(name):
		return madeUp(value.Int(1_000_000), schema.Get("maximum"))
	case c.extreme:
		return madeUp(value.Int(99), schema.Get("maximum"))
	case vocabularyOf("index position idx").in(name):
		return madeUp(value.Int(0), value.Int(1))
	case vocabularyOf("max limit").in(name):
		return slices.Concat(examples, madeUp(value.Int(500), value.Int(50), schema.Get("maximum")))
	default:
		// With 2, an amount that is ignored shows.
		return slices.Concat(madeUp(value.Int(2), value.Int(3), value.Int(1)), examples,
			madeUp(schema.Get("minimum"), schema.Get("maximum")),
			seen[:min(len(seen), 1)])
	}
}

// dates offers the site's own dates where it has shown some, and else days soon to come. An end follows its start.
func (c *chooser) dates(name string) (all []Input) {
	later := 0
	if vocabularyOf("end to until out checkout return inbound").in(name) {
		later = 7
	} else if seen, _ := c.known("date"); len(seen) > 0 && verbOf(c.tool.Name) != searches {
		all = slices.DeleteFunc(seen, func(in Input) bool {
			return in.Value.Str() <= day(c.trace.Today, 0) || !isoDate.MatchString(in.Value.Str())
		})
		all = all[:min(len(all), 1)]
	}
	for _, ahead := range []int{3, 4, 5, 30} {
		all = append(all, Input{Value: value.Text(day(c.trace.Today, ahead+later))})
	}
	return all
}

// pageWords offers names that the site has shown, for a search.
func (c *chooser) pageWords() (all []Input) {
	const few = 6
	for _, f := range c.facts {
		if (f.key == "name" || f.key == "title" || f.key == "item" || f.key == "product") && len(all) < few {
			all = append(all, Input{Value: f.value, Source: Guess})
		}
	}
	for _, line := range c.trace.Now().Lines {
		if len(line) > 3 && len(strings.Fields(line)) <= 4 && len(all) < 2*few {
			all = append(all, Input{Value: value.Text(line), Source: Guess})
		}
	}
	return all
}

var (
	uuid       = regexp.MustCompile(`^[\da-f]{8}-[\da-f-]{27}$`)
	numberedID = regexp.MustCompile(`^[A-Za-z]*[-_]?\d+$`)
)

// impossible returns an id of the same form as one that exists, which no site has.
func impossible(id value.Value) value.Value {
	const number = 987654
	text := id.Str()
	switch {
	case id.Kind() == value.Number:
		return value.Int(number)
	case uuid.MatchString(text):
		return value.Text("00000000-0000-4000-8000-000000987654")
	case numberedID.MatchString(text):
		return value.Text(strings.TrimRight(text, "0123456789") + fmt.Sprint(number))
	default:
		return value.Text("xx" + fmt.Sprint(number))
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
