package yamlnode

import (
	"slices"

	"crosscheck/witness/value"
)

// Source names the file that n stands in.
func (n *Node) Source() string { return n.file.source }

// With returns the mapping n with a key's value replaced. A nil value removes the key.
func (n *Node) With(name string, content *Node) *Node {
	changed := *n
	changed.entries = nil
	for _, entry := range n.entries {
		if entry.Name == name {
			entry.Value = content
		}
		if entry.Value != nil {
			changed.entries = append(changed.entries, entry)
		}
	}
	return &changed
}

// Merged returns the mapping over, with those of n's keys that it lacks before its own.
func (n *Node) Merged(over *Node) *Node {
	merged := *over
	merged.entries = append(slices.DeleteFunc(slices.Clone(n.entries), func(e Entry) bool {
		return over.Get(e.Name) != nil
	}), over.entries...)
	return &merged
}

// Joined returns the list of n's items and then more's.
func (n *Node) Joined(more *Node) *Node {
	joined := *more
	joined.form, joined.entries, joined.items = list, nil, slices.Concat(n.OneOrMore(), more.OneOrMore())
	return &joined
}

// Raw returns n as JSON with its text as written, so that reading it again gives the same and no secret is in it.
func (n *Node) Raw() value.Value {
	switch n.form {
	case list:
		items := make([]value.Value, len(n.items))
		for i, item := range n.items {
			items[i] = item.Raw()
		}
		return value.ListOf(items...)
	case mapping:
		members := make([]value.Member, len(n.entries))
		for i, entry := range n.entries {
			members[i] = value.Field(entry.Name, entry.Value.Raw())
		}
		return value.ObjectOf(members...)
	case blank:
		return value.Nil()
	case plain:
		if v, err := n.plainValue(); err == nil && !v.IsZero() {
			return v
		}
	}
	return value.Text(n.text)
}

// EachScalar calls visit for each scalar below n, but for those under the skipped keys. It stops at an error.
func (n *Node) EachScalar(skipped []string, visit func(*Node) error) error {
	children := slices.Clone(n.items)
	for _, entry := range n.entries {
		if !slices.Contains(skipped, entry.Name) {
			children = append(children, entry.Value)
		}
	}
	for _, child := range children {
		if err := child.EachScalar(skipped, visit); err != nil {
			return err
		}
	}
	if n.form == plain || n.form == quoted {
		return visit(n)
	}
	return nil
}
