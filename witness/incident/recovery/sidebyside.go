package recovery

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Live is the name of the live session beside forks.
const Live = "live"

// OrderByChecks says how forks are ranked with no incident section.
const OrderByChecks = "with no incident section, ranked by the fewest breached checks, then the most that hold"

const mostDifferences = 100

// Side is one session's observed state.
type Side struct {
	Name  string
	State witness.Observation
}

// Differences lists the paths on which any side differs from the first, with each side's value.
func Differences(sides []Side) []record.Difference {
	var paths []string
	for i, side := range sides {
		// A root that the first side cannot read may still differ between the others.
		for _, other := range sides[:i] {
			for _, change := range portable(other.State).Changes(portable(side.State)) {
				if len(paths) < mostDifferences && !slices.Contains(paths, change.Path) {
					paths = append(paths, change.Path)
				}
			}
		}
	}
	var differences []record.Difference
	for _, text := range paths {
		path, err := value.ParsePath(text)
		if err != nil {
			continue
		}
		values := value.ObjectOf()
		for _, side := range sides {
			reading := side.State.Reading(path.Root())
			values = values.With(side.Name, path.Select(value.ObjectOf(value.Field(reading.Name, reading.Value))))
		}
		differences = append(differences, record.Difference{Path: text, Values: values})
	}
	return differences
}

// Diverged lists where a fork's state is not its parent's. Roots that the fork cannot read count only if it should.
func Diverged(parent, fork witness.Observation, readsBackend bool) []string {
	var paths []string
	for _, change := range portable(parent).Changes(portable(fork)) {
		paths = append(paths, change.Path)
	}
	for _, reading := range fork.Stable() {
		if reading.Unavailable != "" && parent.Reading(reading.Name).Unavailable == "" &&
			(readsBackend || reading.Grade == witness.GradeBrowser) {
			paths = append(paths, reading.Name+" (unavailable)")
		}
	}
	return paths[:min(len(paths), mostDifferences)]
}

// portable drops what moves by itself, and the origin, which a twin never shares.
func portable(state witness.Observation) witness.Observation {
	stable := state.Stable()
	for i, reading := range stable {
		if address, err := url.Parse(reading.Value.Get("url").Str()); reading.Name == check.PageRoot &&
			reading.Unavailable == "" && err == nil {
			stable[i].Value = reading.Value.With("url",
				value.Text(address.Path[strings.LastIndex(address.Path, "/")+1:]+"#"+address.Fragment))
		}
	}
	return stable
}

// RankByChecks orders forks by their checks, the best first.
func RankByChecks(forks []record.Ranked) {
	count := func(fork record.Ranked, outcome witness.Outcome) int {
		return len(slices.DeleteFunc(slices.Clone(fork.Checks), func(r witness.CheckResult) bool {
			return r.Outcome != outcome
		}))
	}
	slices.SortStableFunc(forks, func(a, b record.Ranked) int {
		return cmp.Or(count(a, witness.Breached)-count(b, witness.Breached), count(b, witness.Held)-count(a, witness.Held))
	})
	for i, fork := range forks {
		forks[i].Rank, forks[i].Reason = i+1, fmt.Sprintf("%d of %d checks hold", count(fork, witness.Held), len(fork.Checks))
		if len(fork.Checks) == 0 {
			forks[i].Reason = "the contract has no checks to rank by"
		}
	}
}
