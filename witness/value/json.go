package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is the deepest nesting that Parse accepts.
const MaxDepth = 200

// ErrTooDeep is Parse's error for nesting past MaxDepth.
var ErrTooDeep = fmt.Errorf("nested more than %d levels deep", MaxDepth)

// Parse reads one JSON value as a browser would: the last duplicate key wins, and broken text becomes U+FFFD.
func Parse(data []byte) (Value, error) {
	if data = bytes.TrimPrefix(data, []byte("\ufeff")); len(data) >= largeDocument {
		return parseLarge(data)
	}
	return parseWhole(data)
}

func parseWhole(data []byte) (Value, error) {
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
func ParseOrText(text string) Value { return Text(text).Decoded() }

// Decoded is ParseOrText for a string, and v itself for every other kind. A long string is not parsed at every use.
func (v Value) Decoded() Value {
	decode := func() Value {
		if parsed, err := Parse([]byte(v.text)); err == nil {
			return parsed
		}
		return v
	}
	switch {
	case v.kind != String:
		return v
	case v.large() != nil:
		return v.large().remembered(decode)
	default:
		return decode()
	}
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
		members = append(members, Member{key, member})
	}
	_, err := decoder.ReadToken()
	return ObjectOf(distinct(members)...), err
}

// distinct gives each key its first place and its last value. It reuses members.
func distinct(members []Member) []Member {
	var index map[string]int
	if len(members) > smallObject {
		index = make(map[string]int, len(members))
	}
	kept := members[:0]
	for _, m := range members {
		i, seen := index[m.Key]
		if index == nil {
			i = slices.IndexFunc(kept, func(earlier Member) bool { return earlier.Key == m.Key })
			seen = i >= 0
		} else if !seen {
			index[m.Key] = len(kept)
		}
		if seen {
			kept[i].Value = m.Value
		} else {
			kept = append(kept, m)
		}
	}
	return kept
}

// String returns compact JSON, or "absent".
func (v Value) String() string {
	if v.IsZero() {
		return "absent"
	}
	return string(v.json())
}

// PlainStart is Plain, but is right only in its first characters and one more, which shows whether there are more.
func (v Value) PlainStart(characters int) string {
	if v.kind < List {
		return v.Plain()
	}
	return string(v.appendStart(nil, (characters+1)*utf8.UTFMax))
}

func (v Value) appendStart(out []byte, enough int) []byte {
	if v.kind < List || v.isPacked() || v.count == 0 {
		v.text = v.text[:min(len(v.text), enough)]
		return v.appendJSON(out)
	}
	before, closing := byte('['), byte(']')
	if v.kind == Object {
		before, closing = '{', '}'
	}
	for key, child := range v.All() {
		if out, before = append(out, before), ','; v.kind == Object {
			out = append(appendQuoted(out, key), ':')
		}
		if out = child.appendStart(out, enough); len(out) >= enough {
			return out
		}
	}
	return append(out, closing)
}

// Indented returns JSON over several lines, or "absent".
func (v Value) Indented() string {
	var out bytes.Buffer
	if v.IsZero() || json.Indent(&out, v.json(), "", "  ") != nil {
		return v.String()
	}
	return out.String()
}

// MarshalJSON writes absent as null. Tag a field omitzero to keep the two apart.
func (v Value) MarshalJSON() ([]byte, error) { return v.json(), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = Parse(data)
	return err
}

func (v Value) json() []byte { return v.appendJSON(make([]byte, 0, v.Size())) }

// Size is about the length of v's JSON.
func (v Value) Size() int {
	size := len(v.text) + len(`"",`)
	if v.kind == String {
		return size + strings.Count(v.text, `"`) + strings.Count(v.text, `\`) + strings.Count(v.text, "\n")
	}
	for _, part := range v.parts() {
		size += part.Size()
	}
	if v.node != nil && v.large() == nil {
		for key, child := range v.All() {
			size += len(key) + len(`"":`) + child.Size()
		}
	}
	return size
}

func (v Value) appendJSON(out []byte) []byte {
	switch v.kind {
	case Absent, Null:
		return append(out, "null"...)
	case String:
		return appendQuoted(out, v.text)
	case List:
		return append(v.appendChildren(append(out, '[')), ']')
	case Object:
		return append(v.appendChildren(append(out, '{')), '}')
	default:
		return append(out, v.text...)
	}
}

func (v Value) appendChildren(out []byte) []byte {
	if v.isPacked() || v.count == 0 {
		return append(out, v.text...)
	}
	for _, part := range v.parts() {
		out = append(part.appendChildren(out), ',')
	}
	for _, item := range v.node.items {
		out = append(item.appendJSON(out), ',')
	}
	for _, m := range v.node.members {
		out = append(m.Value.appendJSON(append(appendQuoted(out, m.Key), ':')), ',')
	}
	return out[:len(out)-len(",")]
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
		items := make([]any, 0, v.count)
		for _, item := range v.All() {
			items = append(items, item.native(number))
		}
		return items
	case Object:
		members := make(map[string]any, v.count)
		for key, member := range v.All() {
			members[key] = member.native(number)
		}
		return members
	default:
		return nil
	}
}
