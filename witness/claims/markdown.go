package claims

import (
	"time"

	"crosscheck/witness/markdown"
)

// Markdown writes the context out. A claim's text stays text, and a withheld claim has none.
func (c Context) Markdown() string {
	var doc markdown.Document
	doc.Heading(1, markdown.Format("Admitted claims for %s", markdown.Code(c.Scope)))
	if len(c.Claims) == 0 {
		doc.Paragraph("There are none.")
	}
	for _, claim := range c.Claims {
		doc.Heading(2, markdown.Code(claim.ID))
		doc.Paragraph("%s", markdown.Text(claim.Statement))
		doc.List(claim.facts()...)
	}
	var withheld []markdown.Inline
	for _, claim := range c.Withheld {
		withheld = append(withheld, markdown.Format("%s: %s", markdown.Code(claim.ID), markdown.Text(claim.Reason)))
	}
	if len(withheld) > 0 {
		doc.Heading(2, markdown.Text("Withheld"))
		doc.List(withheld...)
	}
	return doc.String()
}

func (k Known) facts() []markdown.Inline {
	var cited []markdown.Inline
	for _, id := range k.Evidence {
		cited = append(cited, markdown.Code(id))
	}
	grade := "only submitted"
	if k.Witnessed {
		grade = "at least one witnessed"
	}
	facts := []markdown.Inline{markdown.Format("Evidence: %s (%s)", markdown.Join(", ", cited...), markdown.Text(grade)),
		markdown.Format("Admitted by %s", markdown.Code(k.AdmittedBy))}
	if !k.Expires.IsZero() {
		facts = append(facts, markdown.Format("Expires %s", markdown.Code(k.Expires.UTC().Format(time.RFC3339))))
	}
	return facts
}
