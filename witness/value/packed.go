package value

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A packed list or object keeps its children as the compact JSON that String writes, without the brackets.
// That text is known to be valid, so this file reads it with no checks.

// A walk reads a row that is shorter than this level by level, which takes no memory.
const shortRow = 256

func (v Value) isPacked() bool { return v.kind >= List && v.text != "" }

// eachPacked yields the children of a packed value. Those that are lists or objects stay packed.
func (v Value) eachPacked(yield func(key string, child Value) bool) bool {
	for r := (packedReader{text: v.text}); r.at < len(r.text); r.at++ {
		if key := r.key(v.kind); !yield(key, r.packed()) {
			return false
		}
	}
	return true
}

// unpacked reads all levels at once, since reading each in turn would pass over the deepest text again and again.
func (v Value) unpacked() Value {
	r := packedReader{text: v.text}
	return r.children(v.kind)
}

type packedReader struct {
	text string
	at   int
}

func (r *packedReader) key(of Kind) string {
	if of != Object {
		return ""
	}
	key := r.scalar().text
	r.at++
	return key
}

func (r *packedReader) scalar() Value {
	start := r.at
	r.at = scalarEnd(r.text, start)
	switch text := r.text[start:r.at]; text[0] {
	case '"':
		if strings.IndexByte(text, '\\') < 0 {
			return Text(text[1 : len(text)-1])
		}
		return Text(string(unquote(text)))
	case 'n':
		return Nil()
	case 't', 'f':
		return Value{kind: Bool, text: text}
	default:
		return Value{kind: Number, text: text}
	}
}

func (r *packedReader) packed() Value {
	kind, start := kindOpenedBy(r.text[r.at]), r.at+1
	if kind == Absent {
		return r.scalar()
	}
	count := int32(1)
	for depth := 0; ; r.at++ {
		switch r.text[r.at] {
		case '"':
			r.at = scalarEnd(r.text, r.at) - 1
		case '[', '{':
			depth++
		case ',':
			if depth == 1 {
				count++
			}
		case ']', '}':
			if depth--; depth > 0 {
				continue
			}
			if r.at++; r.at == start+1 {
				return Value{kind: kind}
			}
			return Value{kind: kind, count: count, text: r.text[start : r.at-1]}
		}
	}
}

// children reads up to the closing bracket, or the end of the text.
func (r *packedReader) children(of Kind) Value {
	var room [8]Member
	members := room[:0]
	for r.at < len(r.text) && r.text[r.at] != ']' && r.text[r.at] != '}' {
		if len(members) > 0 {
			r.at++
		}
		member := Member{Key: r.key(of)}
		if kind := kindOpenedBy(r.text[r.at]); kind == Absent {
			member.Value = r.scalar()
		} else {
			r.at++
			member.Value = r.children(kind)
			r.at++
		}
		members = append(members, member)
	}
	if of == Object {
		return ObjectOf(append(make([]Member, 0, len(members)), members...)...)
	}
	items := make([]Value, len(members))
	for i, m := range members {
		items[i] = m.Value
	}
	return ListOf(items...)
}

// kindOpenedBy is Absent for all but an opening bracket.
func kindOpenedBy(c byte) Kind {
	switch c {
	case '[':
		return List
	case '{':
		return Object
	default:
		return Absent
	}
}

// scalarEnd returns the index after the string, number or literal that starts at i.
func scalarEnd[Text string | []byte](text Text, i int) int {
	if text[i] != '"' {
		for i < len(text) && text[i] != ',' && text[i] != ']' && text[i] != '}' {
			i++
		}
		return i
	}
	for i++; text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i + 1
}

func unquote[Text string | []byte](quoted Text) []byte {
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), []byte(quoted)) // it is valid
	return text
}
