package admin

import (
	"fmt"

	"crosscheck/data/ledger"
	"crosscheck/tui/console/list"
	"crosscheck/tui/widget"
)

// diskRows is the row with the ledger's size, if that is known.
func (v *admin) diskRows() []row {
	disk := v.cache.Held.disk
	if disk.Size == 0 {
		return nil
	}
	style, gist := v.Theme.Faint, fmt.Sprintf("%s · %s free", ledger.Bytes(disk.Size), ledger.Bytes(disk.Free))
	if disk.Refusal() != nil {
		style, gist = v.Theme.Warn, "! new work is refused · "+gist
	} else if disk.Low() {
		style, gist = v.Theme.Warn, "! the disk is filling · "+gist
	}
	describe := func(doc *widget.Doc) {
		doc.Text(style, fmt.Sprintf("Now %s. With less than %s free, new work is refused. Nothing is deleted unasked: %s.",
			disk, ledger.Bytes(disk.Reserve), ledger.HintMakeRoom))
	}
	return []row{{Key: "ledger", Text: list.Fixed("ledger " + gist), Title: "Ledger", Describe: describe,
		Draw: func(width int) []string {
			return []string{v.Theme.Strong.Draw("ledger") + "  " + style.Draw(widget.Cell(gist, width))}
		}}}
}
