package claims

import (
	"slices"

	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/claims"
)

// backwards is each link as seen from the claim that it names.
var backwards = map[string]string{"revises": "revised by", "supersedes": "superseded by",
	"depends on": "needed by", "contradicts": "contradicted by"}

// describeLineage draws the claims that are linked to one as a tree with that one at its root.
func (v *tab) describeLineage(doc *widget.Doc, root claims.Standing) {
	t, all := v.Theme, v.workspace.Held.Claims
	_, undrawn := all.Lineage(root.ID)
	if len(undrawn) == 0 {
		return
	}
	doc.Heading("Lineage")
	node := func(lead string, id witness.EvidenceID) {
		claim, _ := all.Of(id)
		style, state := v.state(claim)
		lead = t.Faint.Draw(lead) + t.Strong.Draw(string(id)) + " " + style.Draw(state) + "  "
		doc.Lines = append(doc.Lines, lead+widget.Cell(claim.Statement, doc.Width-widget.Width(lead)))
	}
	var branch func(id witness.EvidenceID, indent string)
	branch = func(id witness.EvidenceID, indent string) {
		// Each link is drawn once, so a claim that is reached twice has no branches the second time.
		touches := func(link claims.Link) bool { return link.From == id || link.To == id }
		links := slices.DeleteFunc(slices.Clone(undrawn), func(link claims.Link) bool { return !touches(link) })
		undrawn = slices.DeleteFunc(undrawn, touches)
		for i, link := range links {
			twig, stem := "├─ ", "│  "
			if i == len(links)-1 {
				twig, stem = "└─ ", "   "
			}
			if widget.Width(indent) > doc.Width/3 {
				stem = "" // a long chain would walk off the screen
			}
			how, other := link.How, link.To
			if other == id {
				how, other = backwards[how], link.From
			}
			node(indent+twig+how+" ", other)
			branch(other, indent+stem)
		}
	}
	node("", root.ID)
	branch(root.ID, "")
}
