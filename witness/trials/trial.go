// Package trials gathers the ledger's trials into benchmarks, and works out their statistics. Start with Fold.
package trials

import (
	"cmp"
	"slices"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

// Benchmark is a set of trials with its statistics. Its fields are only ever added to.
type Benchmark struct {
	ID      witness.EvidenceID `json:"id"`
	Name    string             `json:"name"`
	Key     string             `json:"key,omitempty"`
	Started time.Time          `json:"started,omitzero"`
	Planned int                `json:"planned"`
	// Rows is how many rows an imported report has.
	Rows int `json:"rows,omitempty"`
	// Groups has one for each scenario, agent and kind, and Totals one for each agent and kind.
	Groups []Group             `json:"groups"`
	Totals []Group             `json:"totals"`
	Trials []record.TrialEnded `json:"trials"`
}

// Fold returns the benchmarks that start among entries, oldest first. Entries are in ledger order.
func Fold(entries []record.Entry) []Benchmark {
	trials := map[witness.EvidenceID][]record.TrialEnded{}
	for _, e := range entries {
		if ended, ok := record.Decode[record.TrialEnded](e); ok {
			trials[ended.Benchmark] = append(trials[ended.Benchmark], ended)
		}
	}
	benchmarks := []Benchmark{}
	for _, e := range entries {
		if started, ok := record.Decode[record.BenchmarkStarted](e); ok {
			b := Benchmark{ID: e.ID(), Name: started.Name, Key: started.Key, Started: e.Time,
				Planned: started.Planned, Rows: started.Rows}
			benchmarks = append(benchmarks, b.With(trials[b.ID]...))
		}
	}
	return benchmarks
}

// With returns the benchmark with more trials. One replaces an earlier with its scenario, agent, kind and number.
// Trials end in any order, so they and the groups are sorted by name.
func (b Benchmark) With(more ...record.TrialEnded) Benchmark {
	trials := append(append([]record.TrialEnded{}, b.Trials...), more...)
	slices.Reverse(trials)
	slices.SortStableFunc(trials, compare)
	b.Trials = slices.CompactFunc(trials, func(x, y record.TrialEnded) bool { return compare(x, y) == 0 })
	b.Groups = groupBy(b.Trials, keyOf)
	b.Totals = groupBy(b.Trials, func(t record.TrialEnded) key { return key{agent: t.Agent, kind: t.From} })
	for i, total := range b.Totals {
		b.Totals[i].PassK = meanPassK(total, b.Groups)
	}
	return b
}

// Beside returns the trials of two benchmarks as one. Nothing says that two scenarios of one name were the same,
// so where an agent has tried that name in both, the other's is renamed after its source.
func (b Benchmark) Beside(other Benchmark, source string) Benchmark {
	taken := map[key]bool{}
	for _, t := range b.Trials {
		taken[keyOf(t)] = true
	}
	more := slices.Clone(other.Trials)
	for i := range more {
		for taken[keyOf(more[i])] {
			more[i].Scenario += " (" + source + ")"
		}
	}
	both := Benchmark{ID: "merged", Name: b.Name, Planned: b.Planned + other.Planned, Rows: b.Rows + other.Rows,
		Trials: b.Trials}
	if other.Name != b.Name {
		both.Name += "; " + other.Name
	}
	return both.With(more...)
}

type key struct {
	scenario, agent string
	kind            record.TrialKind
}

func keyOf(t record.TrialEnded) key { return key{t.Scenario, t.Agent, t.From} }

func (k key) compare(other key) int {
	return cmp.Or(cmp.Compare(k.scenario, other.scenario), cmp.Compare(k.agent, other.agent), cmp.Compare(k.kind, other.kind))
}

func compare(x, y record.TrialEnded) int {
	return cmp.Or(keyOf(x).compare(keyOf(y)), cmp.Compare(x.Number, y.Number))
}

func groupBy(trials []record.TrialEnded, keyFor func(record.TrialEnded) key) []Group {
	var keys []key
	members := map[key][]record.TrialEnded{}
	for _, t := range trials {
		k := keyFor(t)
		if members[k] == nil {
			keys = append(keys, k)
		}
		members[k] = append(members[k], t)
	}
	slices.SortFunc(keys, key.compare)
	groups := make([]Group, len(keys))
	for i, k := range keys {
		groups[i] = summarise(k, members[k])
	}
	return groups
}

// Outline is a benchmark as a list shows it: with its totals, and without its groups and trials.
type Outline struct {
	ID      witness.EvidenceID `json:"id"`
	Name    string             `json:"name"`
	Started time.Time          `json:"started,omitzero"`
	Planned int                `json:"planned"`
	Ended   int                `json:"ended"`
	Totals  []Group            `json:"totals"`
}

// Outlines outlines each benchmark.
func Outlines(benchmarks ...Benchmark) []Outline {
	outlines := make([]Outline, len(benchmarks))
	for i, b := range benchmarks {
		outlines[i] = Outline{b.ID, b.Name, b.Started, b.Planned, len(b.Trials), b.Totals}
	}
	return outlines
}

// Failed lists the counted trials whose run failed.
func (b Benchmark) Failed() []record.TrialEnded {
	return slices.DeleteFunc(slices.Clone(b.Trials), func(t record.TrialEnded) bool {
		return t.Standing != record.Counted || t.Verdict != witness.Failed
	})
}

// Apart lists the trials that are in no rate.
func (b Benchmark) Apart() []record.TrialEnded {
	return slices.DeleteFunc(slices.Clone(b.Trials), func(t record.TrialEnded) bool { return t.Standing == record.Counted })
}
