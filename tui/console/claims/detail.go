package claims

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"crosscheck/tui/marks"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/claims"
	"crosscheck/witness/record"
)

func (v *tab) explain(doc *widget.Doc) {
	doc.Text(v.Theme.Plain, "A claim is something that an agent has learned. Later agents get it only once you admit it here.")
	doc.Gap()
	doc.Text(v.Theme.Faint, "Agents propose claims once attached with: crosscheck mcp --tools claims")
}

func (v *tab) describeActivity(doc *widget.Doc, event claims.Event) {
	v.describeEvent(doc, event)
	doc.Field("Scope", v.Theme.Plain, event.Scope)
	for _, id := range event.Claims {
		claim, _ := v.workspace.Held.Claims.Of(id)
		doc.Field(string(id), v.Theme.Plain, claim.Statement)
	}
}

func (v *tab) describeClaim(doc *widget.Doc, claim claims.Standing) {
	t := v.Theme
	doc.Field("Statement", t.Strong, claim.Statement)
	style, state := v.state(claim)
	if claim.Current() {
		state += ": agents get it"
	} else {
		state += ": " + strings.TrimPrefix(claim.Reason, string(claims.Superseded)+" ")
	}
	doc.Field("State", style, state)
	doc.Field("Scope", t.Plain, claim.Scope)
	if !claim.Expires.IsZero() {
		doc.Field("Expires", t.Plain, claim.Expires.Local().Format(time.DateTime))
	}
	if !claim.Check.IsZero() {
		doc.Field("Retires", t.Plain, "when this fails on "+claim.Site+": "+claim.Check.String())
	}
	if flagged(claim) {
		doc.Field("Marked", t.Warn, flag+" an agent asks you to review it")
	}
	v.describeAdvice(doc, claim)
	v.describeEvidence(doc, claim)
	v.describeChecks(doc, claim.Tests)
	v.describeLineage(doc, claim)
	doc.Heading("History")
	for _, event := range claim.History {
		v.describeEvent(doc, event)
	}
}

// describeChecks gives a line only to those that fail.
func (v *tab) describeChecks(doc *widget.Doc, tests []claims.Test) {
	t := v.Theme
	doc.Heading("Checks (they authorise nothing)")
	var passed []string
	for _, test := range tests {
		if test.Passed {
			passed = append(passed, test.Name)
		} else {
			doc.Item(t.Draw(marks.Fail("")), t.Bad, test.Name+": "+test.Detail)
		}
	}
	if len(passed) > 0 {
		doc.Item(t.Draw(marks.Pass("")), t.Plain, strings.Join(passed, ", "))
	}
}

// describeAdvice shows the latest prepared response and recommendation. The history has the earlier ones.
func (v *tab) describeAdvice(doc *widget.Doc, claim claims.Standing) {
	for _, about := range []record.RemarkKind{record.RemarkResponse, record.RemarkRecommendation} {
		for _, event := range slices.Backward(claim.History) {
			if strings.HasPrefix(event.What, string(about)) {
				doc.Gap()
				doc.Quote(v.Name(event.Actor)+" "+deed(event), cmp.Or(event.Text, "no reason given"))
				break
			}
		}
	}
}

func (v *tab) describeEvent(doc *widget.Doc, event claims.Event) {
	t := v.Theme
	clock := event.Time.Local().Format("Jan 2 15:04") + " "
	doc.Item(t.Faint.Draw(clock), t.Plain, v.Name(event.Actor)+" "+deed(event))
	if event.Actor.Role() != witness.Operator {
		doc.Quote("In its words", event.Text)
	} else if event.Text != "" {
		doc.Item(widget.Spaces(len(clock))+t.Faint.Draw("note: "), t.Plain, event.Text)
	}
}
