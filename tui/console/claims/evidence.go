package claims

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"crosscheck/tui/marks"
	"crosscheck/tui/widget"
	"crosscheck/witness/claims"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Folded evidence shows about this many lines.
const foldedLines = 4

func (v *tab) describeEvidence(doc *widget.Doc, claim claims.Standing) {
	t := v.Theme
	doc.Heading("Evidence")
	v.evidenceLine = len(doc.Lines) - 1
	if len(claim.Evidence) == 0 {
		doc.Text(t.Bad, "It cites nothing.")
	}
	for i, citation := range claim.Evidence {
		if v.citedEntries.For != claim.ID {
			doc.Text(t.Faint, "Reading "+string(citation.ID)+"…")
			continue
		}
		v.describeCited(doc, citation, v.citedEntries.Held[i])
	}
}

func (v *tab) describeCited(doc *widget.Doc, citation record.Citation, cited citedEntry) {
	t, missing := v.Theme, ""
	now, quoted := claims.Cite(citation, cited.Entry)
	switch {
	case cited.err != nil:
		missing = problem.Sentence(cited.err)
	case cited.Payload == nil:
		missing = "it has been pruned"
	case now.Digest != citation.Digest:
		missing = "it is not what was there when the claim was made"
	}
	if missing != "" {
		doc.Item(t.Draw(marks.Fail("missing ")), t.Plain, string(citation.ID)+": "+missing)
		return
	}
	grade := t.Warn.Draw("! only submitted ")
	if citation.Witnessed {
		grade = t.Draw(marks.Pass("witnessed "))
	}
	doc.Item(grade, t.Plain,
		fmt.Sprintf("%s · %s · %s", citation.ID, strings.ReplaceAll(string(cited.Kind), "_", " "), v.Name(cited.Actor)))
	if !quoted {
		doc.Item(t.Bad.Draw("  "+marks.Cross+" misquotes "), t.Plain, citation.Quote)
	} else if citation.Quote != "" {
		doc.Item(t.Faint.Draw("  quotes "), t.Strong, citation.Quote)
	}
	v.describePayload(doc, cited.Entry)
}

// describePayload bars each line, so that nothing in it can pose as ours.
func (v *tab) describePayload(doc *widget.Doc, entry record.Entry) {
	t := v.Theme
	var lines []string
	if submitted, ok := record.Decode[record.Submitted](entry); ok {
		lines = append([]string{"source: " + submitted.Source}, strings.Split(submitted.Text, "\n")...)
	} else {
		lines = leaves("", value.ParseOrText(string(entry.Payload)))
	}
	bar, room, folded := t.Faint.Draw("  ▎ "), doc.Width-4, false
	if !v.unfolded && len(lines) > foldedLines {
		lines, folded = lines[:foldedLines], true
	}
	for _, line := range lines {
		if !v.unfolded && len(line) > 2*room {
			line, folded = escape.Clip(line, 2*room-room/2), true
		}
		doc.Barred(bar, line)
	}
	if folded {
		doc.Text(t.Faint, "  … and more; e unfolds the evidence")
	}
}

// leaves lists a value path by path. Single values come first, so that a result is not below a long series.
func leaves(path string, v value.Value) []string {
	nested := func(child value.Value) bool { return child.Kind() >= value.List }
	var lines []string
	switch {
	case len(v.Members()) > 0:
		for _, late := range []bool{false, true} {
			for _, member := range v.Members() {
				if nested(member.Value) == late {
					lines = append(lines, leaves(value.KeyPath(path, member.Key), member.Value)...)
				}
			}
		}
	case slices.ContainsFunc(v.Items(), nested):
		for i, item := range v.Items() {
			lines = append(lines, leaves(value.IndexPath(path, i), item)...)
		}
	default:
		lines = []string{cmp.Or(path, "payload") + ": " + v.String()}
	}
	return lines
}
