package value

import (
	"regexp"
	"slices"
)

// NoRow is what MatchRows gives for a row that is new.
const NoRow = -1

// idKeys name a row for good: two rows that differ in one are not the same row.
var idKeys = []string{"id", "_id", "uuid", "ID", "Id", "uid", "guid", "pk"}

// IsRow reports whether v is an object with an id, such as a stored row.
func (v Value) IsRow() bool { return rowID(v) != "" }

// These often name a row, but may be edited like any other member.
var (
	referenceKey = regexp.MustCompile(`(?:[_-]id|I[dD]|^sku|^slug|^key)$`)
	labelKey     = regexp.MustCompile(`(?i)(?:name|title|label|text|email)$`)
)

// MatchRows returns, for each row of after, the index of the same row in before, or NoRow. Rows are the same by
// content, by id, by a member that tells them from all others, or else by standing between the same neighbours.
func MatchRows(before, after []Value) []int {
	return matchRows(before, after, ListOf(before...), ListOf(after...))
}

// matchRows is MatchRows for the middles of two lists whose other rows are the same.
func matchRows(before, after []Value, lists ...Value) []int {
	m := rowMatch{lists: lists, before: before, after: after, was: slices.Repeat([]int{NoRow}, len(after)),
		taken: make([]bool, len(before))}
	shorter, start := min(len(before), len(after)), 0
	for ; start < shorter && Equal(before[start], after[start]); start++ {
		m.pair(start, start)
	}
	for n := 1; n <= shorter-start && Equal(before[len(before)-n], after[len(after)-n]); n++ {
		m.pair(len(before)-n, len(after)-n)
	}
	if m.paired < shorter && max(len(before), len(after))-m.paired == 1 {
		// The commonest change is an edit of one row, which stands where it stood.
		m.pairBy(rowID)
		m.pairByPlace()
	}
	if m.paired < shorter {
		m.pairBy(func(row Value) string { return string(row.appendCanonical(nil)) })
		m.pairBy(rowID)
	}
	if m.paired < shorter {
		for _, key := range m.tellingKeys() {
			if m.paired < shorter {
				m.pairByUnique(key)
			}
		}
		m.pairByPlace()
	}
	return m.was
}

type rowMatch struct {
	lists         []Value
	before, after []Value
	was           []int
	taken         []bool
	paired        int
}

func (m *rowMatch) pair(old, now int) {
	m.was[now], m.taken[old] = old, true
	m.paired++
}

// pairBy pairs the rows left over that have the same name, in order. A row named "" is left.
func (m *rowMatch) pairBy(name func(row Value) string) {
	waiting := map[string][]int{}
	for old, row := range m.before {
		if !m.taken[old] {
			key := name(row)
			waiting[key] = append(waiting[key], old)
		}
	}
	for now, row := range m.after {
		if m.was[now] != NoRow {
			continue
		}
		if key := name(row); key != "" && len(waiting[key]) > 0 {
			m.pair(waiting[key][0], now)
			waiting[key] = waiting[key][1:]
		}
	}
}

func rowID(row Value) string {
	for _, key := range idKeys {
		if id := row.Get(key); id.kind > Bool {
			return string(id.appendCanonical([]byte(key)))
		}
	}
	return ""
}

// tellingKeys lists the members that may tell apart the rows that have no id, the likeliest first.
func (m *rowMatch) tellingKeys() []string {
	const mostKeys = 8
	for old, row := range m.before {
		if m.taken[old] || row.kind != Object || rowID(row) != "" {
			continue
		}
		keys := make([][]string, 3)
		for _, member := range row.Members() {
			switch {
			case referenceKey.MatchString(member.Key):
				keys[0] = append(keys[0], member.Key)
			case labelKey.MatchString(member.Key):
				keys[1] = append(keys[1], member.Key)
			case member.Value.kind == String:
				keys[2] = append(keys[2], member.Key)
			}
		}
		all := slices.Concat(keys...)
		return all[:min(len(all), mostKeys)]
	}
	return nil
}

func (m *rowMatch) pairByUnique(key string) {
	name := func(row Value) string {
		if member := row.Get(key); member.kind > Bool && rowID(row) == "" {
			return string(member.appendCanonical(nil))
		}
		return ""
	}
	// shared has the names of the rows left over, and says which of them two rows of one list have.
	shared := map[string]bool{}
	for old, row := range m.before {
		if !m.taken[old] {
			shared[name(row)] = false
		}
	}
	if delete(shared, ""); len(shared) == 0 {
		return
	}
	for _, list := range m.lists {
		seen := map[string]bool{}
		for _, row := range list.All() {
			text := string(row.Get(key).appendCanonical(nil))
			if _, left := shared[text]; left && rowID(row) == "" {
				shared[text], seen[text] = shared[text] || seen[text], true
			}
		}
	}
	m.pairBy(func(row Value) string {
		if text := name(row); !shared[text] {
			return text
		}
		return ""
	})
}

// pairByPlace takes a row that stands where another stood as that one, edited.
func (m *rowMatch) pairByPlace() {
	next := 0
	for now, row := range m.after {
		if m.was[now] == NoRow && next < len(m.before) && !m.taken[next] && (rowID(row) == "" || rowID(m.before[next]) == "") {
			m.pair(next, now)
		}
		if m.was[now] != NoRow {
			next = m.was[now] + 1
		}
	}
}

// appendCanonical writes v so that two values give the same bytes exactly when they are Equal.
func (v Value) appendCanonical(out []byte) []byte {
	switch v.kind {
	case Number:
		number, ok := v.Decimal()
		if !ok {
			return append(out, v.text...)
		}
		if number.IsZero() {
			return append(out, '0')
		}
		number.Reduce(number)
		return number.Append(out, 'e')
	case List:
		out = append(out, '[')
		for _, item := range v.All() {
			out = append(item.appendCanonical(out), ',')
		}
		return append(out, ']')
	case Object:
		out = append(out, '{')
		for _, m := range v.sortedMembers() {
			out = append(m.Value.appendCanonical(appendQuoted(out, m.Key)), ',')
		}
		return append(out, '}')
	default:
		return v.appendJSON(out)
	}
}
