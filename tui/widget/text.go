// Package widget lays out lines of terminal cells. Functions that take a line expect it escaped; Cell, Doc and Input,
// which take raw text, escape it themselves. Start with Doc for running text, Cell for one line, and Box for a frame.
package widget

import (
	"fmt"
	"strings"
	"time"

	"crosscheck/tui/cells"
	"crosscheck/witness/escape"
)

// Width counts the cells that a line takes.
func Width(line string) int { return cells.Width(line) }

// Clip shortens a line to at most width cells, marking the cut.
func Clip(line string, width int) string {
	switch {
	case width <= 0:
		return ""
	case Width(line) <= width:
		return line
	}
	return cells.Cut(line, width-1, "…")
}

// Cell is untrusted text, escaped and cut to at most width cells.
func Cell(text string, width int) string {
	// A character may take no cell, so more than width of them may fit.
	return Clip(escape.Line(escape.Clip(text, 2*max(1, width))), width)
}

// Fit clips or pads a line to exactly width cells.
func Fit(line string, width int) string {
	have := Width(line)
	if have > width {
		line = Clip(line, width)
		have = Width(line)
	}
	return line + Spaces(width-have)
}

// Spaces returns n spaces, or none when n is negative.
func Spaces(n int) string { return strings.Repeat(" ", max(0, n)) }

// Centre puts a line in the middle of exactly width cells.
func Centre(line string, width int) string { return Fit(Spaces((width-Width(line))/2)+line, width) }

// Spread puts left and right at the two ends of exactly width cells. Left gives way first.
func Spread(left, right string, width int) string {
	if right == "" {
		return Fit(left, width)
	}
	return Fit(Fit(left, width-Width(right)-1)+" "+right, width)
}

// Wrap breaks unstyled text into lines of at most width cells, at spaces where it can. It drops nothing.
func Wrap(text string, width int) []string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		start, at, used, lastBreak, usedAtBreak := 0, 0, 0, 0, 0
		for piece := range cells.PiecesWithin(line, width) {
			for used+piece.Cells > width && at > start {
				if lastBreak <= start || usedAtBreak < width/2 {
					lastBreak, usedAtBreak = at, used
				}
				lines = append(lines, line[start:lastBreak])
				start, used = lastBreak, used-usedAtBreak
			}
			at, used = at+len(piece.Text), used+piece.Cells
			if piece.Text == " " {
				lastBreak, usedAtBreak = at, used
			}
		}
		lines = append(lines, line[start:])
	}
	return lines
}

// Block clips or pads lines to exactly width by height cells.
func Block(lines []string, width, height int) []string {
	block := make([]string, max(0, height))
	for i := range block {
		if i < len(lines) {
			block[i] = Fit(lines[i], width)
		} else {
			block[i] = Spaces(width)
		}
	}
	return block
}

// Countdown shows the time left as minutes and seconds.
func Countdown(left time.Duration) string {
	seconds := int((max(0, left) + time.Second - 1) / time.Second)
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
