package worker

import (
	"slices"
	"strings"
	"testing"

	"crosscheck/witness/escape"
)

func TestWordsAreSplitAndNotExpanded(t *testing.T) {
	for line, want := range map[string][]string{
		` a  --tools "" b`:     {"a", "--tools", "", "b"},
		`a 'b "c' "d 'e" f\ g`: {"a", `b "c`, "d 'e", "f g"},
		`"\"\n" $HOME * ;`:     {`"\n`, "$HOME", "*", ";"},
	} {
		got, err := splitWords(line)
		again, _ := splitWords(escape.Shell(want...))
		if err != nil || !slices.Equal(got, want) || !slices.Equal(again, want) {
			t.Errorf("%s: got %q and %q, %v", line, got, again, err)
		}
	}
}

func TestBadCommands(t *testing.T) {
	for spec, want := range map[string]string{"cmd: ": "no program is named", "cmd:a 'b": "inside a quote",
		`cmd:a \`: "backslash", "cmd:no-such-agent": "no program"} {
		if _, err := Parse(spec, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", spec, err)
		}
	}
}

func TestATranscriptIsBounded(t *testing.T) {
	var lines, longest int
	output := &transcript{say: func(line string) { lines, longest = lines+1, max(longest, len(line)) }}
	for _, piece := range []string{strings.Repeat("x", 3*keptBytes), strings.Repeat("line\n", 2*saidLines), "last"} {
		_, _ = output.Write([]byte(piece))
	}
	if kept := output.end(); len(kept) != keptBytes || !strings.HasSuffix(kept, "last") ||
		lines != saidLines || longest != keptBytes {
		t.Errorf("kept %d bytes, and said %d lines of up to %d", len(kept), lines, longest)
	}
}
