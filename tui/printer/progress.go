package printer

import (
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"

	"crosscheck/runner/evals/suite"
	"crosscheck/witness"
	"crosscheck/witness/escape"
)

const eraseLine = "\r\x1b[K"

// isRedrawn tells a terminal, on which a line can be drawn again, from a log.
func isRedrawn(file *os.File) bool {
	return term.IsTerminal(file.Fd()) && os.Getenv("TERM") != "dumb" && os.Getenv("CI") == ""
}

// Progress returns what shows a suite's progress: one line that is redrawn on a terminal, and in a log a line for each run.
func Progress(file *os.File) func(suite.Progress) {
	p := New(file)
	if !isRedrawn(file) {
		return func(now suite.Progress) {
			if now.Ended != nil && now.Total > 1 {
				p.Line(In(Plain, "[%d/%d] %s  %s", now.Done, now.Total, now.Ended.Verdict, now.Ended.Name))
			}
		}
	}
	const barCells = 16
	counts := map[witness.Verdict]int{}
	return func(now suite.Progress) {
		if now.Ended != nil {
			counts[now.Ended.Verdict]++
		}
		filled := barCells * now.Done / now.Total
		line := fmt.Sprintf("%s%s %d/%d · %d running", strings.Repeat("█", filled),
			strings.Repeat("░", barCells-filled), now.Done, now.Total, now.Running)
		for _, v := range []witness.Verdict{witness.Failed, witness.Inconclusive} {
			if counts[v] > 0 {
				line += fmt.Sprintf(" · %d %s", counts[v], v)
			}
		}
		// A line that wraps cannot be redrawn.
		if width, _, err := term.GetSize(file.Fd()); err == nil && width > 1 {
			line = escape.Clip(line, width-1)
		}
		if now.Done == now.Total {
			line = ""
		}
		fmt.Fprint(file, eraseLine, line)
	}
}
