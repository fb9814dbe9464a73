package upkeep

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// PruneOptions says what to prune.
type PruneOptions struct {
	// Before is the time that all of a run's entries must be older than. It is required.
	Before time.Time
	// DryRun changes nothing, and works on a ledger that is open only for reading.
	DryRun bool
}

// PruneResult is what was pruned, or in a dry run would be.
type PruneResult struct {
	Before time.Time `json:"before"`
	DryRun bool      `json:"dry_run"`
	// Runs includes those of forks, and Size measures their payloads.
	Runs []string `json:"runs"`
	ledger.Size
	// Freed is by how many bytes the database shrank.
	Freed int64  `json:"freed_bytes"`
	Kept  []Kept `json:"kept"`
}

// Kept is a run that is old enough, and stays.
type Kept struct {
	Run    string `json:"run"`
	Reason string `json:"reason"`
}

// family is a run and its forks' runs, which go or stay together.
type family []record.Scope

var errStays = errors.New("the run stays")

// Prune drops the payloads of whole old runs that nothing depends on, and records that as actor.
// If it is cut short, the ledger is intact and the next call finishes the work.
func Prune(store *ledger.Ledger, actor witness.Actor, opts PruneOptions) (PruneResult, error) {
	if opts.Before.IsZero() {
		return PruneResult{}, problem.New(errors.New("pruning needs an age"), "give one, as in --older-than 30d")
	}
	p := &pruner{store: store, actor: actor, holds: newHolds(store),
		PruneResult: PruneResult{Before: opts.Before, DryRun: opts.DryRun, Runs: []string{}, Kept: []Kept{}}}
	families, err := p.families()
	if err == nil {
		err = p.holds.catchUp()
	}
	for i := 0; err == nil && i < len(families); i++ {
		err = p.prune(*families[i])
	}
	if err == nil && !opts.DryRun {
		p.Freed, err = store.Compact()
	}
	return p.PruneResult, err
}

type pruner struct {
	PruneResult
	store    *ledger.Ledger
	actor    witness.Actor
	holds    *holds
	verified bool
}

// families lists the runs that started in time and are not yet pruned.
func (p *pruner) families() (families []*family, err error) {
	type seat struct{ owner, session string }
	current := map[seat]*family{}
	for e, err := range p.store.Entries(ledger.Query{Kinds: []record.Kind{record.KindRunStarted}}) {
		if err != nil {
			return nil, err
		}
		delete(current, seat{e.Owner, e.Session})
		started, ok := record.Decode[record.RunStarted](e)
		if parent := current[seat{e.Owner, started.Parent}]; started.Parent != "" && parent != nil {
			*parent = append(*parent, e.Scope)
		} else if ok && e.Run != "" && e.Time.Before(p.Before) {
			own := &family{e.Scope}
			families, current[seat{e.Owner, e.Session}] = append(families, own), own
		}
	}
	return families, nil
}

func (p *pruner) prune(runs family) error {
	err := p.judge(runs)
	var size ledger.Size
	for i := 0; err == nil && i < len(runs); i++ {
		var one ledger.Size
		one, err = p.store.SizeOf(runs[i].Run)
		size.Entries, size.Bytes = size.Entries+one.Entries, size.Bytes+one.Bytes
	}
	if err == nil && !p.DryRun {
		err = p.commit(runs)
	}
	if errors.Is(err, errStays) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, scope := range runs {
		p.Runs = append(p.Runs, scope.Run)
	}
	p.Entries, p.Bytes = p.Entries+size.Entries, p.Bytes+size.Bytes
	return nil
}

func (p *pruner) commit(runs family) error {
	// Pruning an edited payload would hide the edit.
	if !p.verified {
		v, err := p.store.Verify()
		if err != nil {
			return err
		}
		if p.verified = v.Intact; !v.Intact {
			return problem.New(fmt.Errorf("%w, so nothing is pruned: %s", ledger.ErrAltered, v.Problem), v.Hint)
		}
	}
	// It is judged again under the write lock, since a claim may have cited it meanwhile.
	return p.store.Prune(func(ledger.Reader) error { return p.judge(runs) }, p.actor, p.Before, runs...)
}

// judge returns errStays unless every one of the runs may go.
func (p *pruner) judge(runs family) error {
	if err := p.holds.catchUp(); err != nil {
		return err
	}
	reason := ""
	for _, scope := range runs {
		last, err := p.newest(ledger.Query{Run: scope.Run})
		if err != nil {
			return err
		}
		if last.Kind == ledger.KindPruned || !last.Time.Before(p.Before) {
			return errStays
		}
		reason = cmp.Or(reason, p.holds.reasons[scope.Run])
		if !p.store.Alive(last.Owner) {
			continue
		}
		if end, err := p.newest(ledger.Query{Run: scope.Run, Kinds: []record.Kind{record.KindRunEnded}}); err != nil {
			return err
		} else if end.Seq == 0 {
			reason = "it is still running"
		}
	}
	if reason == "" {
		return nil
	}
	p.Kept = append(p.Kept, Kept{runs[0].Run, reason})
	return errStays
}

// newest returns the last entry that q picks, or the zero Entry.
func (p *pruner) newest(q ledger.Query) (record.Entry, error) {
	q.Newest, q.Limit = true, 1
	for e, err := range p.store.Entries(q) {
		return e, err
	}
	return record.Entry{}, nil
}
