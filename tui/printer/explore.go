package printer

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/term"

	runnerexplore "crosscheck/runner/evals/explore"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/explore"
	"crosscheck/witness/lint"
	"crosscheck/witness/plural"
)

// WillChange says, before exploring starts, that a server's data is at stake.
func (p *Printer) WillChange(origin string) {
	p.Line(In(Caution, "Exploring calls the tools of %s, and will change data there.", origin))
}

// ExploreProgress returns what shows an exploration's progress, and what ends the showing. Each finding gets a line as
// it is proved. On a terminal, a further line is redrawn.
func ExploreProgress(file *os.File, limit time.Duration) (show func(runnerexplore.Progress), done func()) {
	p := New(file)
	found := func(now runnerexplore.Progress) {
		if f := now.Found; f != nil {
			p.Line(In(Quiet, "[%.0fs] ", now.Elapsed.Seconds()), In(severityTone(f.Severity), "%s", f.Severity),
				In(Plain, "  %s", f.ID))
		}
	}
	if !isRedrawn(file) {
		return found, func() {}
	}
	var (
		mu     sync.Mutex
		latest = runnerexplore.Progress{Doing: "opening the page"}
	)
	began, ticker, stop, stopped := time.Now(), time.NewTicker(time.Second), make(chan struct{}), make(chan struct{})
	draw := func() {
		line := escape.Line(fmt.Sprintf("%.0fs of %.0fs · %s · %s · %s", time.Since(began).Seconds(), limit.Seconds(),
			plural.Count(latest.Sequences, "sequence"), plural.Count(latest.Calls, "call"), latest.Doing))
		if width, _, err := term.GetSize(file.Fd()); err == nil && width > 1 {
			line = escape.Clip(line, width-1)
		}
		fmt.Fprint(file, eraseLine, line)
	}
	go func() {
		defer close(stopped)
		defer ticker.Stop()
		for {
			select {
			case <-stop:
				fmt.Fprint(file, eraseLine)
				return
			case <-ticker.C:
				mu.Lock()
				draw()
				mu.Unlock()
			}
		}
	}()
	return func(now runnerexplore.Progress) {
			mu.Lock()
			defer mu.Unlock()
			fmt.Fprint(file, eraseLine)
			found(now)
			latest = now
			draw()
		}, func() {
			close(stop)
			<-stopped
		}
}

func severityTone(severity witness.Severity) Tone {
	if severity == witness.Critical {
		return Bad
	}
	return Caution
}

// Explore prints an exploration's findings, then its coverage, lint's findings and its totals.
func (p *Printer) Explore(d explore.Document, folder string) {
	for _, f := range d.Findings {
		p.Line()
		p.exploreFinding(f)
	}
	p.Line()
	p.coverage(d.Tools)
	if d.Lint != nil && len(d.Lint.Findings) > 0 {
		p.Line()
		p.lintInBrief(*d.Lint)
	}
	p.Line()
	for _, to := range d.Blocked {
		p.Line(In(Caution, "blocked"),
			In(Plain, "  a request to %s was kept from leaving; if it is yours to test, pass --authorized %s", to, to))
	}
	for _, note := range d.Notes {
		p.Line(In(Quiet, "note: %s", note))
	}
	for _, f := range d.Accepted {
		p.Line(In(Quiet, "accepted: %s", f.ID))
	}
	if len(d.Suite) > 0 {
		p.Line(In(Plain, "Starter suite of %s: ", plural.Count(len(d.Suite), "tool")),
			In(Strong, "crosscheck run %s*.yaml", escape.Shell(filepath.Join(folder, "suite-"))))
	}
	if len(d.Findings) > 0 {
		accept := []string{"crosscheck", "explore", "--accept", d.Findings[0].ID}
		if folder != runnerexplore.DefaultFolder {
			accept = append(accept, "--out", folder)
		}
		p.Line(In(Quiet, "To accept a finding for good: %s", escape.Shell(accept...)))
	}
	p.exploreTotals(d)
}

func (p *Printer) exploreFinding(f explore.Finding) {
	const characters = 200
	p.Line(In(severityTone(f.Severity), "%s", f.Severity), In(Strong, "  %s", f.ID), In(Quiet, "  %s", f.Class.Title()))
	for i, call := range f.Sequence {
		arguments := ""
		if call.Arguments.Len() > 0 {
			arguments = " " + escape.Clip(call.Arguments.String(), characters)
		}
		p.Line(In(Quiet, "  %-4d  ", i+1), In(Plain, "%s%s", call.Tool, arguments))
	}
	p.Line(In(Quiet, "  said  "), In(Plain, "%s", escape.Clip(strings.Join(strings.Fields(f.Said.Plain()), " "), characters)))
	p.Line(In(Quiet, "  saw   "), In(severityTone(f.Severity), "%s", f.Saw))
	p.Line(In(Quiet, "  fix   %s", f.Hint))
	p.Line(In(Quiet, "  run   "),
		In(Plain, "%s", escape.Shell(slices.Concat([]string{"crosscheck", f.Command, f.Scenario}, f.Flags)...)))
}

func (p *Printer) coverage(tools []explore.Coverage) {
	const widest = 40
	width := len("TOOL")
	for _, t := range tools {
		width = max(width, min(len(t.Name), widest))
	}
	p.Line(In(Quiet, "%-*s  CALLS", width, "TOOL"))
	for _, t := range tools {
		line := []Span{In(Plain, "%-*s  %5d", width, t.Name, t.Calls)}
		if t.Why != "" {
			line = append(line, In(Caution, "  %s", t.Why))
		} else if t.Sealed {
			line = append(line, In(Quiet, "  in a sealed fork"))
		}
		if p.Line(line...); t.Help != "" {
			p.Line(In(Quiet, "%-*s         help: %s", width, "", t.Help))
		}
	}
}

// lintInBrief gives a line to each rule that is broken.
func (p *Printer) lintInBrief(report lint.Report) {
	tones := map[lint.Severity]Tone{lint.Error: Bad, lint.Warning: Caution, lint.Info: Quiet}
	for i, f := range report.Findings {
		same := func(other lint.Finding) bool { return other.Rule == f.Rule }
		if slices.IndexFunc(report.Findings, same) < i {
			continue
		}
		more := ""
		if n := len(report.Findings) - len(slices.DeleteFunc(slices.Clone(report.Findings), same)); n > 1 {
			more = fmt.Sprintf(" (and %d more)", n-1)
		}
		p.Line(In(tones[f.Severity], "lint %s", f.Severity), In(Plain, "  %s: %s", cmp.Or(f.Tool, "page"), f.Message),
			In(Quiet, "%s  %s", more, f.Rule))
	}
}

// exploreGaps says which part of the tools the totals do not speak for.
func exploreGaps(d explore.Document) (gaps string) {
	untried, unsuccessful := d.Unexplored()
	if untried > 0 {
		gaps = fmt.Sprintf("; %d of %s not tried", untried, plural.Count(len(d.Tools), "tool"))
	}
	if unsuccessful > 0 {
		gaps += "; " + plural.Count(unsuccessful, "tool") + " not seen to work"
	}
	return gaps
}

func (p *Printer) exploreTotals(d explore.Document) {
	critical := len(slices.DeleteFunc(slices.Clone(d.Findings), func(f explore.Finding) bool {
		return f.Severity != witness.Critical
	}))
	gaps := exploreGaps(d)
	outcome := In(Good, "No finding")
	switch {
	case len(d.Findings) > 0:
		outcome = In(severityTone(d.Findings[0].Severity), "%d critical, %s", critical,
			plural.Count(len(d.Findings)-critical, "warning"))
	case d.ExitCode(false) != 0:
		outcome, gaps = In(Caution, "No tool could be tried"), ""
	case gaps != "":
		outcome = In(Caution, "No finding")
	}
	untried := ""
	if d.Untried > 0 {
		untried = fmt.Sprintf(", %d more with a longer --time", d.Untried)
	}
	p.Line(outcome, In(Plain, " in %s", d.Site), In(Caution, "%s", gaps),
		In(Quiet, " · %s%s · seed %d · %.0fs", plural.Count(d.Sequences, "sequence"), untried, d.Seed,
			float64(d.DurationMS)/1000))
}
