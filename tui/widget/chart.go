package widget

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"crosscheck/tui/theme"
	"crosscheck/witness/incident/series"
)

// Line is one series on a chart.
type Line struct {
	series.Series
	Style theme.Style
	// Label is one cell that names the line. A line that has one is a forecast, and is broken in a way of its own.
	Label string
}

// stroke is how a line is broken: which of its dots are drawn, over and over. Neighbouring labels get different ones.
func (l Line) stroke() string {
	if l.Label == "" {
		return "#"
	}
	if letter := l.Label[0]; letter >= 'A' && letter <= 'Z' {
		return [...]string{"####  ", "##  ", "#### #  ", "# "}[(letter-'A')%4]
	}
	return "#   "
}

// Sample is a short piece of the line, drawn, for a legend.
func (l Line) Sample() string {
	stroke, cells := l.stroke(), []rune{blankBraille, blankBraille, blankBraille, blankBraille}
	for x := range len(cells) * dotsAcross {
		if stroke[x%len(stroke)] != ' ' {
			cells[x/dotsAcross] |= dotBits[1][x%dotsAcross]
		}
	}
	return l.Style.Draw(string(cells))
}

// Mark is an event on a chart's time axis. Its glyph is one cell, already drawn.
type Mark struct {
	At    time.Time
	Glyph string
}

// Chart draws series in braille. A missing point breaks its line, and is shaded unless the line is a forecast.
type Chart struct {
	Theme    *theme.Theme
	From, To time.Time
	// Now is labelled on the axis, and its zone is that of all the labels.
	Now time.Time
	// Later lines lie over earlier ones.
	Lines []Line
	Marks []Mark
	// Limits are the readings at which a metric counts as recovered.
	Limits []float64
	// Cursor, unless it is zero, is a time to point at.
	Cursor time.Time
}

// LimitGlyph is what a limit is drawn with.
const LimitGlyph = "╌"

const (
	scaleWidth, labelsWidth = 6, 4
	axisHeight              = 2
)

// Draw returns exactly width by height cells.
func (c Chart) Draw(width, height int) []string {
	columns, rows := width-scaleWidth-labelsWidth, height-axisHeight
	if columns < 12 || rows < 2 || !c.To.After(c.From) {
		return Block(nil, width, height)
	}
	faint, p := c.Theme.Faint, newPlot(c, columns, rows)
	p.drawGuides()
	ends := p.drawLines()
	ticks := map[int]float64{0: p.high, rows - 1: p.low}
	if middle := p.high/2 + p.low/2; rows >= 5 {
		ticks[p.y(middle)/dotsDown] = middle
	}
	var lines []string
	for row := range rows {
		scale := Spaces(scaleWidth-1) + "│"
		if tick, found := ticks[row]; found && !p.empty {
			scale = Spread("", scaleLabel(tick), scaleWidth-1) + "┤"
		}
		style := faint
		if i := slices.IndexFunc(c.Limits, func(limit float64) bool { return p.y(limit)/dotsDown == row }); i >= 0 && !p.empty {
			scale, style = Spread("", scaleLabel(c.Limits[i]), scaleWidth-1)+"┤", c.Theme.Good
		}
		lines = append(lines, style.Draw(scale)+strings.Join(p.cells[row], "")+ends[row])
	}
	return Block(append(lines, p.axis(), Spaces(scaleWidth)+faint.Draw(p.times())), width, height)
}

// TimeAt returns the time at a column of a chart that is drawn that wide, and whether the column is inside its axes.
func (c Chart) TimeAt(column, width int) (time.Time, bool) {
	columns := width - scaleWidth - labelsWidth
	if column -= scaleWidth; column < 0 || column >= columns {
		return time.Time{}, false
	}
	share := (float64(column*dotsAcross) + 0.5) / float64(columns*dotsAcross-1)
	return c.From.Add(time.Duration(share * float64(c.To.Sub(c.From)))), true
}

func (p *plot) axis() string {
	faint := p.Theme.Faint
	cells := make([]string, p.columns)
	for i := range cells {
		cells[i] = faint.Draw("─")
	}
	if x, ok := p.x(p.Now); ok {
		cells[x/dotsAcross] = faint.Draw("┴")
	}
	if x, ok := p.x(p.Cursor); ok {
		cells[x/dotsAcross] = p.Theme.Accent.Draw("┴")
	}
	taken := map[int]string{}
	for _, mark := range p.Marks {
		if x, ok := p.x(mark.At); ok {
			column := x / dotsAcross
			// An alert often follows its deploy within one cell.
			if glyph := taken[column]; glyph != "" && glyph != mark.Glyph {
				column = min(column+1, p.columns-1)
			}
			cells[column], taken[column] = mark.Glyph, mark.Glyph
		}
	}
	return Spaces(scaleWidth-1) + faint.Draw("└") + strings.Join(cells, "")
}

// times labels now, the marks and the two ends, as far as there is room for them.
func (p *plot) times() string {
	layout := "15:04"
	if p.To.Sub(p.From) < 10*time.Minute {
		layout = time.TimeOnly
	}
	line := []byte(Spaces(p.columns))
	label := func(at time.Time, text string) {
		x, ok := p.x(at)
		from := max(0, min(x/dotsAcross-len(text)/2, p.columns-len(text)))
		if ok && strings.TrimSpace(string(line[max(0, from-1):min(p.columns, from+len(text)+1)])) == "" {
			copy(line[from:], text)
		}
	}
	clock := func(at time.Time) { label(at, at.In(p.Now.Location()).Format(layout)) }
	label(p.Now, "now")
	for _, mark := range p.Marks {
		clock(mark.At)
	}
	clock(p.From)
	clock(p.To)
	return string(line)
}

// Number writes a reading with the digits that a person takes in at a glance.
func Number(n float64) string {
	if size := math.Abs(n); size >= 100 && size < 1e12 {
		return strconv.FormatFloat(n, 'f', 0, 64)
	}
	return strconv.FormatFloat(n, 'g', 3, 64)
}

func scaleLabel(n float64) string {
	for _, prefix := range []string{"", "k", "M", "G"} {
		if math.Abs(n) < 1e4 {
			return strings.Replace(Number(n), "0.00", ".00", 1) + prefix
		}
		n /= 1e3
	}
	return Number(n) + "T"
}
