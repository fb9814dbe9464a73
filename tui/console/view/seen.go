package view

import (
	"crosscheck/tui/widget"
	"crosscheck/witness/saw"
)

// DescribeSeen lists what a call was seen to do, under the name of each channel.
func DescribeSeen(doc *widget.Doc, indent string, groups []saw.Group) {
	for _, group := range groups {
		doc.Item(indent, doc.Theme.Faint, group.Channel)
		for _, line := range group.Lines {
			doc.Item(indent+doc.Theme.Faint.Draw("· "), doc.Theme.Plain, line)
		}
	}
}
