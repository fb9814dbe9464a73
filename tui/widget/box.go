package widget

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"crosscheck/tui/theme"
)

// BoxMargin is how many cells of a box's width its border and padding take.
const BoxMargin = 4

// Box is a titled border. A heavy one has the focus, or demands it.
type Box struct {
	// Title and Note stand at the two ends of the top edge, and Footer at the right of the bottom one.
	Title, Note, Footer string
	Border              theme.Style
	Heavy               bool
}

// Draw returns exactly width by height cells with lines inside.
func (b Box) Draw(lines []string, width, height int) []string {
	if height < 2 || width < 2*BoxMargin {
		return Block(nil, width, height)
	}
	shape := lipgloss.RoundedBorder()
	if b.Heavy {
		shape = lipgloss.ThickBorder()
	}
	edge := func(first, left, right, last string) string {
		left = padded(left, width-BoxMargin)
		right = padded(right, width-BoxMargin-Width(left))
		rule := strings.Repeat(shape.Top, max(0, width-BoxMargin-Width(left)-Width(right)))
		return b.Border.Draw(first+shape.Top) + left + b.Border.Draw(rule) + right + b.Border.Draw(shape.Top+last)
	}
	side := b.Border.Draw(shape.Left)
	drawn := []string{edge(shape.TopLeft, b.Title, b.Note, shape.TopRight)}
	for _, line := range Block(lines, width-BoxMargin, height-2) {
		drawn = append(drawn, side+" "+line+" "+side)
	}
	return append(drawn, edge(shape.BottomLeft, "", b.Footer, shape.BottomRight))
}

func padded(label string, room int) string {
	if label == "" || room < BoxMargin {
		return ""
	}
	return " " + Clip(label, room-2) + " "
}

// Rect is a place on the screen, in cells.
type Rect struct{ X, Y, Width, Height int }

// Holds reports whether a cell lies in r.
func (r Rect) Holds(x, y int) bool {
	return x >= r.X && x < r.X+r.Width && y >= r.Y && y < r.Y+r.Height
}

// Top splits off r's first rows.
func (r Rect) Top(rows int) (top, rest Rect) {
	return Rect{r.X, r.Y, r.Width, rows}, Rect{r.X, r.Y + rows, r.Width, r.Height - rows}
}

// Left splits off r's first columns.
func (r Rect) Left(columns int) (left, rest Rect) {
	return Rect{r.X, r.Y, columns, r.Height}, Rect{r.X + columns, r.Y, r.Width - columns, r.Height}
}

// Tile is lines at a place.
type Tile struct {
	Place Rect
	Lines []string
}

// Compose joins tiles that cover a screen of that height between them.
func Compose(tiles []Tile, height int) []string {
	slices.SortStableFunc(tiles, func(a, b Tile) int { return cmp.Compare(a.Place.X, b.Place.X) })
	lines := make([]string, height)
	for _, tile := range tiles {
		for i, line := range tile.Lines {
			lines[tile.Place.Y+i] += line
		}
	}
	return lines
}
