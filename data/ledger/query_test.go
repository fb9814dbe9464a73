package ledger

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestQueriesAgreeWithAPlainFilter(t *testing.T) {
	home := t.TempDir()
	writers := []*Ledger{opened(t, Open, home), opened(t, Open, home)}
	names := []string{"", "a", "b"}
	var stored []record.Entry
	for _, l := range writers {
		batch := make([]record.Entry, pageEntries+30)
		for i := range batch {
			batch[i] = note("x")
			batch[i].Scope = record.Scope{Session: names[i%3], Run: names[i/3%3], Fork: names[i/9%3]}
			batch[i].Kind, batch[i].Actor = record.Kind(names[1+i%2]), witness.Actor(names[i/27%3])
		}
		stored = append(stored, add(t, l, batch...)...)
	}
	rapid.Check(t, func(r *rapid.T) {
		name := rapid.SampledFrom([]string{"", "", "", "", "", "a", "b"})
		bound := rapid.OneOf(rapid.Just(0), rapid.IntRange(0, len(stored)+2))
		q := Query{
			After: int64(bound.Draw(r, "after")), Before: int64(bound.Draw(r, "before")), Limit: bound.Draw(r, "limit"),
			Session: name.Draw(r, "session"), Run: name.Draw(r, "run"), Fork: name.Draw(r, "fork"),
			Actor:  witness.Actor(name.Draw(r, "actor")),
			Owner:  rapid.SampledFrom([]string{"", "", writers[1].Owner()}).Draw(r, "owner"),
			Kinds:  rapid.SliceOfN(rapid.SampledFrom([]record.Kind{"a", "b", "c"}), 0, 3).Draw(r, "kinds"),
			Newest: rapid.Bool().Draw(r, "newest"),
		}
		fits := func(wanted, has string) bool { return wanted == "" || wanted == has }
		want := slices.DeleteFunc(slices.Clone(stored), func(e record.Entry) bool {
			return e.Seq <= q.After || q.Before != 0 && e.Seq >= q.Before ||
				len(q.Kinds) > 0 && !slices.Contains(q.Kinds, e.Kind) ||
				!fits(q.Session, e.Session) || !fits(q.Run, e.Run) || !fits(q.Fork, e.Fork) ||
				!fits(q.Owner, e.Owner) || !fits(string(q.Actor), string(e.Actor))
		})
		if q.Newest {
			slices.Reverse(want)
		}
		if q.Limit > 0 {
			want = want[:min(len(want), q.Limit)]
		}
		if got := all(t, writers[0], q); !slices.EqualFunc(got, want, func(a, b record.Entry) bool { return a.Seq == b.Seq }) {
			r.Fatalf("%+v gave %d entries, want %d", q, len(got), len(want))
		}
	})
}

func TestALoopMayAppendAndStillEnds(t *testing.T) {
	l := opened(t, Open, t.TempDir())
	large := note(strings.Repeat("x", pageBytes/2))
	add(t, l, large, large, large)
	seen := 0
	for _, err := range l.Entries(Query{}) {
		check(t, err)
		if seen++; seen > 3 {
			t.Fatal("the loop reads its own entries")
		}
		add(t, l, note("more"))
	}
	if head, err := l.Head(); head != 6 || err != nil {
		t.Fatalf("Head = %d, %v", head, err)
	}
}

func TestQueriesUseTheNarrowestIndex(t *testing.T) {
	l := opened(t, Open, t.TempDir())
	kinds := []record.Kind{"a", "b"}
	for index, q := range map[string]Query{
		"entries_by_fork":    {Fork: "f", Run: "r"},
		"entries_by_run":     {Run: "r", Session: "s", Kinds: kinds, Before: 9},
		"entries_by_session": {Session: "s", Actor: "a", Newest: true},
		"entries_by_kind":    {Kinds: kinds, Owner: "o", Before: 9},
		"entries_by_actor":   {Actor: "a"},
	} {
		query, args := q.statement(1)
		rows, err := l.readers.Query("EXPLAIN QUERY PLAN "+query, args...)
		check(t, err)
		var plan, step string
		for rows.Next() {
			check(t, rows.Scan(new(int), new(int), new(int), &step))
			plan += step + "\n"
		}
		check(t, rows.Err())
		if !strings.Contains(plan, index) || strings.Contains(plan, "SCAN") {
			t.Errorf("want %s in:\n%s", index, plan)
		}
	}
}

func TestFindRun(t *testing.T) {
	l := opened(t, Open, t.TempDir())
	_, err := l.FindRun("last")
	wantProblem(t, err, "no runs yet")
	for _, id := range []string{"ab", "abc", "zz9", "ad1"} {
		started := note("x")
		started.Kind, started.Run = record.KindRunStarted, id
		add(t, l, started, started, note("in another run"))
	}
	for prefix, want := range map[string]string{"last": "ad1", "z": "zz9", "ab": "ab", "abc": "abc"} {
		if got, err := l.FindRun(prefix); got != want || err != nil {
			t.Errorf("FindRun(%q) = %q, %v", prefix, got, err)
		}
	}
	for prefix, words := range map[string]string{"a": "several", "b": "no run", "%": "no run", "": "no run", "zz99": "no run"} {
		_, err := l.FindRun(prefix)
		wantProblem(t, err, words)
	}
}
