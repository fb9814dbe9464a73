package live

import (
	"fmt"

	"crosscheck/tui/marks"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness/value"
)

const (
	// The full banner needs a view this tall. From roomyHeight on, it stays when the agent moves on.
	bannerHeight = 18
	roomyHeight  = 40
)

// drawBanner sets what a tool said against what was seen: large while it is news, then as one line.
func (l *live) drawBanner(width, height int) []string {
	call, t := l.contradicted, l.Theme
	if call == nil {
		return nil
	}
	finding, _ := call.Contradiction()
	calls := l.Run().Calls
	if news := calls[len(calls)-1] == call; l.Zoomed || height < bannerHeight || !news && height < roomyHeight {
		// The two values come first, so that a narrow screen cuts the names.
		said, saw, where := "ok", call.Saw(), call.Tool
		if !finding.Said.IsZero() {
			said, saw, where = finding.Said.String(), finding.Seen.String(), finding.Path+", "+where
		}
		line := fmt.Sprintf(" "+marks.Cross+" FALSE SUCCESS  SAID %s, SAW %s (%s)", widget.Cell(said, width/4),
			widget.Cell(saw, width), widget.Cell(where, width))
		return []string{t.BadBadge.Draw(widget.Spread(line, "f opens ", width))}
	}
	inner := width - widget.BoxMargin
	half := min((inner-3)/2, 48)
	said, saidBig := figure(finding.Said, half)
	saw, sawBig := figure(finding.Seen, half)
	saidTitle, sawTitle := t.Strong.Draw("TOOL SAID "), t.Bad.Draw("CROSSCHECK SAW ")
	if saidBig && sawBig && widget.Width(sawTitle+widget.Cell(call.Saw(), width)) < half &&
		widget.Width(saidTitle+widget.Cell(call.Said(), width)) < half {
		saidTitle += " " + widget.Cell(call.Said(), half)
		sawTitle += " " + widget.Cell(call.Saw(), half)
	} else {
		said, saw = prose(call.Said(), half), prose(call.Saw(), half)
	}
	lines := []string{widget.Centre(widget.Centre(saidTitle, half)+"   "+widget.Centre(sawTitle, half), inner)}
	for i := range widget.BigHeight {
		between := "   "
		if i == 1 {
			between = t.Bad.Draw(" ≠ ")
		}
		lines = append(lines, widget.Centre(centred(t.Strong, said, i, half)+between+centred(t.Bad, saw, i, half), inner))
	}
	box := widget.Box{Title: t.BadBadge.Draw(marks.Fail("FALSE SUCCESS").Badge()) + " " +
		t.Bad.Draw(widget.Cell(call.Tool, width/3)+" said ok, but what was seen disagrees"),
		Footer: t.Key.Draw("f") + " opens", Border: t.Bad, Heavy: true}
	if path, err := value.ParsePath(finding.Path); err == nil {
		if grade := l.Run().State.Reading(path.Root()).Grade; grade != "" {
			box.Footer = widget.Cell(string(grade), 20) + " evidence · " + box.Footer
		}
	}
	return box.Draw(lines, width, len(lines)+2)
}

func figure(v value.Value, width int) ([]string, bool) {
	if v.Kind() != value.Number {
		return nil, false
	}
	return widget.Big(v.String(), width)
}

// prose wraps text to the height of a large figure, with a single line in the middle.
func prose(text string, width int) []string {
	lines := widget.Wrap(widget.Cell(text, widget.BigHeight*width), width)
	switch {
	case len(lines) == 1:
		return []string{"", lines[0]}
	case len(lines) > widget.BigHeight:
		lines[widget.BigHeight-1] = widget.Clip(lines[widget.BigHeight-1]+lines[widget.BigHeight], width)
	}
	return lines
}

func centred(style theme.Style, lines []string, i, width int) string {
	if i >= len(lines) {
		return widget.Spaces(width)
	}
	return widget.Centre(style.Draw(lines[i]), width)
}
