package incident

import (
	"slices"
	"strings"

	"crosscheck/tui/console/view"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/escape"
	"crosscheck/witness/plural"
	"crosscheck/witness/value"
)

const (
	leastSideWidth, mostSideWidth = 18, 56
	// A value wraps to this many lines in the pane, and a state has at most this many rows.
	linesPerValue, mostPaths = 3, 500
)

// side is one column: the live session or a fork.
type side struct {
	name, heading string
	actions       []witness.ToolCall
	checks        []witness.CheckResult
	paths         []string
	values        map[string]value.Value
	unavailable   map[string]bool
}

type styled struct {
	style theme.Style
	text  string
}

func (v *incident) sidesPane() *pane {
	return &pane{Title: "Side by side", Write: v.writeSides, Note: func() string {
		if len(v.openForks()) == 0 {
			return ""
		}
		return v.Theme.Warn.Draw("≠") + v.Theme.Faint.Draw(" differs")
	}}
}

func newSide(name, heading string, run *board.Run) *side {
	s := &side{name: name, heading: heading, values: map[string]value.Value{}, unavailable: map[string]bool{}}
	if run == nil {
		return s
	}
	for _, reading := range run.State {
		if root := value.KeyPath("", reading.Name); reading.Unavailable != "" {
			s.paths, s.unavailable[root] = append(s.paths, root), true
		} else {
			s.add(root, reading.Value)
		}
	}
	if n := len(run.Checked); n > 0 {
		s.checks = run.Checked[n-1].Checks
	}
	return s
}

// add keeps a list whole, since its items seldom line up between forks.
func (s *side) add(path string, v value.Value) {
	for _, member := range v.Members() {
		s.add(value.KeyPath(path, member.Key), member.Value)
	}
	if len(v.Members()) == 0 && len(s.paths) < mostPaths {
		s.paths, s.values[path] = append(s.paths, path), v
	}
}

func within(path, outer string) bool {
	rest, found := strings.CutPrefix(path, outer)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// at returns a path's value in words, and false if it could not be read.
func (s *side) at(path string) (string, bool) {
	for root := range s.unavailable {
		if within(path, root) {
			return "? unavailable", false
		}
	}
	if v := s.values[path]; v.Kind() == value.List && v.Len() > 0 {
		return strings.Join(each(v.Items(), value.Value.Plain), ", "), true
	}
	return s.values[path].String(), true
}

func each[From, To any](items []From, change func(From) To) []To {
	changed := make([]To, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

// sidesFor returns the live session and as many open forks as fit, the selected one among them.
func (v *incident) sidesFor(room int) (sides []*side, hidden int) {
	run, forks := v.Run(), v.openForks()
	fit := max(1, min(len(forks), room/leastSideWidth-1))
	first := max(0, slices.Index(forks, v.selected())-fit+1)
	sides = []*side{newSide("live", v.Theme.Strong.Draw("live"), run)}
	for _, fork := range forks[first : first+fit] {
		s := newSide(fork.Name, v.named(fork.Name, room), v.Board.Current(fork.Session))
		if ranked := v.ranked(fork.Name); ranked != nil {
			s.checks = ranked.Checks
		}
		s.actions = fork.Calls
		sides = append(sides, s)
	}
	return sides, len(forks) - fit
}

// pathsOf lists every side's paths once, and the comparison's differences where no such path holds them.
func (v *incident) pathsOf(sides []*side) []string {
	var paths []string
	for _, s := range sides {
		for _, path := range s.paths {
			if !slices.ContainsFunc(paths, func(known string) bool { return within(known, path) }) {
				paths = append(paths, path)
			}
		}
	}
	if compared := v.Run().Compared; compared != nil {
		for _, difference := range compared.Differences {
			if !slices.ContainsFunc(paths, func(known string) bool {
				return within(difference.Path, known) || within(known, difference.Path)
			}) {
				paths = append(paths, difference.Path)
				for _, s := range sides {
					s.values[difference.Path] = difference.Values.Get(s.name)
				}
			}
		}
	}
	return paths
}

func (v *incident) writeSides(p *widget.Doc, height int) {
	t := v.Theme
	if len(v.openForks()) == 0 {
		p.Text(t.Faint, "Each open fork's observed state and checks show here, beside the live session's.")
		return
	}
	labelWidth := min(28, p.Width/5)
	sides, hidden := v.sidesFor(p.Width - labelWidth)
	table := sideTable{p, height == 0, labelWidth, min(mostSideWidth, (p.Width-labelWidth)/len(sides))}
	table.line(widget.Spaces(labelWidth), each(sides, func(s *side) string { return s.heading }))
	table.row(styled{t.Faint, "  actions"}, each(sides, func(s *side) styled {
		return styled{t.Faint, strings.Join(each(s.actions, view.CallText), "; ")}
	}))
	var same []func()
	for _, path := range v.pathsOf(sides) {
		seen := map[string]bool{}
		live, _ := sides[0].at(path)
		cells := each(sides, func(s *side) styled {
			text, read := s.at(path)
			if !read {
				return styled{t.Faint, text}
			}
			if seen[text] = true; text == live {
				return styled{t.Plain, text}
			}
			style, _ := v.badge(s.name)
			return styled{style, text}
		})
		if len(seen) > 1 {
			table.row(styled{t.Warn, "≠ " + path}, cells)
		} else {
			same = append(same, func() { table.row(styled{t.Faint, "  " + path}, cells) })
		}
	}
	v.writeSideChecks(table, sides)
	for _, write := range same {
		write()
	}
	if hidden > 0 {
		p.Lines = slices.Insert(p.Lines, 0, t.Key.Draw("←→ ")+t.Faint.Draw(plural.Count(hidden, "more fork")))
	}
}

func (v *incident) writeSideChecks(table sideTable, sides []*side) {
	words := func(check witness.CheckResult) string { return check.Path + " " + check.Rule }
	var names []string
	for _, s := range sides {
		for _, name := range each(s.checks, words) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		table.row(styled{v.Theme.Plain, "  " + name}, each(sides, func(s *side) styled {
			outcome := witness.Outcome("")
			if i := slices.Index(each(s.checks, words), name); i >= 0 {
				outcome = s.checks[i].Outcome
			}
			style, mark := v.Outcome(outcome)
			return styled{style, mark}
		}))
	}
}

type sideTable struct {
	page *widget.Doc
	// whole asks for nothing to be cut.
	whole                 bool
	labelWidth, sideWidth int
}

func (t sideTable) line(label string, cells []string) {
	for _, cell := range cells {
		label += t.page.Theme.Faint.Draw(" │ ") + widget.Fit(cell, t.sideWidth-3)
	}
	t.page.Lines = append(t.page.Lines, widget.Clip(label, t.page.Width))
}

// row wraps its cells, which are not yet escaped. The label's first two cells are its mark.
func (t sideTable) row(label styled, cells []styled) {
	wrap := func(cell styled, width int) []string {
		if t.whole {
			return each(widget.Wrap(escape.Line(cell.text), width), cell.style.Draw)
		}
		lines := widget.Wrap(widget.Cell(cell.text, (linesPerValue+1)*width), width)
		if last := linesPerValue - 1; len(lines) > linesPerValue {
			lines = append(lines[:last], widget.Clip(lines[last]+lines[last+1], width))
		}
		return each(lines, cell.style.Draw)
	}
	runes := []rune(label.text)
	mark, labels := label.style.Draw(string(runes[:2])), wrap(styled{label.style, string(runes[2:])}, t.labelWidth-2)
	columns, height := each(cells, func(cell styled) []string { return wrap(cell, t.sideWidth-3) }), len(labels)
	for _, column := range columns {
		height = max(height, len(column))
	}
	for y, line := range widget.Block(labels, t.labelWidth-2, height) {
		t.line(mark+line, each(columns, func(column []string) string { return widget.Block(column, t.sideWidth-3, height)[y] }))
		mark = "  "
	}
}
