package value

import "slices"

// someRows are rows of a list, with their indexes in it.
type someRows struct {
	rows    []Value
	indexes []int
	// next is the index of the list's next row.
	next int
}

func (s *someRows) take(lists ...Value) {
	for _, list := range lists {
		s.rows, s.indexes = slices.Grow(s.rows, list.Len()), slices.Grow(s.indexes, list.Len())
		for _, row := range list.All() {
			s.rows, s.indexes, s.next = append(s.rows, row), append(s.indexes, s.next), s.next+1
		}
	}
}

// unsharedRows returns the rows of two lists that must be compared, which leaves out most parts that they share.
func unsharedRows(before, after Value) (was, now someRows) {
	const manyRows = 20_000
	before, after, was.next = withoutSharedStart(before, after)
	now.next = was.next
	for spare := 0; ; spare = 2*spare + 1 {
		a, b := withoutSharedEnd(before, after, spare)
		was, now := was, now
		if a.InParts() && b.InParts() && min(a.Len(), b.Len()) > manyRows {
			takeAroundChanges(&was, &now, a.parts(), b.parts())
		} else {
			was.take(a)
			now.take(b)
		}
		// Rows are paired from the start first, so the first that differs must be among those left.
		n := min(len(was.rows), len(now.rows))
		if a.count == before.count || !slices.EqualFunc(was.rows[:n], now.rows[:n], Equal) {
			return was, now
		}
	}
}

// takeAroundChanges takes only the first part of each stretch that a and b share. That one shows what has moved past it.
func takeAroundChanges(was, now *someRows, a, b []Value) {
	for len(a)+len(b) > 0 {
		i, j := nextShared(a, b)
		i, j = min(i+1, len(a)), min(j+1, len(b))
		was.take(a[:i]...)
		now.take(b[:j]...)
		for a, b = a[i:], b[j:]; len(a) > 0 && len(b) > 0 && identical(a[0], b[0]); a, b = a[1:], b[1:] {
			was.next, now.next = was.next+a[0].Len(), now.next+b[0].Len()
		}
	}
}

// nextShared finds the nearest parts that are the same, and gives the ends of a and b if none are near.
func nextShared(a, b []Value) (i, j int) {
	const farthest = 128
	for distance := range farthest {
		for i := range distance + 1 {
			if j := distance - i; i < len(a) && j < len(b) && identical(a[i], b[j]) {
				return i, j
			}
		}
	}
	return len(a), len(b)
}
