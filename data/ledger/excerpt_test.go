package ledger

import (
	"errors"
	"testing"
)

func TestAnEditedEntryIsNotRead(t *testing.T) {
	for _, edit := range []string{`payload = '{}'`, `actor = 'operator'`} {
		v := newVictim(t)
		execute(t, v.db, `UPDATE entries SET `+edit+` WHERE seq = 2`)
		_, err := v.Entry(2)
		wantProblem(t, err, "e2 was edited")
	}
}

func TestAnExcerptNeedsAnIntactLedger(t *testing.T) {
	v := newVictim(t)
	entries := all(t, v, Query{After: 3})
	excerpt, err := v.Excerpt(entries)
	if err != nil || len(excerpt) != 2 || excerpt[0].Fault() != "" || excerpt[1].Previous != excerpt[0].Link {
		t.Fatalf("got %+v, %v", excerpt, err)
	}
	v.rechain(t)
	if _, err := v.Excerpt(entries); !errors.Is(err, ErrAltered) {
		t.Fatalf("a history whose hashes were computed again gave %v", err)
	}
}
