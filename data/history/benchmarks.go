package history

import (
	"errors"
	"fmt"
	"slices"

	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/trials"
)

// ErrNoBenchmark is Benchmark's error for an id that names none.
var ErrNoBenchmark = errors.New("the ledger has no benchmark")

// Benchmarks folds the latest benchmarks, the newest first. A limit of 0 is none.
func Benchmarks(store ledger.Reader, limit int) ([]trials.Benchmark, error) {
	benchmarks, err := foldBenchmarks(store, ledger.Query{Newest: true, Limit: limit})
	slices.Reverse(benchmarks)
	return benchmarks, err
}

// Benchmark folds one benchmark. The id "last" is the last to start.
func Benchmark(store ledger.Reader, id witness.EvidenceID) (trials.Benchmark, error) {
	starts := ledger.Query{Newest: true, Limit: 1}
	seq, valid := record.SeqOf(id)
	if valid {
		starts.After, starts.Before = seq-1, seq+1
	}
	if valid || id == "last" {
		found, err := foldBenchmarks(store, starts)
		if err != nil {
			return trials.Benchmark{}, err
		}
		if len(found) == 1 && (!valid || found[0].ID == id) {
			return found[0], nil
		}
	}
	return trials.Benchmark{}, problem.New(fmt.Errorf("%w %q", ErrNoBenchmark, id), "crosscheck benchmarks lists them")
}

// foldBenchmarks takes a query that puts the newest first.
func foldBenchmarks(store ledger.Reader, starts ledger.Query) ([]trials.Benchmark, error) {
	starts.Kinds = []record.Kind{record.KindBenchmarkStarted}
	var entries []record.Entry
	for entry, err := range store.Entries(starts) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	if len(entries) == 0 {
		return []trials.Benchmark{}, nil
	}
	slices.Reverse(entries)
	for entry, err := range store.Entries(ledger.Query{After: entries[0].Seq, Kinds: []record.Kind{record.KindTrialEnded}}) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	// Without this, dropping a failed trial's payload would raise the rate.
	if at := slices.IndexFunc(entries, func(e record.Entry) bool { return e.Payload == nil }); at >= 0 {
		return nil, problem.New(fmt.Errorf("%w: entry %s has lost its payload", ledger.ErrAltered, entries[at].ID()),
			"crosscheck verify says more")
	}
	return trials.Fold(entries), nil
}
