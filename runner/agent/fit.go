package agent

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"crosscheck/witness/value"
)

// Clients cut a result at about 25,000 tokens, and some count both its text and its structured copy.
const (
	// ResultBytes is the most JSON in a result.
	ResultBytes = 40_000
	// PageBytes is the most JSON in one page of a list, which leaves room for the rest of its result.
	PageBytes = 30_000
)

// newestLast names the lists that lose their start rather than their end. A page's reply has none of them.
var newestLast = []string{"deploys", "events", "history", "logs", "notes", "withheld"}

// fitted cuts a result that a client would cut blindly, and says in left_out how many items each list has lost.
// It comes after masking, since a secret that has been cut is no longer recognised.
func fitted(result value.Value) value.Value {
	const noticeBytes = 2000
	// A call's reply has been limited in characters, which suits every language, so it is counted in those.
	reply := result.Get("reply").String()
	room := ResultBytes + len(reply) - utf8.RuneCountInString(reply)
	if size(result) <= room {
		return result
	}
	short, lost := Cut(result, room-noticeBytes)
	if size(lost) > noticeBytes/2 {
		lost = value.Value{}
	}
	return short.With("clipped", value.Boolean(true)).With("left_out", lost)
}

// Cut returns v within room bytes of JSON, and by path the number of items or members that were left out.
// Small parts stay whole, and the large ones share the rest of the room.
func Cut(v value.Value, room int) (short, lost value.Value) {
	var c cutter
	short = c.cut(v, "", room)
	return short, c.lost
}

type cutter struct{ lost value.Value }

func size(v value.Value) int { return len(v.String()) }

func (c *cutter) cut(v value.Value, path string, room int) value.Value {
	switch {
	case size(v) <= room:
		return v
	case v.Kind() == value.List:
		return c.list(v.Items(), path, room)
	case v.Kind() == value.Object:
		return c.object(v.Members(), path, room)
	default:
		const quotesAndMark = len(`"…"`)
		return value.Text(Start(v.Plain(), room-quotesAndMark) + "…")
	}
}

func (c *cutter) lose(path string, count int) {
	if count > 0 {
		c.lost = c.lost.With(path, value.Int(count))
	}
}

// list keeps whole items, or a part of the first if that alone is too large.
func (c *cutter) list(items []value.Value, path string, room int) value.Value {
	items = slices.Clone(items)
	backward := slices.Contains(newestLast, path[strings.LastIndex(path, ".")+1:]) && !strings.Contains(path, "reply.")
	if backward {
		slices.Reverse(items)
	}
	count, used := 0, len("[]")
	for ; count < len(items); count++ {
		if used += size(items[count]) + len(","); used > room {
			break
		}
	}
	if count == 0 && room >= leastShare {
		count, items[0] = 1, c.cut(items[0], path+"[0]", room-len("[]"))
	}
	if c.lose(path, len(items)-count); backward {
		slices.Reverse(items[:count])
	}
	return value.ListOf(items[:count]...)
}

// leastShare is the least room in which a part is worth showing.
const leastShare = 64

// object keeps as many members as can each have the least share.
func (c *cutter) object(members []value.Member, path string, room int) value.Value {
	var sizes, smallestFirst []int
	room -= len("{}")
	for needed, i := 0, 0; i < len(members); i++ {
		key, own := size(value.Text(members[i].Key))+len(":,"), size(members[i].Value)
		if needed += min(own, leastShare); needed > room-key {
			break
		}
		room, sizes, smallestFirst = room-key, append(sizes, own), append(smallestFirst, i)
	}
	c.lose(path, len(members)-len(sizes))
	members = slices.Clone(members[:len(sizes)])
	slices.SortStableFunc(smallestFirst, func(a, b int) int { return cmp.Compare(sizes[a], sizes[b]) })
	for done, i := range smallestFirst {
		m := &members[i]
		m.Value = c.cut(m.Value, value.KeyPath(path, m.Key), room/(len(members)-done))
		room -= size(m.Value)
	}
	return value.ObjectOf(members...)
}

// Start returns the whole characters at the start of text that take at most room bytes inside a JSON string.
func Start(text string, room int) string {
	for i, r := range text {
		if room -= size(value.Text(string(r))) - len(`""`); room < 0 {
			return text[:i]
		}
	}
	return text
}
