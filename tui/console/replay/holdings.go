package replay

import (
	"errors"
	"slices"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	runnerclaims "crosscheck/runner/claims"
	"crosscheck/runner/evals"
	"crosscheck/runner/server/credentials"
	"crosscheck/witness"
	"crosscheck/witness/claims"
	"crosscheck/witness/compare"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
	"crosscheck/witness/trials"
)

// Holdings answers the Runs, Trials, Review and Admin tabs from what has been played. It is safe for concurrent use.
type Holdings struct{ Player *Player }

// Scenarios lists none, since a recording holds no files.
func (Holdings) Scenarios() ([]evals.Listed, error) { return nil, nil }

// Runs lists none, since the console's own board has every run that has been played.
func (Holdings) Runs(int) ([]report.Run, error) { return nil, nil }

// Disk is unmeasured, since a recording has no ledger.
func (Holdings) Disk() (ledger.Disk, error) { return ledger.Disk{}, nil }

// Diff refuses: the key that marks a run pauses a replay.
func (Holdings) Diff(a, b string) (compare.Diff, error) {
	return compare.Diff{}, problem.New(errors.New("a replay compares no runs"), "use crosscheck diff "+a+" "+b)
}

// Benchmarks returns the newest first.
func (h Holdings) Benchmarks() ([]trials.Benchmark, error) {
	benchmarks := trials.Fold(h.Player.Played())
	slices.Reverse(benchmarks)
	return benchmarks, nil
}

// Workspace returns the claims as they stood.
func (h Holdings) Workspace() (runnerclaims.Workspace, error) {
	book, played := claims.NewBook(), h.Player.Played()
	for _, entry := range played {
		book.Apply(entry)
	}
	return runnerclaims.Workspace{Claims: book.At(played[len(played)-1].Time), Policy: book.Policy,
		Drafts: book.Drafts, Activity: book.Activity}, nil
}

// Credentials returns those that had been issued.
func (h Holdings) Credentials() ([]agent.Credential, error) {
	return credentials.Fold(h.Player.Played()), nil
}

// Evidence returns the entry that an id cites. A call's id cites its result.
func (h Holdings) Evidence(id witness.EvidenceID) (record.Entry, error) {
	for _, entry := range h.Player.entries {
		if ended, ok := record.Decode[record.CallEnded](entry); ok && ended.CallID == id {
			return entry, nil
		}
	}
	return h.Player.Entry(id)
}
