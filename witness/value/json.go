package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is the deepest nesting that Parse accepts.
const MaxDepth = 200

// ErrTooDeep is Parse's error for nesting past MaxDepth.
var ErrTooDeep = fmt.Errorf("nested more than %d levels deep", MaxDepth)

// Parse reads one JSON value as a browser would: the last duplicate key wins, and broken text becomes U+FFFD.
func Parse(data []byte) (Value, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	v, err := read(decoder, 0)
	if err != nil {
		return Value{}, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return Value{}, errors.New("text follows the JSON value")
	}
	return v, nil
}

// MustParse is Parse for JSON that is written in the source.
func MustParse(text string) Value {
	v, err := Parse([]byte(text))
	if err != nil {
		panic(fmt.Sprintf("value.MustParse(%q): %v", text, err))
	}
	return v
}

// ParseOrText parses text that is JSON, and keeps any other text as a string.
func ParseOrText(text string) Value {
	if v, err := Parse([]byte(text)); err == nil {
		return v
	}
	return Text(text)
}

func read(decoder *jsontext.Decoder, depth int) (Value, error) {
	if depth > MaxDepth {
		return Value{}, ErrTooDeep
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return Value{}, err
	}
	switch token.Kind() {
	case 'n':
		return Nil(), nil
	case 't', 'f':
		return Boolean(token.Bool()), nil
	case '"':
		return Text(token.String()), nil
	case '0':
		return Value{kind: Number, text: token.String()}, nil
	case '[':
		return readList(decoder, depth)
	default:
		return readObject(decoder, depth)
	}
}

func readList(decoder *jsontext.Decoder, depth int) (Value, error) {
	var items []Value
	for decoder.PeekKind() != ']' {
		item, err := read(decoder, depth+1)
		if err != nil {
			return Value{}, err
		}
		items = append(items, item)
	}
	_, err := decoder.ReadToken()
	return ListOf(items...), err
}

func readObject(decoder *jsontext.Decoder, depth int) (Value, error) {
	var members []Member
	index := map[string]int{}
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return Value{}, err
		}
		key := token.String()
		member, err := read(decoder, depth+1)
		if err != nil {
			return Value{}, err
		}
		if i, seen := index[key]; seen {
			members[i].Value = member
			continue
		}
		index[key] = len(members)
		members = append(members, Member{key, member})
	}
	_, err := decoder.ReadToken()
	return ObjectOf(members...), err
}

// String returns compact JSON, or "absent".
func (v Value) String() string {
	if v.IsZero() {
		return "absent"
	}
	return string(v.appendJSON(nil))
}

// Indented returns JSON over several lines, or "absent".
func (v Value) Indented() string {
	var out bytes.Buffer
	if v.IsZero() || json.Indent(&out, v.appendJSON(nil), "", "  ") != nil {
		return v.String()
	}
	return out.String()
}

// MarshalJSON writes absent as null. Tag a field omitzero to keep the two apart.
func (v Value) MarshalJSON() ([]byte, error) { return v.appendJSON(nil), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = Parse(data)
	return err
}

func (v Value) appendJSON(out []byte) []byte {
	switch v.kind {
	case Absent, Null:
		return append(out, "null"...)
	case String:
		return appendQuoted(out, v.text)
	case List:
		out = append(out, '[')
		for i, item := range v.items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.appendJSON(out)
		}
		return append(out, ']')
	case Object:
		out = append(out, '{')
		for i, m := range v.members {
			if i > 0 {
				out = append(out, ',')
			}
			out = m.Value.appendJSON(append(appendQuoted(out, m.Key), ':'))
		}
		return append(out, '}')
	default:
		return append(out, v.text...)
	}
}

func appendQuoted(out []byte, text string) []byte {
	// The only error is invalid UTF-8, which has then been replaced.
	out, _ = jsontext.AppendQuote(out, text)
	return out
}

// From converts a Go value through its JSON form.
func From[T any](source T) (Value, error) {
	data, err := json.Marshal(source)
	if err != nil {
		return Value{}, err
	}
	return Parse(data)
}

// Native converts v for libraries that take decoded JSON. Numbers become json.Number.
func (v Value) Native() any {
	return v.native(func(literal string) any { return json.Number(literal) })
}

func (v Value) native(number func(literal string) any) any {
	switch v.kind {
	case Bool:
		return v.IsTrue()
	case Number:
		return number(v.text)
	case String:
		return v.text
	case List:
		items := make([]any, len(v.items))
		for i, item := range v.items {
			items[i] = item.native(number)
		}
		return items
	case Object:
		members := make(map[string]any, len(v.members))
		for _, m := range v.members {
			members[m.Key] = m.Value.native(number)
		}
		return members
	default:
		return nil
	}
}
