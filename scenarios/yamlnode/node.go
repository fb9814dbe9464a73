package yamlnode

import (
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

type form uint8

const (
	blank form = iota // nothing was written
	plain
	quoted
	list
	mapping
)

// Node is one value of a file.
type Node struct {
	Line int

	file *File
	// label is what errors call the node: its key, as a rule.
	label   string
	form    form
	text    string
	comment string // a comment that may have been meant as part of the value
	items   []*Node
	entries []Entry
	// The size with aliases expanded.
	nodes, bytes, depth int
}

// Entry is one key of a mapping.
type Entry struct {
	Name       string
	Key, Value *Node
}

// Location is n's file and line, or zero if its text is in no file.
func (n *Node) Location() witness.Location {
	if !n.file.OnDisk {
		return witness.Location{}
	}
	return witness.Location{File: n.file.source, Line: n.Line}
}

// Errorf returns an error that starts with n's file and line. Pass it nodes, never their Text, which may be secret.
func (n *Node) Errorf(hint, format string, args ...any) error {
	return n.file.errorf(n.Line, hint, format, args...)
}

// Rejected reports that another parser refused n's text. Its words are left out when they could quote a secret.
func (n *Node) Rejected(what string, cause error, hint string) error {
	if strings.Contains(n.text, envOpening) {
		return n.Errorf("check the value of the environment variable", "%s is not %s", n, what)
	}
	return n.Errorf(hint, "%s", escape.Clip(cause.Error(), 300))
}

// Expected reports that n is not what its place calls for.
func (n *Node) Expected(what, hint string) error {
	if n.form == blank && n.comment != "" {
		return n.cutShort()
	}
	return n.Errorf(hint, "%s must be %s, not %s", n.label, what, n.describe())
}

func (n *Node) cutShort() error {
	return n.Errorf(commentHint, "%s is read as a comment, not as part of %s", quote(n.comment), n.label)
}

// Written returns a scalar as the file has it, with ${env:NAME} unexpanded.
func (n *Node) Written() string { return n.text }

// String is Written, shortened and in quotes.
func (n *Node) String() string { return quote(n.text) }

func quote(text string) string { return `"` + escape.Clip(text, 60) + `"` }

func (n *Node) describe() string {
	switch {
	case n.form == list:
		return "a list"
	case n.form == mapping:
		return "a mapping"
	case n.text == "":
		return "empty"
	case n.form == quoted:
		return "the text " + n.String()
	default:
		return n.String()
	}
}

// IsBlank reports whether nothing at all was written, which is not the same as the word null.
func (n *Node) IsBlank() bool { return n.form == blank }

// IsNull reports whether n is blank or null.
func (n *Node) IsNull() bool {
	return n.form == blank || n.form == plain && slices.Contains([]string{"null", "Null", "NULL", "~"}, n.text)
}

// IsList reports whether n is a list.
func (n *Node) IsList() bool { return n.form == list }

// IsMapping reports whether n is a mapping.
func (n *Node) IsMapping() bool { return n.form == mapping }

// Items returns a list's items. Null has none.
func (n *Node) Items(hint string) ([]*Node, error) {
	if !n.IsList() && !n.IsNull() {
		return nil, n.Expected("a list", hint)
	}
	return n.items, nil
}

// OneOrMore returns a list's items, none for null, or else n alone.
func (n *Node) OneOrMore() []*Node {
	if n.IsList() || n.IsNull() {
		return n.items
	}
	return []*Node{n}
}

// Entries returns a mapping's entries in order. Null has none.
func (n *Node) Entries(hint string) ([]Entry, error) {
	if !n.IsMapping() && !n.IsNull() {
		return nil, n.Expected("a mapping", hint)
	}
	return n.entries, nil
}

// Get returns the value of a mapping's key, or nil.
func (n *Node) Get(name string) *Node {
	for _, entry := range n.entries {
		if entry.Name == name {
			return entry.Value
		}
	}
	return nil
}

// Key is a key that a mapping may have, and how its value is read into a T.
type Key[T any] struct {
	Name string
	Read func(into T, n *Node) error
}

// Table lists the keys of one kind of mapping.
type Table[T any] struct {
	// What names the mapping, as in "a step", and Example shows one.
	What, Example string
	// Keys are read in this order, whatever the file's, so a key may rely on those before it.
	Keys []Key[T]
}

// Decode reads the mapping n into into, and refuses any key that the table lacks.
func (t Table[T]) Decode(n *Node, into T) error {
	if !n.IsMapping() && !n.IsNull() {
		return n.Errorf("write it like "+t.Example, "%s must be a mapping of keys to values, not %s", t.What, n.describe())
	}
	names := make([]string, len(t.Keys))
	for i, key := range t.Keys {
		names[i] = key.Name
	}
	for _, entry := range n.entries {
		if !slices.Contains(names, entry.Name) {
			return entry.Key.Errorf("the keys of "+t.What+" are "+strings.Join(names, ", "),
				"unknown key %s in %s; the nearest is %q", entry.Key, t.What, problem.Nearest(entry.Name, names))
		}
	}
	for _, key := range t.Keys {
		if content := n.Get(key.Name); content != nil {
			if err := key.Read(into, content); err != nil {
				return err
			}
		}
	}
	return nil
}
