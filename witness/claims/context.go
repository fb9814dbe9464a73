package claims

import (
	"slices"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Context is what an agent is given for a scope.
type Context struct {
	Scope  string  `json:"scope"`
	Claims []Known `json:"claims"`
	// Withheld are the scope's other claims, without their text.
	Withheld []Withheld `json:"withheld"`
	// NextCursor is the first admitted claim that did not fit.
	NextCursor witness.EvidenceID `json:"next_cursor,omitempty"`
}

// Page is a part of a context: the admitted claims from one on, in about so many bytes. The zero Page is all of it.
type Page struct {
	From  witness.EvidenceID
	Bytes int
}

// Within returns a page of the context. It starts in the right place even if the claim that it names has left.
func (c Context) Within(page Page) Context {
	const fixedBytes, citationBytes = 150, 12
	first, _ := record.SeqOf(page.From)
	c.Claims = slices.DeleteFunc(slices.Clone(c.Claims), func(k Known) bool {
		seq, _ := record.SeqOf(k.ID)
		return seq < first
	})
	used := 0
	for i, k := range c.Claims {
		used += fixedBytes + len(value.Text(k.Statement).String()) + citationBytes*len(k.Evidence)
		if page.Bytes > 0 && i > 0 && used > page.Bytes {
			c.Claims, c.NextCursor = c.Claims[:i], k.ID
			break
		}
	}
	return c
}

// Known is an admitted, current claim. It leaves out quotes, which the operator did not admit as true.
type Known struct {
	ID         witness.EvidenceID   `json:"id"`
	Statement  string               `json:"statement"`
	Evidence   []witness.EvidenceID `json:"evidence"`
	Witnessed  bool                 `json:"witnessed"`
	AdmittedBy witness.Actor        `json:"admitted_by"`
	Expires    time.Time            `json:"expires,omitzero"`
}

// Withheld is a claim that is not in the context.
type Withheld struct {
	ID     witness.EvidenceID `json:"id"`
	State  State              `json:"state"`
	Reason string             `json:"reason"`
}

// Context returns the context of a scope.
func (all Standings) Context(scope string) Context {
	context := Context{Scope: scope, Claims: []Known{}, Withheld: []Withheld{}}
	for _, s := range all {
		switch {
		case s.Scope != scope:
		case s.Current():
			context.Claims = append(context.Claims, s.known())
		default:
			context.Withheld = append(context.Withheld, Withheld{s.ID, s.State, s.Reason})
		}
	}
	return context
}

func (s Standing) known() Known {
	known := Known{ID: s.ID, Statement: s.Statement, Expires: s.Expires, Evidence: []witness.EvidenceID{}}
	for _, citation := range s.Evidence {
		known.Evidence, known.Witnessed = append(known.Evidence, citation.ID), known.Witnessed || citation.Witnessed
	}
	for _, event := range s.History {
		if event.What == string(record.Admit) {
			known.AdmittedBy = event.Actor
		}
	}
	return known
}

// Link is one edge of a lineage: From revises, supersedes, depends on or contradicts To.
type Link struct {
	From witness.EvidenceID `json:"from"`
	How  string             `json:"how"`
	To   witness.EvidenceID `json:"to"`
}

// Links lists the claims that c names.
func (c Claim) Links() []Link {
	var links []Link
	add := func(how string, ids ...witness.EvidenceID) {
		for _, id := range ids {
			if id != "" {
				links = append(links, Link{c.ID, how, id})
			}
		}
	}
	add("revises", c.Revises)
	add("supersedes", c.Supersedes...)
	add("depends on", c.DependsOn...)
	add("contradicts", c.Contradicts...)
	return links
}

// Lineage returns the claims that are linked to one, however distantly, itself first, and their links.
func (all Standings) Lineage(id witness.EvidenceID) (family []witness.EvidenceID, links []Link) {
	touching := map[witness.EvidenceID][]Link{}
	for _, s := range all {
		for _, link := range s.Links() {
			touching[link.From], touching[link.To] = append(touching[link.From], link), append(touching[link.To], link)
		}
	}
	family = []witness.EvidenceID{id}
	known := map[witness.EvidenceID]bool{id: true}
	for i := 0; i < len(family); i++ {
		for _, link := range touching[family[i]] {
			if link.From == family[i] {
				links = append(links, link)
			}
			for _, member := range []witness.EvidenceID{link.From, link.To} {
				if !known[member] {
					family, known[member] = append(family, member), true
				}
			}
		}
	}
	return family, links
}
