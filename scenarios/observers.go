package scenarios

import (
	"net/url"
	"slices"
	"strings"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness/check"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

type observerKey = yamlnode.Key[*Observer]

// Kinds come first, since the options depend on them.
var observerTable = yamlnode.Table[*Observer]{
	What:    "an observer",
	Example: "cart: {http: /api/cart}",
	Keys: []observerKey{
		kindKey(ObserveHTTP, target(readEndpoint)),
		kindKey(ObserveCommand, readArgv),
		kindKey(ObserveDOM, target((*node).Selector)),
		kindKey(ObserveDOMAll, target((*node).Selector)),
		kindKey(ObserveStorage, target((*node).Text)),
		kindKey(ObserveSessionStorage, target((*node).Text)),
		kindKey(ObserveCookie, target((*node).Text)),
		kindKey(ObserveJS, target((*node).Code)),
		kindKey(ObserveTool, target((*node).Text)),
		optionKey("attr", func(o *Observer, n *node) (err error) { o.Attr, err = n.Text(); return err }, ObserveDOM, ObserveDOMAll),
		optionKey("args", func(o *Observer, n *node) (err error) { o.Args, err = readArgs(n); return err }, ObserveTool),
		{Name: "volatile", Read: func(o *Observer, n *node) (err error) { o.Volatile, err = n.Bool(); return err }},
		{Name: "ignore", Read: readIgnore},
		{Name: "secret", Read: func(o *Observer, n *node) (err error) { o.Secret, err = n.Bool(); return err }},
	},
}

func readObservers(s *Scenario, n *node) error {
	entries, err := n.Entries("name each observer, as in " + observerTable.Example)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name == check.PageRoot || entry.Name == check.ReplyRoot || strings.TrimSpace(entry.Name) == "" {
			return entry.Key.Errorf("choose another name: page and reply are built in", "an observer cannot be named %s", entry.Key)
		}
		o := Observer{Name: entry.Name}
		if err := observerTable.Decode(entry.Value, &o); err != nil {
			return err
		}
		if o.Kind == "" {
			return entry.Key.Errorf("write it like "+observerTable.Example, "the observer %s does not say what to read", entry.Key)
		}
		if o.Kind == ObserveTool {
			o.Args = o.Args.Or(value.ObjectOf())
		}
		s.Observe = append(s.Observe, o)
	}
	return nil
}

// kindKey is a key that says what an observer reads. An observer has exactly one.
func kindKey(kind ObserverKind, read func(*Observer, *node) error) observerKey {
	return observerKey{Name: string(kind), Read: func(o *Observer, n *node) error {
		if o.Kind != "" {
			return n.Errorf("make it two observers", "the observer %q has both %q and %q", o.Name, o.Kind, kind)
		}
		o.Kind = kind
		return read(o, n)
	}}
}

// optionKey is a key that only some kinds of observer take.
func optionKey(name string, read func(*Observer, *node) error, kinds ...ObserverKind) observerKey {
	return observerKey{Name: name, Read: func(o *Observer, n *node) error {
		if o.Kind != "" && !slices.Contains(kinds, o.Kind) {
			return n.Errorf("remove it, or use a "+string(kinds[0])+" observer", "%q does not go with %q", name, o.Kind)
		}
		return read(o, n)
	}}
}

func target(read func(*node) (string, error)) func(*Observer, *node) error {
	return func(o *Observer, n *node) (err error) {
		o.Target, err = read(n)
		return err
	}
}

// readEndpoint reads a URL, which may be relative to the site.
func readEndpoint(n *node) (string, error) {
	text, err := n.Text()
	if err != nil {
		return "", err
	}
	text = strings.TrimSpace(text)
	if impliedScheme(text) == "http" { // a dotted name could as well be a file, such as cart.js
		text = "http://" + text
	}
	if address, err := url.Parse(text); err == nil && !address.IsAbs() {
		if strings.HasPrefix(text, "GET ") || strings.HasPrefix(text, "POST ") {
			return "", n.Errorf("give only the URL, such as /api/cart", "%s starts with a method", n)
		}
		return text, nil
	}
	if text, err = webAddress(text); err != nil {
		return "", n.Rejected("a URL", err, problem.Hint(err))
	}
	return text, nil
}

func readArgv(o *Observer, n *node) error {
	const hint = `list the program and its arguments, as in [psql, -Atc, "select 1"]; no shell is involved`
	items, err := n.Items(hint)
	if err != nil {
		return err
	}
	if len(items) == 0 {
		return n.Errorf(hint, "the command names no program")
	}
	for i, item := range items {
		argument := ""
		if v, _ := item.Value(); i == 0 || !value.Equal(v, value.Text("")) { // an argument may be empty
			if argument, err = item.Text(); err != nil {
				return err
			}
		}
		o.Argv = append(o.Argv, argument)
	}
	return nil
}

// readIgnore takes paths that start with the observer's name or below it, and keeps them in full.
func readIgnore(o *Observer, n *node) error {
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
