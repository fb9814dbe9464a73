package ledger

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// Of an ambiguous prefix's runs, this many are named.
const runsNamed = 4

// FindRun returns the id of the one run that starts with prefix. "last" is the last to start that is not a fork's.
func (l *Ledger) FindRun(prefix string) (string, error) {
	if prefix == "last" {
		for e, err := range l.Entries(Query{Kinds: []record.Kind{record.KindRunStarted}, Newest: true, Live: true, Limit: 1}) {
			return e.Run, err
		}
		return "", problem.New(errors.New("the ledger has no runs yet"), hintFirstRun)
	}
	runs, err := l.runsStartingWith(prefix)
	switch {
	case err != nil:
		return "", l.explain(err)
	case len(runs) == 0 || prefix == "":
		return "", problem.New(fmt.Errorf("no run's id starts with %q", prefix),
			"`crosscheck runs` lists them, and `last` names the latest")
	case len(runs) == 1 || runs[0] == prefix:
		return runs[0], nil
	default:
		return "", problem.New(fmt.Errorf("several runs' ids start with %q", prefix),
			"type more of the id, as in "+strings.Join(runs, ", "))
	}
}

// runsStartingWith hops through the index from id to id, however many entries each run has.
func (l *Ledger) runsStartingWith(prefix string) ([]string, error) {
	var runs []string
	for from := prefix; len(runs) < runsNamed; {
		var run string
		err := l.readers.QueryRow(`SELECT run FROM entries WHERE run <> '' AND run >= ? ORDER BY run LIMIT 1`, from).Scan(&run)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return nil, err
		}
		if run == "" || !strings.HasPrefix(run, prefix) {
			break
		}
		runs, from = append(runs, run), run+"\x01"
	}
	return runs, nil
}

// CountCalls counts a run's calls, but for the page's own. It reads no payload.
func (l *Ledger) CountCalls(run string) (calls int, err error) {
	err = l.readers.QueryRow(
		`SELECT count(*) FROM entries WHERE run <> '' AND run = ?1 AND +kind = ?2 AND actor <> ?3 AND actor NOT GLOB ?3 || ':*'`,
		run, string(record.KindCallStarted), string(witness.Page)).Scan(&calls)
	return calls, l.explain(err)
}
