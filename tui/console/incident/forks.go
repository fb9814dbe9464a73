package incident

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"crosscheck/tui/console/list"
	"crosscheck/tui/console/view"
	"crosscheck/tui/marks"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/record"
)

// longestName is how many cells a fork's letter and name may take in a list.
const longestName = 32

// branch is a fork with the tree lines before it and below it.
type branch struct {
	*board.Fork
	twig, stem string
}

func (v *incident) forksPane() *pane {
	return v.ofForks(&pane{Title: "Forks", List: v.forkRows, Shape: list.Uneven,
		Empty: list.Fixed("None yet. A fork is a copy of this session that cannot reach the live site.")})
}

// ofForks has a pane share the selected fork with the others.
func (v *incident) ofForks(p *pane) *pane {
	p.Choose = func(name string) { v.chosen = name }
	p.Chosen = func() string {
		if fork := v.selected(); fork != nil {
			return fork.Name
		}
		return ""
	}
	return p
}

// forkRow starts a row that stands for a fork.
func (v *incident) forkRow(name, text string) row {
	return row{Key: name, ID: name, Text: list.Fixed(name + " " + text), Title: "Fork " + name, Describe: func(doc *widget.Doc) {
		if fork := v.Run().ForkNamed(name); fork != nil {
			v.describeFork(doc, fork)
		}
	}}
}

// badge is the letter that stands for a fork everywhere, and its style.
func (v *incident) badge(name string) (theme.Style, string) {
	return v.badgeOf(v.Run().ForkNamed(name))
}

// badgeOf has no letter for a fork that is gone, as after a restart.
func (v *incident) badgeOf(fork *board.Fork) (theme.Style, string) {
	if fork == nil {
		return v.Theme.Plain, ""
	}
	i := fork.Number - 1
	return v.Theme.Series[i%len(v.Theme.Series)], string(rune('A' + i%26))
}

// named is a fork's letter and name, drawn.
func (v *incident) named(name string, width int) string {
	return v.lettered(v.Run().ForkNamed(name), name, width)
}

func (v *incident) lettered(fork *board.Fork, name string, width int) string {
	style, letter := v.badgeOf(fork)
	if letter == "" {
		return style.Draw(widget.Cell(name, width))
	}
	return style.Draw(letter + " " + widget.Cell(name, width-2))
}

// selected is the fork that keys act on: the one moved to, or else the best ranked, or else the newest.
func (v *incident) selected() *board.Fork {
	run := v.Run()
	if fork := run.ForkNamed(v.chosen); fork != nil {
		return fork
	}
	if run.Compared != nil && len(run.Compared.Ranking) > 0 {
		return run.ForkNamed(run.Compared.Ranking[0].Fork)
	}
	if open := v.openForks(); len(open) > 0 {
		return open[len(open)-1]
	}
	return nil
}

func (v *incident) openForks() []*board.Fork {
	return slices.DeleteFunc(slices.Clone(v.Run().Forks), func(f *board.Fork) bool { return f.Closed })
}

// tree lists forks under their parents. A parent comes before its children, unless its name was used again.
func (v *incident) tree() []branch {
	forks := v.Run().Forks
	children := map[string][]*board.Fork{}
	for i, fork := range forks {
		from := ""
		if slices.ContainsFunc(forks[:i], func(f *board.Fork) bool { return f.Name == fork.From }) {
			from = fork.From
		}
		children[from] = append(children[from], fork)
	}
	var branches []branch
	var walk func(from, stem string)
	walk = func(from, stem string) {
		for i, fork := range children[from] {
			b := branch{fork, stem + "├ ", stem + "│ "}
			if i == len(children[from])-1 {
				b.twig, b.stem = stem+"└ ", stem+"  "
			}
			branches = append(branches, b)
			walk(fork.Name, b.stem)
		}
	}
	walk("", "")
	return branches
}

func (v *incident) forkRows() []row {
	t, branches, nameWidth := v.Theme, v.tree(), 0
	return each(branches, func(b branch) row {
		nameWidth = max(nameWidth, widget.Width(b.twig+v.named(b.Name, longestName)))
		tools, state, diverged := cmp.Or(toolsOf(b.Calls), "no action yet"), v.state(b.Fork), ""
		if len(b.Diverged) > 0 {
			diverged = "≠ diverged: " + strings.Join(b.Diverged, "; ")
		}
		if b.Forecast != nil && b.Forecast.Gap != "" && !b.Watching {
			diverged = strings.TrimSpace("no forecast: " + b.Forecast.Gap + "  " + diverged)
		}
		r := v.forkRow(b.Name,
			strings.TrimSpace(strings.Join([]string{string(b.Mode), tools, ansi.Strip(state), diverged}, " ")))
		r.Draw = func(width int) []string {
			left := widget.Fit(t.Faint.Draw(b.twig)+v.named(b.Name, longestName), min(nameWidth, width/2)) + "  " +
				t.Faint.Draw(widget.Cell(string(b.Mode), 6)) + "  " + widget.Cell(tools, width)
			lines := []string{widget.Spread(left, state, width)}
			if diverged != "" {
				lines = append(lines, t.Faint.Draw(b.stem)+"  "+t.Warn.Draw(widget.Cell(diverged, width)))
			}
			return lines
		}
		return r
	})
}

func toolsOf(calls []witness.ToolCall) string {
	var tools []string
	for _, call := range calls {
		tools = append(tools, call.Tool)
	}
	return strings.Join(tools, " → ")
}

// state is what a fork is doing or came to, drawn.
func (v *incident) state(fork *board.Fork) string {
	t := v.Theme
	var parts []string
	if v.Run().Focus == fork.Name {
		parts = append(parts, t.Key.Draw("◉ focus"))
	}
	switch {
	case fork.Recalled:
		style, text := v.verdict(*fork.Forecast)
		parts = append(parts, style.Draw(text), t.Faint.Draw("before the restart"))
	case fork.Closed:
		parts = append(parts, t.Faint.Draw("closed"))
	case fork.Waiting != "":
		parts = append(parts, t.Accent.Draw("● waiting for "+widget.Cell(fork.Waiting, 20)+v.timeLeft(fork)))
	case fork.Watching:
		parts = append(parts, t.Accent.Draw("● watching"+v.timeLeft(fork)))
	case fork.Forecast != nil:
		style, text := v.verdict(*fork.Forecast)
		parts = append(parts, style.Draw(text))
	}
	return strings.Join(parts, "  ")
}

// Ticking keeps a fork's time left moving.
func (v *incident) Ticking() bool {
	return slices.ContainsFunc(v.Run().Forks, func(f *board.Fork) bool { return f.Watching || f.Waiting != "" })
}

func (v *incident) timeLeft(fork *board.Fork) string {
	if fork.Until.IsZero() {
		return ""
	}
	return ", " + widget.Countdown(max(0, fork.Until.Sub(v.Now()))) + " left"
}

// verdict says in a few words whether an outcome is a recovery.
func (v *incident) verdict(outcome record.Outcome) (theme.Style, string) {
	switch {
	case outcome.Recovered && outcome.RecoverySeconds != nil && outcome.CutShort != "":
		return v.Theme.Warn, marks.Tick + " in " + recovery.Took(outcome) + ", cut"
	case outcome.Recovered && outcome.RecoverySeconds != nil:
		return v.Theme.Mark(marks.Pass("in " + recovery.Took(outcome)))
	case outcome.CutShort != "":
		return v.Theme.Warn, "cut short"
	case outcome.Gap != "":
		return v.Theme.Warn, "? unobserved"
	default:
		return v.Theme.Mark(marks.Fail("no recovery"))
	}
}

func (v *incident) describeFork(doc *widget.Doc, fork *board.Fork) {
	t, run := v.Theme, v.Run()
	doc.Field("From", t.Plain, cmp.Or(fork.From, "the live session"))
	doc.Field("Mode", t.Plain, string(fork.Mode))
	doc.Field("Opened", t.Plain, string(fork.ID)+" by "+v.Name(fork.Actor))
	for _, where := range fork.Diverged {
		doc.Field("Diverged", t.Warn, where)
	}
	for _, call := range fork.Calls {
		doc.Field("Action", t.Strong, view.CallText(call))
	}
	if fork.Forecast != nil && !fork.Watching {
		v.describeOutcome(doc, "Forecast", *fork.Forecast)
		doc.Field("Evidence", t.Plain, string(fork.ForecastID))
	}
	doc.Quote("Hypothesis", fork.Hypothesis)
	if ranked := v.ranked(fork.Name); ranked != nil {
		v.describeRanked(doc, *ranked)
	}
	if own := v.Board.Current(fork.Session); own != nil && own != run && len(own.Calls) > 0 {
		doc.Heading("Calls in the fork")
		for _, call := range own.Calls {
			doc.Item("  ", t.Strong, call.Tool+": "+string(call.Status)+" "+call.Message)
			doc.Item("    saw ", t.Plain, call.Saw())
			for _, request := range call.Effects.Requests {
				doc.Item("    ", t.Faint, request.String())
			}
		}
	}
}
