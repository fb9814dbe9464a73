package incident

import (
	"cmp"
	"slices"
	"strings"

	"crosscheck/tui/console/view"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
	"crosscheck/witness/recovery"
)

// branch is a fork with the tree lines before it and below it.
type branch struct {
	*board.Fork
	twig, stem string
}

func (v *incident) forksPane() *pane {
	return &pane{title: "Forks", write: v.writeForks, move: func(by int) {
		var names []string
		for _, b := range v.tree() {
			names = append(names, b.Name)
		}
		v.choose(names, by)
	}}
}

// badge is the letter that stands for a fork everywhere, and its style.
func (v *incident) badge(name string) (theme.Style, string) {
	i := slices.IndexFunc(v.Run().Forks, func(f *board.Fork) bool { return f.Name == name })
	if i < 0 {
		return v.Theme.Plain, "?"
	}
	return v.Theme.Series[i%len(v.Theme.Series)], string(rune('A' + i%26))
}

// named is a fork's letter and name, drawn.
func (v *incident) named(name string, width int) string {
	style, letter := v.badge(name)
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

func (v *incident) choose(names []string, by int) {
	at := -1
	if fork := v.selected(); fork != nil {
		at = slices.Index(names, fork.Name)
	}
	if len(names) > 0 {
		v.chosen = names[max(0, min(at+by, len(names)-1))]
	}
}

func (v *incident) cursor(name string) string {
	if fork := v.selected(); fork != nil && fork.Name == name {
		return v.Theme.Key.Draw("▌ ")
	}
	return "  "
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

func (v *incident) writeForks(p *page) {
	t, branches, nameWidth := v.Theme, v.tree(), 0
	if len(branches) == 0 {
		p.Text(t.Faint, "None yet. A fork is a copy of this session that cannot reach the live site.")
		return
	}
	for _, b := range branches {
		nameWidth = max(nameWidth, widget.Width(b.twig+v.named(b.Name, p.Width/3)))
	}
	for _, b := range branches {
		p.about(b.Fork, func() {
			left := v.cursor(b.Name) + widget.Fit(t.Faint.Draw(b.twig)+v.named(b.Name, p.Width/3), nameWidth+2) +
				t.Faint.Draw(widget.Cell(string(b.Mode), 6)) + "  " + widget.Cell(cmp.Or(toolsOf(b.Calls), "no action yet"), p.Width)
			p.line(widget.Spread(left, v.state(b.Fork), p.Width))
			if len(b.Diverged) > 0 {
				p.brief(v.cursor(b.Name)+t.Faint.Draw(b.stem)+"  ", t.Warn, "≠ diverged: "+strings.Join(b.Diverged, "; "))
			}
		})
	}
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
	case fork.Closed:
		parts = append(parts, t.Faint.Draw("closed"))
	case fork.Watching:
		parts = append(parts, t.Accent.Draw("● watching"))
	case fork.Forecast != nil:
		style, text := v.verdict(*fork.Forecast)
		parts = append(parts, style.Draw(text))
	}
	return strings.Join(parts, "  ")
}

// verdict says in a few words whether an outcome is a recovery.
func (v *incident) verdict(outcome record.Outcome) (theme.Style, string) {
	switch {
	case outcome.Recovered && outcome.RecoverySeconds != nil:
		return v.Theme.Good, "✓ in " + recovery.Span(*outcome.RecoverySeconds)
	case outcome.Gap != "":
		return v.Theme.Warn, "? unobserved"
	default:
		return v.Theme.Bad, "✗ no recovery"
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
	if fork.Forecast != nil {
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
