package report_test

import (
	"strconv"
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/report"
)

// shard is a part of a suite of five passing runs, named 1 to 5.
func shard(suite string, index, count int) report.Part {
	part := report.Part{File: suite + strconv.Itoa(index)}
	part.Shard = &report.Shard{Index: index, Count: count, Suite: suite, Total: 5}
	for i := index; i <= 5; i += count {
		part.Runs = append(part.Runs, report.Run{ID: strconv.Itoa(i), Name: strconv.Itoa(i), Verdict: witness.Passed})
	}
	return part
}

func TestMerge(t *testing.T) {
	one, two, whole := shard("a", 1, 2), shard("a", 2, 2), shard("w", 1, 1)
	whole.Shard = nil
	for _, c := range []struct {
		parts        []report.Part
		names, cause string
	}{
		{[]report.Part{two, one}, "1 2 3 4 5", ""},
		{[]report.Part{whole}, "1 2 3 4 5", ""},
		{[]report.Part{two}, "2 4 missing shards", "missing: 1/2"},
		{[]report.Part{one, two, one}, "1 2 3 4 5 a1", "doubled"},
		{[]report.Part{whole, whole}, "1 2 3 4 5 w1", "doubled"},
		{[]report.Part{shard("b", 1, 2), one, two}, "1 2 3 4 5 b1", "another suite"},
		{[]report.Part{one, two, shard("a", 3, 3)}, "1 2 3 4 5 a3", "another suite"},
		{[]report.Part{whole, one, two}, "1 2 3 4 5 w1", "another suite"},
	} {
		merged := report.Merge(c.parts)
		var names []string
		for _, run := range merged.Runs {
			names = append(names, run.Name)
		}
		if got := strings.Join(names, " "); got != c.names || (merged.ExitCode() == 2) != (c.cause != "") {
			t.Errorf("got %q and exit %d, want %q %s", got, merged.ExitCode(), c.names, c.cause)
		}
		for _, run := range merged.Troubled() {
			if !strings.Contains(run.Primary.Message, c.cause) {
				t.Errorf("%q lacks %q", run.Primary.Message, c.cause)
			}
		}
	}
}

func TestParseRefusesWhatCannotBeMerged(t *testing.T) {
	for text, want := range map[string]string{
		``:                                    "empty",
		`{"runs": [`:                          "cut short",
		`null`:                                "no runs",
		`{"error": {"message": "no disk"}}`:   "no disk",
		`{"runs": [{"verdict": "running"}]}`:  "no final verdict",
		`{"shard": {"index": 1, "count": 0}}`: "no shard 1/0",
		`{"shard": {"index": 1, "count": 2, "total": 3}}`: "its shard has 2",
	} {
		if _, err := report.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
