package suite

import (
	"slices"

	"crosscheck/data/ledger"
)

// schedule says which item may start next. Items that need the same turn run one at a time, in the suite's order.
type schedule struct {
	turns [][]turn
	// queues lists, for each turn, the items that need it and have not ended.
	queues  map[turn][]int
	waiting []int
}

func newSchedule(items []Item, db *ledger.Ledger, options Options) *schedule {
	s := &schedule{queues: map[turn][]int{}}
	for i, item := range items {
		turns := slices.Compact(slices.Sorted(slices.Values(turnsOf(scenarioOf(item, db, options), options.Jobs > 0))))
		for _, t := range turns {
			s.queues[t] = append(s.queues[t], i)
		}
		s.turns, s.waiting = append(s.turns, turns), append(s.waiting, i)
	}
	return s
}

// start returns the first waiting item that has all of its turns.
func (s *schedule) start() (item int, ok bool) {
	for at, item := range s.waiting {
		if !slices.ContainsFunc(s.turns[item], func(t turn) bool { return s.queues[t][0] != item }) {
			s.waiting = slices.Delete(s.waiting, at, at+1)
			return item, true
		}
	}
	return 0, false
}

// end passes an item's turns on.
func (s *schedule) end(item int) {
	for _, t := range s.turns[item] {
		s.queues[t] = s.queues[t][1:]
	}
}
