// Package cells measures and cuts styled lines as terminals draw them. Terminals disagree on a cluster of several
// characters, such as a Hindi syllable or an emoji with a skin tone: some give it one width, and others add up its
// characters. Here it gets the larger, so that no terminal draws it over its neighbours.
package cells

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Piece is a cluster of characters, or a style, which takes no cells.
type Piece struct {
	Text  string
	Cells int
	// disputed is set where terminals give it different widths.
	disputed bool
}

func (p Piece) isStyle() bool { return p.Text[0] == ansi.ESC }

// Pieces splits a line whose only escape sequences are styles.
func Pieces(line string) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		for line != "" {
			piece := first(line)
			if !yield(piece) {
				return
			}
			line = line[len(piece.Text):]
		}
	}
}

// PiecesWithin is Pieces, but gives a cluster wider than width by its characters: a cluster can be of any length.
func PiecesWithin(line string, width int) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		for piece := range Pieces(line) {
			if piece.Cells <= width {
				if !yield(piece) {
					return
				}
				continue
			}
			for character := range strings.SplitSeq(piece.Text, "") {
				if !yield(first(character)) {
					return
				}
			}
		}
	}
}

func first(line string) Piece {
	switch {
	case line[0] == ansi.ESC:
		return Piece{Text: line[:max(1, strings.IndexByte(line, 'm')+1)]}
	case line[0] < utf8.RuneSelf:
		return Piece{Text: line[:1], Cells: 1}
	}
	cluster, whole := ansi.FirstGraphemeCluster(line, ansi.GraphemeWidth)
	// Some characters join whatever follows them, even the start of a style.
	if end := strings.IndexFunc(cluster, func(r rune) bool { return r < utf8.RuneSelf }); end > 0 {
		cluster = cluster[:end]
	}
	if r, size := utf8.DecodeRuneInString(cluster); size == len(cluster) && !unicode.Is(unicode.Mc, r) {
		return Piece{Text: cluster, Cells: whole}
	}
	sum := 0
	for _, r := range cluster {
		if !unicode.In(r, unicode.Mn, unicode.Me) {
			sum += max(1, ansi.StringWidth(string(r)))
		}
	}
	return Piece{cluster, max(whole, sum), whole != sum}
}

// Width counts the cells that a line takes.
func Width(line string) (width int) {
	for piece := range Pieces(line) {
		width += piece.Cells
	}
	return width
}

// Cut keeps what lies wholly in the first width cells, and puts mark where the line went on. Styles all stay.
func Cut(line string, width int, mark string) string {
	var out strings.Builder
	at := 0
	for piece := range Pieces(line) {
		if at += piece.Cells; piece.isStyle() || at <= width {
			out.WriteString(piece.Text)
		} else {
			out.WriteString(mark)
			mark = ""
		}
	}
	return out.String()
}

// Undisputed returns a line without its styles, and with spaces for the clusters that terminals disagree on. Drawn beside
// an overlay, it cannot push that along.
func Undisputed(line string) string {
	var out strings.Builder
	for piece := range Pieces(line) {
		if piece.disputed {
			out.WriteString(strings.Repeat(" ", piece.Cells))
		} else if !piece.isStyle() {
			out.WriteString(piece.Text)
		}
	}
	return out.String()
}
