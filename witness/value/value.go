// Package value is JSON as a type: immutable, with ordered keys and exact numbers.
package value

import (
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
	kind    Kind
	text    string // a string's content, or a number's or boolean's literal
	items   []Value
	members []Member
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
func ListOf(items ...Value) Value { return Value{kind: List, items: items} }

// ObjectOf makes an object from members with distinct keys. Absent members are left out.
func ObjectOf(members ...Member) Value {
	isAbsent := func(m Member) bool { return m.Value.IsZero() }
	if slices.ContainsFunc(members, isAbsent) {
		members = slices.DeleteFunc(slices.Clone(members), isAbsent)
	}
	return Value{kind: Object, members: members}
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
func (v Value) Items() []Value { return v.items }

// Members returns an object's members in order. The caller must not change them.
func (v Value) Members() []Member { return v.members }

// Keys returns an object's keys in order.
func (v Value) Keys() []string {
	keys := make([]string, len(v.members))
	for i, m := range v.members {
		keys[i] = m.Key
	}
	return keys
}

// Len counts a list's items or an object's members.
func (v Value) Len() int { return len(v.items) + len(v.members) }

// Get returns an object's member, or absent.
func (v Value) Get(key string) Value {
	for _, m := range v.members {
		if m.Key == key {
			return m.Value
		}
	}
	return Value{}
}

// With returns the object v with key set to member. An absent member removes the key.
func (v Value) With(key string, member Value) Value {
	members := slices.Clone(v.members)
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
	switch v.kind {
	case List:
		items := make([]Value, len(v.items))
		for i, item := range v.items {
			items[i] = change("", item)
		}
		return ListOf(items...)
	case Object:
		members := make([]Member, len(v.members))
		for i, m := range v.members {
			members[i] = Member{m.Key, change(m.Key, m.Value)}
		}
		return ObjectOf(members...)
	default:
		return v
	}
}

// Sorted returns v with the members of every object in the order of their keys.
func (v Value) Sorted() Value {
	v = v.Map(func(_ string, child Value) Value { return child.Sorted() })
	slices.SortFunc(v.members, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
	return v
}

// Equal compares by meaning: numbers as decimals, objects whatever their key order.
func Equal(a, b Value) bool {
	if a.kind != b.kind || a.Len() != b.Len() {
		return false
	}
	switch a.kind {
	case Number:
		if a.text == b.text {
			return true
		}
		order, ok := Compare(a, b)
		return ok && order == 0
	case List:
		return slices.EqualFunc(a.items, b.items, Equal)
	case Object:
		find := b.finder()
		return !slices.ContainsFunc(a.members, func(m Member) bool { return !Equal(m.Value, find(m.Key)) })
	default:
		return a.text == b.text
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
	if len(v.members) <= smallObject {
		return v.Get
	}
	index := make(map[string]int, len(v.members))
	for i, m := range v.members {
		index[m.Key] = i
	}
	return func(key string) Value {
		if i, ok := index[key]; ok {
			return v.members[i].Value
		}
		return Value{}
	}
}
