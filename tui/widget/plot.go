package widget

import (
	"math"
	"slices"
	"time"
)

// A braille cell has two dots across and four down.
const dotsAcross, dotsDown, blankBraille = 2, 4, 0x2800

var dotBits = [dotsDown][dotsAcross]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// plot is the area inside a chart's axes.
type plot struct {
	Chart
	columns, rows int
	low, high     float64
	empty         bool
	// cells are drawn, by row and column.
	cells [][]string
}

type spot struct{ x, y int }

func newPlot(c Chart, columns, rows int) *plot {
	p := &plot{Chart: c, columns: columns, rows: rows, empty: true}
	for _, line := range c.Lines {
		for i := range line.Points {
			_, within := p.x(line.Time(i))
			if reading, ok := line.At(i); ok && within {
				p.low, p.high, p.empty = min(p.low, reading), max(p.high, reading), false
			}
		}
	}
	for _, limit := range c.Limits {
		p.low, p.high = min(p.low, limit), max(p.high, limit)
	}
	if p.low, p.high = 0-roundUp(-p.low), roundUp(p.high); p.high == p.low {
		p.high = 1
	}
	for range rows {
		p.cells = append(p.cells, slices.Repeat([]string{" "}, columns))
	}
	return p
}

// roundUp returns the next round number for the end of a scale.
func roundUp(n float64) float64 {
	if n <= 0 {
		return 0
	}
	unit := math.Pow(10, math.Floor(math.Log10(n)))
	if n < 3*unit {
		unit /= 2
	}
	return min(math.Ceil(n/unit)*unit, math.MaxFloat64)
}

// x returns the dot for a time, and whether that is on the chart.
func (p *plot) x(at time.Time) (int, bool) {
	if at.Before(p.From) || at.After(p.To) {
		return 0, false
	}
	return int(math.Round(float64(at.Sub(p.From)) / float64(p.To.Sub(p.From)) * float64(p.columns*dotsAcross-1))), true
}

func (p *plot) y(reading float64) int {
	last := p.rows*dotsDown - 1
	return max(0, min(last, int(math.Round((p.high-reading)/(p.high-p.low)*float64(last)))))
}

// trace lists a line's dots from left to right. It never joins two points across a gap.
func (p *plot) trace(line Line) []spot {
	var dots []spot
	joined := false
	for i := range line.Points {
		reading, read := line.At(i)
		x, within := p.x(line.Time(i))
		if !read || !within {
			joined = false
			continue
		}
		to := spot{x, p.y(reading)}
		if joined {
			from := dots[len(dots)-1]
			steps := max(to.x-from.x, to.y-from.y, from.y-to.y)
			for step := 1; step < steps; step++ {
				between := func(a, b int) int { return a + int(math.Round(float64((b-a)*step)/float64(steps))) }
				dots = append(dots, spot{between(from.x, to.x), between(from.y, to.y)})
			}
		}
		dots, joined = append(dots, to), true
	}
	return slices.Compact(dots)
}

func (p *plot) shadeGaps(line Line) {
	for i := range line.Points {
		from, within := p.x(line.Time(i))
		if _, read := line.At(i); read || !within {
			continue
		}
		to, _ := p.x(line.Time(min(i+1, len(line.Points)-1)))
		for column := from / dotsAcross; column <= max(from, to-1)/dotsAcross; column++ {
			for row := range p.rows {
				p.cells[row][column] = p.Theme.Faint.Draw("░")
			}
		}
	}
}

// drawGuides draws the limits and the cursor, which the lines then lie over.
func (p *plot) drawGuides() {
	for _, limit := range p.Limits {
		if !p.empty {
			p.cells[p.y(limit)/dotsDown] = slices.Repeat([]string{p.Theme.Faint.Draw(LimitGlyph)}, p.columns)
		}
	}
	if x, ok := p.x(p.Cursor); ok {
		for _, row := range p.cells {
			row[x/dotsAcross] = p.Theme.Accent.Draw("┊")
		}
	}
}

// drawLines fills the cells, and returns for each row the labels of the lines that end in it.
func (p *plot) drawLines() []string {
	traces, ends := make([][]spot, len(p.Lines)), make([]string, p.rows)
	for i, line := range p.Lines {
		if traces[i] = p.trace(line); line.Label == "" {
			p.shadeGaps(line)
		}
	}
	for i, line := range p.Lines {
		// A cell has one colour, so it shows one line.
		bits, stroke := map[spot]rune{}, line.stroke()
		for nth, dot := range traces[i] {
			if stroke[nth%len(stroke)] != ' ' {
				at := spot{dot.x / dotsAcross, dot.y / dotsDown}
				bits[at] |= dotBits[dot.y%dotsDown][dot.x%dotsAcross]
				p.cells[at.y][at.x] = line.Style.Draw(string(blankBraille + bits[at]))
			}
		}
	}
	for i, line := range p.Lines {
		if line.Label == "" || len(traces[i]) == 0 {
			continue
		}
		ends[traces[i][len(traces[i])-1].y/dotsDown] += line.Style.Draw(line.Label)
		if dot, found := apart(traces, i); found {
			p.cells[dot.y/dotsDown][dot.x/dotsAcross] = line.Style.Draw(line.Label)
		}
	}
	return ends
}

// apart finds where a trace runs farthest from the others, so that a label there can only mean that one.
func apart(traces [][]spot, which int) (best spot, found bool) {
	others := map[int][]int{}
	for i, trace := range traces {
		for _, dot := range trace {
			if i != which {
				others[dot.x/dotsAcross] = append(others[dot.x/dotsAcross], dot.y)
			}
		}
	}
	farthest, end := dotsDown-1, traces[which][len(traces[which])-1].x
	for _, dot := range traces[which] {
		// The end has its label already.
		if ys := others[dot.x/dotsAcross]; len(ys) > 0 && dot.x < end-3*dotsAcross {
			distance := math.MaxInt
			for _, y := range ys {
				distance = min(distance, max(y-dot.y, dot.y-y))
			}
			if distance > farthest {
				best, farthest, found = dot, distance, true
			}
		}
	}
	return best, found
}
