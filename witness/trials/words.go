package trials

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness/escape"
	"crosscheck/witness/plural"
	"crosscheck/witness/record"
)

// This file holds what every view of a benchmark says alike. None of it is escaped yet.

// Table is figures down the side and groups across the top. Its first row is the heading.
type Table struct {
	Title string
	Rows  [][]string
}

// Scenarios sets the agents side by side, in one table for each scenario with a counted trial.
// It is empty where there is only one scenario, whose table is the summary.
func (b Benchmark) Scenarios() []Table {
	if b.onlyScenario() != "" {
		return nil
	}
	var tables []Table
	for rest := b.Groups; len(rest) > 0; {
		end := 1
		for end < len(rest) && rest[end].Scenario == rest[0].Scenario {
			end++
		}
		if slices.ContainsFunc(rest[:end], func(g Group) bool { return g.Counted > 0 }) {
			tables = append(tables, tableOf(rest[0].Scenario, rest[:end]))
		}
		rest = rest[end:]
	}
	return tables
}

// Summary is the table of all scenarios together, and then each 2x2. With no counted trial there are no figures.
func (b Benchmark) Summary() []Table {
	if !slices.ContainsFunc(b.Totals, func(g Group) bool { return g.Counted > 0 }) {
		return nil
	}
	return append([]Table{tableOf(cmp.Or(b.onlyScenario(), "All scenarios"), b.Totals)}, b.Matrices()...)
}

func (b Benchmark) onlyScenario() string {
	if len(b.Groups) == 0 || b.Groups[0].Scenario != b.Groups[len(b.Groups)-1].Scenario {
		return ""
	}
	return b.Groups[0].Scenario
}

// Tables is each scenario's table, and then that of all together.
func (b Benchmark) Tables() []Table {
	summary := b.Summary()
	return append(b.Scenarios(), summary[:min(1, len(summary))]...)
}

// Title names the group's agent and kind.
func (g Group) Title() string {
	const agentCharacters = 50
	return escape.Clip(g.Agent, agentCharacters) + " (" + string(g.Kind) + ")"
}

func tableOf(title string, groups []Group) Table {
	table := Table{Title: title}
	row := func(name string, cell func(Group) string) {
		cells := []string{name}
		for _, g := range groups {
			cells = append(cells, cell(g))
		}
		table.Rows = append(table.Rows, cells)
	}
	row("", Group.Title)
	row("pass rate", func(g Group) string { return g.PassRate.String() })
	row("95% interval", func(g Group) string { return g.PassRate.Interval() })
	for _, k := range shownKs(groups) {
		row("pass^"+strconv.Itoa(k), func(g Group) string {
			if k > len(g.PassK) {
				return NotApplicable
			}
			return Percent(g.PassK[k-1])
		})
	}
	row("call-level pass", func(g Group) string { return g.CallLevelRate.String() })
	row("outcome pass", func(g Group) string { return g.OutcomeRate.String() })
	row("end-to-end pass", func(g Group) string { return g.EndToEndRate.String() })
	row("silent failures", func(g Group) string { return g.SilentFailureRate.String() })
	row("mean calls", func(g Group) string { return figure("%.1f", g.MeanCalls, 1) })
	if slices.ContainsFunc(groups, func(g Group) bool { return g.MeanInputTokens != nil }) {
		row("mean tokens in", func(g Group) string { return figure("%.0f", g.MeanInputTokens, 1) })
		row("mean tokens out", func(g Group) string { return figure("%.0f", g.MeanOutputTokens, 1) })
	}
	if slices.ContainsFunc(groups, func(g Group) bool { return g.MeanDurationMS != nil }) {
		row("mean time", func(g Group) string { return figure("%.1f s", g.MeanDurationMS, 1000) })
	}
	row("trials", Group.Tally)
	return table
}

// shownKs picks a few values of k, and each group's greatest. pass^1 is the pass rate.
func shownKs(groups []Group) []int {
	var ks []int
	for _, g := range groups {
		for _, k := range []int{2, 3, 5, 10, len(g.PassK)} {
			if k > 1 && k <= len(g.PassK) {
				ks = append(ks, k)
			}
		}
	}
	slices.Sort(ks)
	return slices.Compact(ks)
}

func figure(format string, x *float64, unit float64) string {
	if x == nil {
		return NotApplicable
	}
	return fmt.Sprintf(format, *x/unit)
}

// Tally says how many trials count, and how many are apart.
func (g Group) Tally() string {
	tally := fmt.Sprintf("%d counted", g.Counted)
	if g.Errored > 0 {
		tally += fmt.Sprintf(", %d errored", g.Errored)
	}
	if g.Unbound > 0 {
		tally += fmt.Sprintf(", %d unbound", g.Unbound)
	}
	return tally
}

// Matrices gives the 2x2 of each agent and kind that has one.
func (b Benchmark) Matrices() []Table {
	var tables []Table
	for _, g := range b.Totals {
		if m := g.Matrix; m.Total() > 0 {
			silent := strconv.Itoa(m.RightFailed)
			if m.RightFailed > 0 {
				silent += " (silent)"
			}
			tables = append(tables, Table{"Calls by outcome: " + g.Title(), [][]string{
				{"", "outcome right", "outcome wrong"},
				{"calls right", strconv.Itoa(m.RightPassed), silent},
				{"calls wrong", strconv.Itoa(m.WrongPassed), strconv.Itoa(m.WrongFailed)},
			}})
		}
	}
	return tables
}

// Progress says how many trials have ended, and how many of a report's rows they account for.
func (b Benchmark) Progress() string {
	if b.Rows == 0 {
		return fmt.Sprintf("%d of %d trials", len(b.Trials), b.Planned)
	}
	// A replay is of an imported trial, so the two are not added up.
	imported, rows := 0, 0
	for _, t := range b.Trials {
		if t.From == record.Imported {
			imported, rows = imported+1, rows+len(t.Rows)
		}
	}
	progress := fmt.Sprintf("%d of the report's %d rows make %s", rows, b.Rows, plural.Count(imported, "trial"))
	if len(b.Trials) < b.Planned {
		progress += "; the import has not finished"
	}
	return progress
}

// Remark is the trials of one group that have one thing to be said about them.
type Remark struct {
	// First is the first of them.
	First   record.TrialEnded
	Numbers []int
}

// Remarks gathers trials that differ only in their number and run.
func Remarks(trials []record.TrialEnded) []Remark {
	type likeness struct {
		key
		standing record.Standing
		note     string
	}
	var remarks []Remark
	places := map[likeness]int{}
	for _, t := range trials {
		like := likeness{keyOf(t), t.Standing, t.Note}
		if _, seen := places[like]; !seen {
			places[like], remarks = len(remarks), append(remarks, Remark{First: t})
		}
		remarks[places[like]].Numbers = append(remarks[places[like]].Numbers, t.Number)
	}
	return remarks
}

// Word says what the trials are: failed, errored or unbound.
func (r Remark) Word() string {
	if r.First.Standing == record.Counted {
		return string(r.First.Verdict)
	}
	return string(r.First.Standing)
}

// Subject names the trials.
func (r Remark) Subject() string {
	const most = 8
	var numbers []string
	for _, n := range r.Numbers[:min(most, len(r.Numbers))] {
		numbers = append(numbers, strconv.Itoa(n))
	}
	which := plural.Form(len(r.Numbers), "trial ", "trials ") + strings.Join(numbers, ", ")
	if len(r.Numbers) > most {
		which += fmt.Sprintf(" and %d more", len(r.Numbers)-most)
	}
	return fmt.Sprintf("%s · %s (%s) · %s", r.First.Scenario, r.First.Agent, r.First.From, which)
}

// Command is what turns the first trial into a regression case, or shows why it does not count. It may be empty.
func (r Remark) Command() string {
	switch {
	case r.First.RunID == "":
		return ""
	case r.First.Standing == record.Counted:
		return "crosscheck case make " + r.First.RunID
	default:
		return "crosscheck show " + r.First.RunID
	}
}
