package scenarios

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness/check"
	"crosscheck/witness/value"
)

const observerExample = "cart: {http: /api/cart}"

// observerDraft is an observer, a metric, a clock or a source of events as it is being read.
type observerDraft struct {
	Metric
	scenario *Scenario
	// inFork is whether this is what stands under in_fork.
	inFork bool
	// advance is a clock's: an http or a command observer that is posted to or run, and never read.
	advance Observer
}

type observerKey = yamlnode.Key[*observerDraft]

// observerForm is the keys that one place of a file takes. Those in reading may also stand under in_fork.
type observerForm struct {
	what, example  string
	reading, other []observerKey
}

// Kinds come first, since the options depend on them.
var (
	plainKinds = []observerKey{
		kindKey(ObserveHTTP, readURL),
		kindKey(ObserveCommand, readCommand),
	}
	stateKeys = slices.Concat(plainKinds, []observerKey{
		kindKey(ObservePrometheus, readQuery),
		kindKey(ObserveDOM, target((*node).Selector)),
		kindKey(ObserveDOMAll, target((*node).Selector)),
		kindKey(ObserveStorage, target((*node).Text)),
		kindKey(ObserveSessionStorage, target((*node).Text)),
		kindKey(ObserveCookie, target((*node).Text)),
		kindKey(ObserveJS, target((*node).Code)),
		kindKey(ObserveTool, target((*node).Text)),
		optionKey("attr", func(o *observerDraft, n *node) (err error) {
			o.Attr, err = n.Text()
			return err
		}, ObserveDOM, ObserveDOMAll),
		optionKey("hidden", func(o *observerDraft, n *node) (err error) {
			o.Hidden, err = n.Bool()
			return err
		}, ObserveDOM, ObserveDOMAll),
		optionKey("args", func(o *observerDraft, n *node) (err error) { o.Args, err = readArgs(n); return err }, ObserveTool),
		optionKey("headers", readObserverHeaders, ObserveHTTP),
		optionKey("body", func(o *observerDraft, n *node) (err error) {
			o.Body, err = anyOperand(nil, n)
			return err
		}, ObserveHTTP),
		{Name: "as", Read: func(o *observerDraft, n *node) (err error) {
			o.As, err = yamlnode.OneOf(n, AsNumber, AsText, AsJSON)
			return err
		}},
		{Name: "default", Read: func(o *observerDraft, n *node) (err error) { o.Default, err = anyOperand(nil, n); return err }},
	})
	stateForm = observerForm{
		what: "an observer", example: observerExample,
		reading: slices.Concat(stateKeys, []observerKey{
			optionKey("range", readRange, ObservePrometheus),
			optionKey("step", readRangeStep, ObservePrometheus),
		}),
		other: []observerKey{
			{Name: "volatile", Read: func(o *observerDraft, n *node) (err error) { o.Volatile, err = n.Bool(); return err }},
			{Name: "ignore", Read: readIgnore},
			{Name: "secret", Read: func(o *observerDraft, n *node) (err error) { o.Secret, err = n.Bool(); return err }},
		},
	}
)

func readObservers(s *Scenario, n *node) error {
	entries, err := n.Entries("name each observer, as in " + observerExample)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if isReserved(entry.Name) {
			return entry.Key.Errorf("choose another name: page and reply are built in",
				"an observer cannot be named %s", entry.Key)
		}
		o, _, err := stateForm.read(s, entry.Name, entry.Value)
		if err != nil {
			return err
		}
		s.Observe = append(s.Observe, o.Observer)
	}
	return nil
}

func isReserved(name string) bool {
	return name == check.PageRoot || name == check.ReplyRoot || strings.TrimSpace(name) == ""
}

// read returns the observer as the live site reads it, and what stood under its in_fork.
func (f observerForm) read(s *Scenario, name string, n *node) (live, twin *observerDraft, err error) {
	live, twin = &observerDraft{scenario: s}, &observerDraft{scenario: s, inFork: true}
	live.Name, twin.Name = name, name
	inFork := observerKey{Name: "in_fork", Read: func(_ *observerDraft, n *node) error {
		err := yamlnode.Table[*observerDraft]{What: "in_fork", Example: `in_fork: {http: "/twins/${fork.id}/state"}`,
			Keys: f.reading}.Decode(n, twin)
		if err == nil && twin.Kind == "" && twin.advance.Kind == "" {
			return n.Errorf("give it a key such as http or command", "in_fork does not say what a twin reads")
		}
		return err
	}}
	table := yamlnode.Table[*observerDraft]{What: f.what, Example: f.example,
		Keys: slices.Concat(f.reading, f.other, []observerKey{inFork})}
	if err := table.Decode(n, live); err != nil {
		return nil, nil, err
	}
	if live.Kind == "" {
		return nil, nil, n.Errorf("write it like "+f.example, "the observer %q does not say what to read", name)
	}
	if live.Kind == ObserveTool {
		live.Args = live.Args.Or(value.ObjectOf())
	}
	live.Observer = live.split(twin.Observer)
	return live, twin, nil
}

// split fills in o for the live site, and keeps what a twin reads in InFork. That takes the options it lacks from o.
func (o Observer) split(twin Observer) Observer {
	live := o.filled(liveVars)
	if twin.Kind == "" {
		if live.Target != o.Target || !slices.Equal(live.Argv, o.Argv) {
			live.InFork = &o
		}
		return live
	}
	twin.Volatile, twin.Ignore, twin.Secret = o.Volatile, o.Ignore, o.Secret
	if twin.Path.IsZero() && !twin.Kind.queries() {
		twin.Path = o.Path
	}
	if twin.Kind == o.Kind {
		twin.Attr, twin.Hidden, twin.Args = cmp.Or(twin.Attr, o.Attr), twin.Hidden || o.Hidden, twin.Args.Or(o.Args)
		twin.Body, twin.As, twin.Default = twin.Body.Or(o.Body), cmp.Or(twin.As, o.As), twin.Default.Or(o.Default)
		twin.Range, twin.Step = cmp.Or(twin.Range, o.Range), cmp.Or(twin.Step, o.Step)
	}
	live.InFork = &twin
	return live
}

// kindKey is a key that says what an observer reads. An observer has exactly one.
func kindKey(kind ObserverKind, read func(*observerDraft, *node) error) observerKey {
	return observerKey{Name: string(kind), Read: func(o *observerDraft, n *node) error {
		if o.Kind != "" {
			return n.Errorf("make it two observers", "the observer %q has both %q and %q", o.Name, o.Kind, kind)
		}
		o.Kind, o.Volatile = kind, kind == ObservePrometheus
		return read(o, n)
	}}
}

// optionKey is a key that only some kinds of observer take.
func optionKey(name string, read func(*observerDraft, *node) error, kinds ...ObserverKind) observerKey {
	return observerKey{Name: name, Read: func(o *observerDraft, n *node) error {
		if o.Kind != "" && !slices.Contains(kinds, o.Kind) {
			return n.Errorf("remove it, or use a "+string(kinds[0])+" observer", "%q does not go with %q", name, o.Kind)
		}
		return read(o, n)
	}}
}

func target(read func(*node) (string, error)) func(*observerDraft, *node) error {
	return func(o *observerDraft, n *node) (err error) {
		o.Target, err = read(n)
		return err
	}
}

func readURL(o *observerDraft, n *node) (err error) {
	o.Target, err = readEndpoint(n, o.inFork)
	return err
}

func readCommand(o *observerDraft, n *node) (err error) {
	if o.Argv, err = readArgv(n, o.inFork); err == nil && n.Source() != o.scenario.Source {
		o.Dir, err = folderOf(o.scenario, n)
	}
	return err
}

var headerName = regexp.MustCompile(`^[\w-]+$`)

func readObserverHeaders(o *observerDraft, n *node) (err error) {
	o.Headers, err = readHeaders(n, (*node).Text)
	return err
}

func readHeaders(n *node, readText func(*node) (string, error)) (headers value.Value, err error) {
	const hint = `write it like headers: {Authorization: "Bearer ${token}"}`
	entries, err := n.Entries(hint)
	for _, entry := range entries {
		text, err := readText(entry.Value)
		if err != nil {
			return headers, err
		}
		if !headerName.MatchString(entry.Name) {
			return headers, entry.Key.Errorf(hint, "%s is not a header's name", entry.Key)
		}
		headers = headers.With(entry.Name, value.Text(text))
	}
	return headers, err
}

func readQuery(o *observerDraft, n *node) (err error) {
	if o.Target, err = readTemplate(n, o.inFork); err != nil {
		return err
	}
	return o.needSource(n)
}

func (o *observerDraft) needSource(n *node) error {
	s := o.scenario
	if s.Sources.For(o.Kind).URL != "" || o.inFork && s.Twin != nil && s.Twin.Sources.For(o.Kind).URL != "" {
		return nil
	}
	return n.Errorf("add a line like sources: {"+string(o.Kind)+": URL}",
		"%q asks %s, and sources does not say where that is", o.Name, o.Kind)
}

func readRange(o *observerDraft, n *node) (err error) {
	o.Range, err = readSpan(n)
	o.Step = min(o.Range, time.Minute)
	return err
}

func readRangeStep(o *observerDraft, n *node) (err error) {
	if o.Range == 0 {
		return n.Errorf("add a range, such as range: 5m", `"step" needs a "range"`)
	}
	if o.Step, err = readSpan(n); err != nil {
		return err
	}
	return checkPoints(n, "range", o.Range, o.Step)
}

// readIgnore takes paths that start with the observer's name or below it, and keeps them in full.
func readIgnore(o *observerDraft, n *node) error {
	for _, item := range n.OneOrMore() {
		text, err := item.Text()
		if err != nil {
			return err
		}
		path, err := parsePath(text, []string{o.Name})
		if err != nil || path.Root() != o.Name {
			path, err = value.ParsePath(below(o.Name, text))
		}
		if err != nil {
			return item.Rejected("a path", err, pathHint)
		}
		if path.IsRoot() {
			return item.Errorf("use volatile: true for that", "%s would ignore the whole observer", item)
		}
		o.Ignore = append(o.Ignore, path.String())
	}
	return nil
}
