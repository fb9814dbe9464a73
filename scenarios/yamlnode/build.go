package yamlnode

import (
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"crosscheck/witness/problem"
)

// Aliases may repeat text, but only up to this much in all.
const maxExpandedBytes = 8 * MaxBytes

// builder turns the parser's tree into nodes. An alias shares its anchor's children, so nothing is copied.
type builder struct {
	file    *File
	anchors map[string]*Node
}

// build converts one node. line stands in for that of a value that was left out.
func (b *builder) build(source ast.Node, label string, line int) (*Node, error) {
	n := &Node{file: b.file, label: label, Line: line, nodes: 1}
	if source == nil || source.Type() == ast.NullType && source.GetToken().Type == token.ImplicitNullType {
		n.comment = commentAfter(b.file.line(line), "")
		return n, nil
	}
	n.Line = source.GetToken().Position.Line
	switch source := source.(type) {
	case *ast.AnchorNode:
		anchored, err := b.build(source.Value, label, n.Line)
		b.anchors[source.Name.GetToken().Value] = anchored
		return anchored, err
	case *ast.AliasNode:
		return b.alias(n, source.Value.GetToken().Value)
	case *ast.TagNode:
		return b.tagged(n, source)
	case *ast.MappingNode:
		return n, b.mapping(n, source.Values)
	case *ast.MappingValueNode:
		return n, b.mapping(n, []*ast.MappingValueNode{source})
	case *ast.MappingKeyNode:
		return b.build(source.Value, label, n.Line)
	case *ast.SequenceNode:
		return n, b.list(n, source.Values)
	case *ast.LiteralNode:
		n.form, n.text = quoted, source.Value.Value
	default:
		t := source.GetToken()
		n.form, n.text = quoted, t.Value
		if t.Type != token.SingleQuoteType && t.Type != token.DoubleQuoteType {
			n.form, n.comment = plain, commentAfter(b.file.line(n.Line), t.Value)
		}
	}
	n.bytes = len(n.text)
	return n, nil
}

func (b *builder) alias(n *Node, name string) (*Node, error) {
	anchored, ok := b.anchors[name]
	if !ok {
		hint := "put text that starts with * in quotes"
		if len(b.anchors) > 0 {
			hint = "did you mean *" + problem.Nearest(name, slices.Sorted(maps.Keys(b.anchors))) + "?"
		}
		return nil, n.Errorf(hint, "no anchor %s is complete before this alias", quote("&"+name))
	}
	alias := *anchored
	alias.label, alias.Line = n.label, n.Line
	return &alias, nil
}

func (b *builder) tagged(n *Node, source *ast.TagNode) (*Node, error) {
	inner, err := b.build(source.Value, n.label, n.Line)
	if err != nil {
		return nil, err
	}
	if source.Start.Value != "!!str" || inner.IsList() || inner.IsMapping() {
		return nil, n.Errorf("remove the tag, or put text that starts with ! in quotes",
			"the tag %s is not supported", quote(source.Start.Value))
	}
	inner.form = quoted
	return inner, nil
}

func (b *builder) list(n *Node, sources []ast.Node) error {
	n.form = list
	for _, source := range sources {
		item, err := b.build(source, "an item of "+n.label, source.GetToken().Position.Line)
		if err != nil {
			return err
		}
		n.items = append(n.items, item)
		if err := n.weigh(item); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) mapping(n *Node, pairs []*ast.MappingValueNode) error {
	n.form = mapping
	var merged []*Node
	lines := map[string]int{}
	for _, pair := range pairs {
		entry, err := b.entry(pair, n.Line)
		if err != nil {
			return err
		}
		if err := n.weigh(entry.Value); err != nil {
			return err
		}
		if pair.Key.IsMergeKey() {
			merged = append(merged, entry.Value.OneOrMore()...)
			continue
		}
		if first, seen := lines[entry.Name]; seen {
			return entry.Key.Errorf("keep one of the two, or join them", "the key %s is already set on line %d",
				entry.Key, first)
		}
		lines[entry.Name] = entry.Key.Line
		n.entries = append(n.entries, entry)
	}
	for _, other := range merged {
		if !other.IsMapping() {
			return other.Errorf("write it as <<: *name", "only a mapping can be merged, not %s", other.describe())
		}
		for _, entry := range other.entries {
			if _, seen := lines[entry.Name]; !seen {
				lines[entry.Name] = entry.Key.Line
				n.entries = append(n.entries, entry)
			}
		}
	}
	return nil
}

func (b *builder) entry(pair *ast.MappingValueNode, line int) (Entry, error) {
	key, err := b.build(pair.Key, "a key", line)
	if err != nil {
		return Entry{}, err
	}
	if key.form != plain && key.form != quoted {
		return Entry{}, key.Errorf(syntaxHint, "a key must be text, not %s", key.describe())
	}
	if pair.Start == nil || pair.Start.Type != token.MappingValueType {
		return Entry{}, key.Errorf("put a space after each colon, and quotes around text that holds a comma",
			"%s has no value", key)
	}
	content, err := b.build(pair.Value, key.String(), key.Line)
	if err != nil {
		return Entry{}, err
	}
	content.bytes += key.bytes
	return Entry{Name: key.text, Key: key, Value: content}, nil
}

// weigh adds a child to n's expanded size, and refuses a size past the limits.
func (n *Node) weigh(child *Node) error {
	n.nodes += child.nodes
	n.bytes += child.bytes
	n.depth = max(n.depth, child.depth+1)
	switch {
	case n.depth > MaxDepth:
		return child.Errorf("flatten the data", "%s", tooDeep)
	case n.nodes > MaxNodes:
		return child.Errorf(splitFile, "%s, counting what its aliases repeat", tooMany)
	case n.bytes > maxExpandedBytes:
		return child.Errorf(splitFile, "the file is larger than 8 MB with its aliases expanded")
	}
	return nil
}

// Longer lines are minified data, which has no comments.
const maxCommentedLine = 1000

// commentAfter returns the comment that directly follows text on a line, if no space follows its #.
func commentAfter(line, text string) string {
	if len(line) > maxCommentedLine {
		return ""
	}
	before, comment, _ := strings.Cut(line, " #")
	if comment == "" || strings.ContainsAny(comment[:1], " \t#") || !strings.HasSuffix(strings.TrimSpace(before), text) {
		return ""
	}
	return "#" + comment
}
