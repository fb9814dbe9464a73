package trials

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"crosscheck/tui/console/list"
	"crosscheck/tui/marks"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/trials"
)

func (v *tab) benchmarksPane() *pane {
	p := &pane{Title: "Benchmarks"}
	p.Empty = func() string {
		if v.err != nil {
			return "Could not be read: " + problem.Sentence(v.err)
		}
		return "None yet. `crosscheck run FILE --agent MODEL --trials 10` makes one, " +
			"and `crosscheck import REPORT` brings one in."
	}
	p.List = func() (rows []row) {
		for i := range v.all {
			b := &v.all[i]
			rows = append(rows, row{Key: string(b.ID), ID: string(b.ID), Item: subject{benchmark: b},
				Text:  list.Fixed(string(b.ID) + " " + b.Name),
				Title: "Benchmark " + string(b.ID), Describe: v.figures(b),
				Draw: func(width int) []string {
					about := b.Progress() + "  " + b.Started.Local().Format("Jan 2 15:04")
					style, word := v.verdictOf(b)
					lead, name := style.Draw(widget.Fit(word, verdictWidth)), string(b.ID)+"  "+b.Name
					if width-verdictWidth-len(about) <= widget.Width(widget.Cell(name, width)) {
						about = b.Started.Local().Format("Jan 2 15:04")
					}
					return []string{widget.Spread(lead+widget.Cell(name, width-verdictWidth-len(about)-1),
						v.Theme.Faint.Draw(about), width)}
				}})
		}
		return rows
	}
	return p
}

// verdictOf counts the failures, since the least pass rate that a run was held to is not recorded.
func (v *tab) verdictOf(b *trials.Benchmark) (theme.Style, string) {
	switch failed := len(b.Failed()); {
	case failed > 0:
		return v.Theme.Mark(marks.Fail(fmt.Sprintf("%d failed", failed)))
	case len(b.Trials) < max(b.Planned, 1):
		return v.Theme.Faint, "unfinished"
	case len(b.Apart()) > 0:
		return v.Theme.Warn, "inconclusive"
	default:
		return v.Verdict(witness.Passed)
	}
}

// judgedFirst orders rows: those with a verdict, then a report's own word, then those that are in no rate.
func judgedFirst[T any](items []T, of func(T) (counted bool, kind record.TrialKind)) []T {
	rank := func(item T) int {
		switch counted, kind := of(item); {
		case !counted:
			return 2
		case kind == record.Imported:
			return 1
		default:
			return 0
		}
	}
	return slices.SortedStableFunc(slices.Values(items), func(a, b T) int { return rank(a) - rank(b) })
}

// figures writes all of a benchmark's figures, with the agents side by side.
func (v *tab) figures(b *trials.Benchmark) func(*widget.Doc) {
	return func(doc *widget.Doc) {
		doc.Field("Trials", v.Theme.Plain, b.Progress())
		if len(b.Totals) > 0 && len(b.Tables()) == 0 {
			doc.Field("Figures", v.Theme.Warn, "none, since every trial is errored or unbound")
		}
		for _, table := range append(b.Tables(), b.Matrices()...) {
			doc.Heading(table.Title)
			v.tabulate(doc, table)
		}
	}
}

// tabulate repeats the first column for as many bands of the others as the width needs.
func (v *tab) tabulate(doc *widget.Doc, table trials.Table) {
	const labelWidth, cellWidth = 22, 25
	perBand := max(1, (doc.Width-labelWidth)/cellWidth)
	for first := 1; first < len(table.Rows[0]); first += perBand {
		width := (doc.Width - labelWidth) / min(perBand, len(table.Rows[0])-first)
		for _, cells := range table.Rows {
			line := v.Theme.Faint.Draw(widget.Fit(widget.Cell(cells[0], labelWidth-1), labelWidth))
			for _, cell := range cells[min(first, len(cells)):min(first+perBand, len(cells))] {
				line += widget.Fit(widget.Cell(cell, width-1), width)
			}
			doc.Lines = append(doc.Lines, line)
		}
	}
}

const verdictWidth, rateWidth, intervalWidth, allPassWidth, figureWidth, barCells = 14, 15, 10, 12, 8, 10

func resultLine(bar, rate, interval, allPass string, figures ...string) string {
	line := "  " + widget.Fit(bar, barCells+1) + widget.Fit(rate, rateWidth) + widget.Fit(interval,
		intervalWidth) + widget.Fit(allPass, allPassWidth)
	for _, figure := range figures {
		line += widget.Spread("", figure, figureWidth)
	}
	return line
}

func (v *tab) resultsPane() *pane {
	return &pane{Title: "Results", Empty: list.Fixed("No trial has ended yet."),
		Shape: func(int) (string, int) {
			return resultLine("", "PASS RATE", "95%", "ALL PASS", "CALLS", "TOKENS", "TIME"), 2
		},
		List: func() (rows []row) {
			if v.listed == nil {
				return nil
			}
			for _, g := range judgedFirst(v.listed.Groups, func(g trials.Group) (bool, record.TrialKind) {
				return g.Counted > 0, g.Kind
			}) {
				key := g.Scenario + " " + g.Title()
				rows = append(rows, row{Key: key, Text: list.Fixed(key + " " + g.Tally()),
					Title: "Benchmark " + string(v.listed.ID), Describe: v.figures(v.listed),
					Draw: func(width int) []string { return v.drawResult(g, width) }})
			}
			return rows
		}}
}

func (v *tab) drawResult(g trials.Group, width int) []string {
	t, tally := v.Theme, g.Tally()
	bar, rate, allPass := "", g.PassRate, trials.NotApplicable
	if g.Kind == record.Imported && g.CallLevelRate != nil {
		bar, rate = t.Faint.Draw("call-level"), g.CallLevelRate
	} else if rate != nil {
		filled := barCells * g.Passed / g.Counted
		bar = t.Good.Draw(strings.Repeat("█", filled)) + t.Bad.Draw(strings.Repeat("░", barCells-filled))
	}
	if n := len(g.PassK); n > 0 {
		allPass = fmt.Sprintf("pass^%d %s", n, trials.Percent(g.PassK[n-1]))
	}
	tokens := g.MeanInputTokens
	if tokens != nil && g.MeanOutputTokens != nil {
		tokens = new(*tokens + *g.MeanOutputTokens)
	}
	return []string{
		widget.Spread(widget.Cell(g.Scenario+" · "+g.Title(), width-len(tally)-1), t.Faint.Draw(tally), width),
		resultLine(bar, rate.String(), rate.Interval(), allPass, mean(g.MeanCalls, 1, "%.1f"),
			mean(tokens, 1, "%.0f"), mean(g.MeanDurationMS, 1000, "%.1f s")),
	}
}

func mean(figure *float64, unit float64, format string) string {
	if figure == nil {
		return trials.NotApplicable
	}
	return fmt.Sprintf(format, *figure/unit)
}

func (v *tab) attemptsPane() *pane {
	return &pane{Title: "Trials", Empty: list.Fixed("None yet."),
		List: func() (rows []row) {
			if v.listed == nil {
				return nil
			}
			for _, t := range judgedFirst(v.listed.Trials, func(t record.TrialEnded) (bool, record.TrialKind) {
				return t.Standing == record.Counted, t.From
			}) {
				rows = append(rows, v.attemptRow(&t))
			}
			return rows
		}}
}

func (v *tab) attemptRow(t *record.TrialEnded) row {
	name := fmt.Sprintf("%s #%d · %s", t.Scenario, t.Number, t.Agent)
	style, word := v.resultOf(t)
	return row{Key: name + string(t.From), ID: t.RunID, Item: subject{trial: t}, Text: func() string {
		return word + " " + name + " " + t.Note
	},
		Draw: func(width int) []string {
			const wordWidth = 12
			return []string{style.Draw(widget.Fit(word, wordWidth)) +
				widget.Cell(strings.TrimSuffix(name+" · "+t.Note, " · "), width-wordWidth)}
		},
		Title: name, Describe: func(doc *widget.Doc) {
			plain := v.Theme.Plain
			doc.Field("Result", style, word)
			doc.Field("Why", plain, t.Note)
			doc.Field("Task", plain, t.Task)
			doc.Field("Kind", plain, string(t.From))
			doc.Field("Calls", plain, strings.TrimSuffix(fmt.Sprintf("%d, %s", t.Calls, t.CallLevel), ", "))
			doc.Field("Outcome", plain, string(t.Outcome))
			doc.Field("Stopped", v.Theme.Warn, t.Stopped)
			if t.RunID != "" {
				doc.Field("Took", plain,
					fmt.Sprintf("%s and %d tokens", time.Duration(t.DurationMS)*time.Millisecond, t.InputTokens+t.OutputTokens))
				doc.Field("Watch", plain, "crosscheck replay "+t.RunID)
			}
		}}
}

func (v *tab) resultOf(t *record.TrialEnded) (theme.Style, string) {
	switch {
	case t.Standing != record.Counted:
		return v.Theme.Warn, string(t.Standing)
	case t.Verdict == witness.Passed, t.Verdict == witness.Failed:
		return v.Verdict(t.Verdict)
	default:
		return v.Theme.Faint, "calls " + string(cmp.Or(t.CallLevel, "?"))
	}
}
