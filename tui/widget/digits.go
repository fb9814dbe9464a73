package widget

import "strings"

// BigHeight is how many lines Big returns.
const BigHeight = 3

const bigCharacters = "0123456789.-"

var bigGlyphs = [BigHeight][len(bigCharacters)]string{
	{"▄▄▄", "▄▄ ", "▄▄▄", "▄▄▄", "▄ ▄", "▄▄▄", "▄▄▄", "▄▄▄", "▄▄▄", "▄▄▄", " ", "  "},
	{"█ █", " █ ", "▄▄█", " ▄█", "█▄█", "█▄▄", "█▄▄", "  █", "█▄█", "█▄█", " ", "▄▄"},
	{"█▄█", "▄█▄", "█▄▄", "▄▄█", "  █", "▄▄█", "█▄█", "  █", "█▄█", "▄▄█", "▄", "  "},
}

// Big draws a plain decimal in large figures. It reports false for other text, or when width is too little.
func Big(number string, width int) ([]string, bool) {
	if len(number) > width {
		return nil, false
	}
	lines := make([]string, BigHeight)
	for _, character := range number {
		glyph := strings.IndexRune(bigCharacters, character)
		if glyph < 0 {
			return nil, false
		}
		for i := range lines {
			lines[i] += bigGlyphs[i][glyph] + " "
		}
	}
	return lines, Width(lines[0]) <= width
}
