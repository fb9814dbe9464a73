// Package value is JSON as a type: immutable, with ordered keys and exact numbers.
//
// Get a Value from Parse, or from From for a Go value. Read it with Get and Items, or with a Path from ParsePath, and
// compare two with Equal or Diff. A large one stays JSON text until someone looks inside.
package value

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// Kind is a JSON type, or Absent.
type Kind uint8

// The kinds of value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	List
	Object
)

func (k Kind) String() string {
	return [...]string{"absent", "null", "boolean", "number", "string", "list", "object"}[k]
}

// Value is one JSON value. The zero Value is absent, which is not null.
type Value struct {
	_    [0]func() // == would not compare by meaning
	kind Kind
	// count is the number of a list's or an object's children.
	count int32
	// text is a string's content, a number's or boolean's literal, or the children of a packed value.
	text string
	node *node
}

// node has the children of a value that is not packed, or else what is known of a large one.
type node struct {
	items   []Value
	members []Member
	large   *large
}

// Member is one key of an object.
type Member struct {
	Key   string
	Value Value
}

// Nil is JSON's null.
func Nil() Value { return Value{kind: Null} }

// Boolean makes true or false.
func Boolean(b bool) Value { return Value{kind: Bool, text: strconv.FormatBool(b)} }

// Text makes a string.
func Text(s string) Value { return Value{kind: String, text: s} }

// Int makes a whole number.
func Int(n int) Value { return Value{kind: Number, text: strconv.Itoa(n)} }

// Num makes a number from a JSON number literal, keeping its digits: 20.00 stays 20.00.
func Num(literal string) (Value, bool) {
	v, err := Parse([]byte(literal))
	if err != nil || v.kind != Number {
		return Value{}, false
	}
	return v, true
}

// ListOf makes a list.
func ListOf(items ...Value) Value {
	if len(items) == 0 {
		return Value{kind: List}
	}
	return Value{kind: List, count: int32(len(items)), node: &node{items: items}}
}

// ObjectOf makes an object from members with distinct keys. Absent members are left out.
func ObjectOf(members ...Member) Value {
	isAbsent := func(m Member) bool { return m.Value.IsZero() }
	if slices.ContainsFunc(members, isAbsent) {
		members = slices.DeleteFunc(slices.Clone(members), isAbsent)
	}
	if len(members) == 0 {
		return Value{kind: Object}
	}
	return Value{kind: Object, count: int32(len(members)), node: &node{members: members}}
}

// Field makes a Member.
func Field(key string, v Value) Member { return Member{key, v} }

// Kind returns v's type.
func (v Value) Kind() Kind { return v.kind }

// IsZero reports whether v is absent.
func (v Value) IsZero() bool { return v.kind == Absent }

// IsTrue reports whether v is the boolean true.
func (v Value) IsTrue() bool { return v.kind == Bool && v.text == "true" }

// IsFalse reports whether v is the boolean false.
func (v Value) IsFalse() bool { return v.kind == Bool && v.text == "false" }

// Str returns a string's content, and "" for every other kind.
func (v Value) Str() string {
	if v.kind != String {
		return ""
	}
	return v.text
}

// Plain returns a string's content, and JSON for every other kind.
func (v Value) Plain() string {
	if v.kind == String {
		return v.text
	}
	return v.String()
}

// Decimal returns a number exactly.
func (v Value) Decimal() (*apd.Decimal, bool) {
	const mostDigits = 1000 // parsing is quadratic, and a page chooses its numbers
	if v.kind != Number || len(v.text) > mostDigits {
		return nil, false
	}
	d, _, err := apd.NewFromString(v.text)
	return d, err == nil
}

// Items returns a list's items. The caller must not change them.
func (v Value) Items() []Value {
	if v.kind != List || v.count == 0 {
		return nil
	}
	return v.opened().node.items
}

// Members returns an object's members in order. The caller must not change them.
func (v Value) Members() []Member {
	if v.kind != Object || v.count == 0 {
		return nil
	}
	return v.opened().node.members
}

// All yields an object's members, or a list's items with the key "". Unlike Items and Members, it never holds all the
// children of a large value at once.
func (v Value) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) { v.each(yield) }
}

func (v Value) each(yield func(string, Value) bool) bool {
	switch {
	case v.InParts():
		return !slices.ContainsFunc(v.parts(), func(part Value) bool { return !part.each(yield) })
	case v.isPacked() && (v.large() != nil || len(v.text) < shortRow):
		return v.eachPacked(yield)
	case v.kind == List:
		return !slices.ContainsFunc(v.Items(), func(item Value) bool { return !yield("", item) })
	default:
		return !slices.ContainsFunc(v.Members(), func(m Member) bool { return !yield(m.Key, m.Value) })
	}
}

// opened returns v with its children at hand.
func (v Value) opened() Value {
	switch {
	case v.InParts():
		return v.large().remembered(v.gathered)
	case !v.isPacked():
		return v
	case v.large() != nil:
		return v.gathered()
	default:
		return v.unpacked()
	}
}

func (v Value) gathered() Value {
	return v.mapChildren(func(_ string, child Value) Value { return child })
}

// Keys returns an object's keys in order.
func (v Value) Keys() []string {
	if v.kind != Object {
		return []string{}
	}
	keys := make([]string, 0, v.count)
	for key := range v.All() {
		keys = append(keys, key)
	}
	return keys
}

// Len counts a list's items or an object's members.
func (v Value) Len() int { return int(v.count) }

// Get returns an object's member, or absent.
func (v Value) Get(key string) (found Value) {
	const mostOpened = 10_000
	isOther := func(name string, member Value) bool {
		if name == key {
			found = member
		}
		return name != key
	}
	switch {
	case v.kind != Object:
	case v.isPacked():
		v.eachPacked(isOther)
	case v.InParts() && v.count > mostOpened:
		quoted := string(appendQuoted(nil, key)) + ":"
		for _, part := range v.parts() {
			if (!part.isPacked() || strings.Contains(part.text, quoted)) && !part.each(isOther) {
				break
			}
		}
	default:
		for _, m := range v.Members() {
			if m.Key == key {
				return m.Value
			}
		}
	}
	return found
}

// item returns a list's item, or absent.
func (v Value) item(i int) Value {
	if v.kind != List || i < 0 || i >= v.Len() {
		return Value{}
	}
	for _, part := range v.parts() {
		if i < part.Len() {
			return part.item(i)
		}
		i -= part.Len()
	}
	return v.Items()[i]
}

// With returns the object v with key set to member. An absent member removes the key.
func (v Value) With(key string, member Value) Value {
	members := slices.Clone(v.Members())
	if i := slices.IndexFunc(members, func(m Member) bool { return m.Key == key }); i >= 0 {
		members[i].Value = member
	} else {
		members = append(members, Member{key, member})
	}
	return ObjectOf(members...)
}

// Or returns v, or fallback when v is absent.
func (v Value) Or(fallback Value) Value {
	if v.IsZero() {
		return fallback
	}
	return v
}

// Map returns v with each direct child replaced by change's result. A list's items have the key "".
func (v Value) Map(change func(key string, child Value) Value) Value {
	if !v.InParts() {
		return v.mapChildren(change)
	}
	return v.MapParts(func(part Value) Value {
		opened := part.opened()
		if changed := opened.mapChildren(change); !identical(changed, opened) {
			return changed
		}
		return part
	})
}

func (v Value) mapChildren(change func(key string, child Value) Value) Value {
	switch v.kind {
	case List:
		items := make([]Value, 0, v.count)
		for _, item := range v.All() {
			items = append(items, change("", item))
		}
		return ListOf(items...)
	case Object:
		members := make([]Member, 0, v.count)
		for key, member := range v.All() {
			members = append(members, Member{key, change(key, member)})
		}
		return ObjectOf(members...)
	default:
		return v
	}
}

// Sorted returns v with the members of every object in the order of their keys.
func (v Value) Sorted() Value {
	if v = v.Map(func(_ string, child Value) Value { return child.Sorted() }); v.kind != Object {
		return v
	}
	return ObjectOf(v.sortedMembers()...)
}

func (v Value) sortedMembers() []Member {
	members := slices.Clone(v.Members())
	slices.SortFunc(members, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
	return members
}

// Equal compares by meaning: numbers as decimals, objects whatever their key order.
func Equal(a, b Value) bool {
	switch {
	case a.kind != b.kind || a.count != b.count:
		return false
	case a.text == b.text && (a.text != "" || a.node == b.node):
		return true
	case a.kind == Number:
		order, ok := Compare(a, b)
		return ok && order == 0
	case a.kind == List && a.InParts() && b.InParts():
		return equalParts(a.parts(), b.parts())
	case a.kind == List:
		return slices.EqualFunc(a.Items(), b.Items(), Equal)
	case a.kind == Object:
		a, b, _ = withoutSharedStart(a, b)
		a, b = withoutSharedEnd(a, b, 0)
		find := b.opened().finder()
		return !slices.ContainsFunc(a.Members(), func(m Member) bool { return !Equal(m.Value, find(m.Key)) })
	default:
		return false
	}
}

// Compare orders two numbers. It reports false when either is not one.
func Compare(a, b Value) (int, bool) {
	x, xOK := a.Decimal()
	y, yOK := b.Decimal()
	if !xOK || !yOK {
		return 0, false
	}
	return x.Cmp(y), true
}

// Aligned writes the number v with as many decimals as other has, since a browser says 20 for 20.00.
func Aligned(v, other Value) Value {
	if v.kind != Number || other.kind != Number || strings.ContainsAny(v.text+other.text, "eE") {
		return v
	}
	whole, has, _ := strings.Cut(v.text, ".")
	if _, wants, _ := strings.Cut(other.text, "."); len(wants) > len(has) {
		v.text = whole + "." + has + strings.Repeat("0", len(wants)-len(has))
	}
	return v
}

// Objects up to this size are searched in place; larger ones get an index.
const smallObject = 16

func (v Value) finder() func(key string) Value {
	if v.count <= smallObject {
		return v.Get
	}
	members, index := v.Members(), make(map[string]int, v.count)
	for i, m := range members {
		index[m.Key] = i
	}
	return func(key string) Value {
		if i, ok := index[key]; ok {
			return members[i].Value
		}
		return Value{}
	}
}
