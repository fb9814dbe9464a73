package value

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"hash/crc32"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
	"unique"
	"weak"

	"github.com/go-json-experiment/json/jsontext"
)

// A large list or object is kept as parts, each a list or object of some of its children: many small ones, packed,
// or a single large one. The content chooses where parts end and equal texts are held once, so two readings that
// differ in one field share all other parts, and comparing them passes over those.

const (
	// Parse keeps a document of this size in parts.
	largeDocument = 32 << 10
	// Within one, a value of shortestPart bytes is large. A part goes on for about partSpread more.
	shortestPart = 4 << 10
	partSpread   = 4 << 10
	longestPart  = 32 << 10
)

// large belongs to a value in parts, a packed part, or a long string.
type large struct {
	parts []Value
	// shared keeps the text of a part or string in the table through which it is shared, and digest is its hash.
	shared unique.Handle[string]
	digest [sha256.Size]byte

	// inside has the children of a value in parts, or the JSON in a string, until the collector next runs.
	mu     sync.Mutex
	inside weak.Pointer[Value]
}

func (l *large) remembered(open func() Value) Value {
	l.mu.Lock()
	defer l.mu.Unlock()
	inside := l.inside.Value()
	if inside == nil {
		inside = new(open())
		l.inside = weak.Make(inside)
	}
	return *inside
}

func (v Value) large() *large {
	if v.node == nil {
		return nil
	}
	return v.node.large
}

func (v Value) parts() []Value {
	if l := v.large(); l != nil {
		return l.parts
	}
	return nil
}

// InParts reports whether v is a large list or object, which MapParts visits bit by bit.
func (v Value) InParts() bool { return v.parts() != nil }

// Digest names the content of a part or a long string, together with its Kind. Other values have none.
func (v Value) Digest() (digest [sha256.Size]byte, has bool) {
	if l := v.large(); l != nil && l.parts == nil {
		return l.digest, true
	}
	return digest, false
}

// MapParts returns v with each part replaced by change's result. A part has v's kind and some of its children, and a
// value that is not InParts is its own one part. Keys must stay distinct.
func (v Value) MapParts(change func(part Value) Value) Value {
	if !v.InParts() {
		return change(v)
	}
	parts := make([]Value, 0, len(v.parts()))
	for _, part := range v.parts() {
		switch changed := change(part); {
		case identical(changed, part):
			parts = append(parts, part)
		case changed.count == 0:
		case changed.canBePacked():
			parts = append(parts, sharing(v.kind, changed.count, changed.appendChildren(nil)))
		default:
			parts = append(parts, changed)
		}
	}
	return joined(v.kind, parts)
}

// canBePacked reports whether v has nothing large, and nothing that its JSON would lose.
func (v Value) canBePacked() bool {
	if v.IsZero() || v.large() != nil {
		return false
	}
	if v.node == nil {
		return utf8.ValidString(v.text)
	}
	for key, child := range v.All() {
		if !utf8.ValidString(key) || !child.canBePacked() {
			return false
		}
	}
	return true
}

func joined(kind Kind, parts []Value) Value {
	v := Value{kind: kind}
	for _, part := range parts {
		v.count += part.count
	}
	if v.count > 0 {
		v.node = &node{large: &large{parts: parts}}
	}
	return v
}

// sharing makes a packed part or a long string.
func sharing(kind Kind, count int32, text []byte) Value {
	shared := unique.Make(string(text))
	return Value{kind: kind, count: count, text: shared.Value(),
		node: &node{large: &large{shared: shared, digest: sha256.Sum256(text)}}}
}

// identical is a quick test that two values are the same to the byte. It may miss that they are.
func identical(a, b Value) bool {
	switch {
	case a.kind != b.kind || a.count != b.count || a.text != b.text:
		return false
	case a.node == b.node || a.text != "":
		return true
	case a.node == nil || b.node == nil:
		return false
	}
	return slices.EqualFunc(a.parts(), b.parts(), identical) && slices.EqualFunc(a.node.items, b.node.items, identical) &&
		slices.EqualFunc(a.node.members, b.node.members, func(x, y Member) bool {
			return x.Key == y.Key && identical(x.Value, y.Value)
		})
}

// withoutSharedStart drops the first parts that a and b share, and counts the children in them.
func withoutSharedStart(a, b Value) (_, _ Value, dropped int) {
	n := 0
	for ; n < min(len(a.parts()), len(b.parts())) && identical(a.parts()[n], b.parts()[n]); n++ {
		dropped += a.parts()[n].Len()
	}
	if n == 0 {
		return a, b, 0
	}
	return joined(a.kind, a.parts()[n:]), joined(b.kind, b.parts()[n:]), dropped
}

// withoutSharedEnd drops the last parts that a and b share, but for the first spare of those.
func withoutSharedEnd(a, b Value, spare int) (_, _ Value) {
	x, y, n := a.parts(), b.parts(), 0
	for n < min(len(x), len(y)) && identical(x[len(x)-1-n], y[len(y)-1-n]) {
		n++
	}
	if n -= spare; n <= 0 {
		return a, b
	}
	return joined(a.kind, x[:len(x)-n]), joined(b.kind, y[:len(y)-n])
}

// equalParts compares two lists in parts that have the same length, with one part of each open at a time.
func equalParts(a, b []Value) bool {
	var x, y []Value
	for len(a)+len(x) > 0 {
		if len(x)+len(y) == 0 && identical(a[0], b[0]) {
			a, b = a[1:], b[1:]
			continue
		}
		if len(x) == 0 {
			x, a = a[0].Items(), a[1:]
		}
		if len(y) == 0 {
			y, b = b[0].Items(), b[1:]
		}
		n := min(len(x), len(y))
		if !slices.EqualFunc(x[:n], y[:n], Equal) {
			return false
		}
		x, y = x[n:], y[n:]
	}
	return true
}

// parseLarge has the library check the text and write it as String would, and then cuts that into parts.
func parseLarge(data []byte) (Value, error) {
	text, err := compacted(data, false)
	hasDuplicates := errors.Is(err, jsontext.ErrDuplicateName)
	if hasDuplicates {
		text, err = compacted(data, true)
	}
	if err != nil {
		return Value{}, err
	}
	switch v, err := (&cutter{text: text}).next(0); {
	case err != nil:
		return v, err
	case v.IsZero():
		return parseWhole(text)
	case hasDuplicates:
		return v.withoutDuplicates(), nil
	default:
		return v, nil
	}
}

func compacted(data []byte, withDuplicates bool) ([]byte, error) {
	// With less to spare than a quarter, the encoder would double the buffer once it has written.
	out := bytes.NewBuffer(make([]byte, 0, len(data)+len(data)/3))
	err := jsontext.NewEncoder(out, jsontext.AllowInvalidUTF8(true),
		jsontext.AllowDuplicateNames(withDuplicates)).WriteValue(data)
	if broken, is := errors.AsType[*jsontext.SyntacticError](err); is && strings.Count(string(broken.JSONPointer),
		"/") > MaxDepth {
		return nil, ErrTooDeep
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

func (v Value) withoutDuplicates() Value {
	v = v.Map(func(_ string, child Value) Value { return child.withoutDuplicates() })
	if members := distinct(slices.Clone(v.Members())); v.kind == Object && len(members) < v.Len() {
		return ObjectOf(members...)
	}
	return v
}

// cutter reads valid, compact JSON.
type cutter struct {
	text []byte
	at   int
}

// next passes over a value, and returns it if it is large.
func (c *cutter) next(depth int) (Value, error) {
	if depth > MaxDepth {
		return Value{}, ErrTooDeep
	}
	if kind := kindOpenedBy(c.text[c.at]); kind != Absent {
		return c.children(kind, depth)
	}
	start := c.at
	if c.at = scalarEnd(c.text, start); c.at-start >= shortestPart && c.text[start] == '"' {
		return sharing(String, 0, unquote(c.text[start:c.at])), nil
	}
	return Value{}, nil
}

func (c *cutter) children(kind Kind, depth int) (Value, error) {
	var parts []Value
	// The part under way has count children, in the text from start to end.
	start, end, count := 0, 0, int32(0)
	endPart := func() {
		if count > 0 {
			parts, count = append(parts, sharing(kind, count, c.text[start:end])), 0
		}
	}
	for c.at++; c.text[c.at] != ']' && c.text[c.at] != '}'; {
		if c.text[c.at] == ',' {
			c.at++
		}
		first := c.at
		if kind == Object {
			c.at = scalarEnd(c.text, first) + len(":")
		}
		key := c.text[first:c.at]
		child, err := c.next(depth + 1)
		switch {
		case err != nil:
			return Value{}, err
		case child.IsZero():
			if count++; count == 1 {
				start = first
			}
			if end = c.at; endsPart(c.text[start:end], end-first) {
				endPart()
			}
		case kind == List:
			endPart()
			parts = append(parts, ListOf(child))
		default:
			endPart()
			parts = append(parts, ObjectOf(Member{string(unquote(key[:len(key)-len(":")])), child}))
		}
	}
	if c.at++; parts == nil && end-start < shortestPart {
		return Value{}, nil
	}
	endPart()
	return joined(kind, parts), nil
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// endsPart looks only at the end of the part, so that an edit leaves the later parts as they were.
func endsPart(part []byte, lastChild int) bool {
	const leastRead = 32
	return len(part) >= longestPart || len(part) >= shortestPart &&
		int(crc32.Checksum(part[len(part)-max(lastChild, leastRead):], castagnoli)%partSpread) <= lastChild
}
