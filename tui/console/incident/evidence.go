package incident

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"crosscheck/tui/console/view"
	"crosscheck/tui/marks"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

var evidenceID = regexp.MustCompile(`\be[1-9][0-9]*\b`)

// citation is an entry that a pane names, and as what.
type citation struct {
	id    witness.EvidenceID
	about string
}

// citations lists the entries that a pane names: for a list, in its selected row.
func (v *incident) citations(p *pane) (cited []citation) {
	cite := func(about string, ids ...witness.EvidenceID) {
		for _, id := range ids {
			if id != "" && !slices.ContainsFunc(cited, func(c citation) bool { return c.id == id }) {
				cited = append(cited, citation{id, about})
			}
		}
	}
	run := v.Run()
	switch proposal := run.Proposal(); {
	case p == v.proposal && proposal != nil:
		cite("cited by the proposal", proposal.Evidence...)
		cite("a call that it made", proposal.CallIDs...)
		cite("the proposal", proposal.ProposalID)
	case p == v.closing && run.Incident != nil:
		if resolution := run.Incident.Resolution; resolution != nil {
			cite("the resolution's receipt", resolution.Receipt)
		}
		if run.Receipt != nil {
			cite("the latest receipt", run.Receipt.ID)
		}
		if handoff := run.Incident.Handoff; handoff != nil {
			cite("cited by the handoff", handoff.Evidence...)
		}
	case (p == v.activity || p == v.logs) && p.Selected().ID != "":
		for _, id := range evidenceID.FindAllString(p.Selected().Text(), -1) {
			cite("named in this row", witness.EvidenceID(id))
		}
		cite("this row", witness.EvidenceID(p.Selected().ID))
	}
	return cited
}

func (v *incident) evidenceAction() view.Action {
	cited := v.citations(v.Focus)
	return view.Action{Keys: []string{"e"}, Hint: hint(len(cited) > 0, "evidence"),
		Help: "open an entry that the pane or row cites; a click on its id does too",
		Disabled: view.Unless(len(cited) > 0,
			"nothing is cited here; Tab goes to the proposal, the receipt or an agent's activity"),
		Run: func() tea.Cmd {
			if len(cited) == 1 {
				return v.openEntry(cited[0].id)
			}
			v.Pick("Open evidence", each(cited, func(c citation) view.Choice {
				return view.Choice{Name: string(c.id), About: c.about, Pick: func() tea.Cmd { return v.openEntry(c.id) }}
			}))
			return nil
		}}
}

// citedAt returns the evidence id that is drawn at a spot, or "".
func (v *incident) citedAt(x, y int) witness.EvidenceID {
	width, height := 0, 0
	var under *pane
	for _, p := range v.Panes() {
		width, height = max(width, p.Place.X+p.Place.Width), max(height, p.Place.Y+p.Place.Height)
		if p.Place.Holds(x, y) {
			under = p
		}
	}
	if under == nil {
		return ""
	}
	line := ansi.Strip(v.Draw(width, height)[y])
	for _, found := range evidenceID.FindAllStringIndex(line, -1) {
		id, from := witness.EvidenceID(line[found[0]:found[1]]), widget.Width(line[:found[0]])
		isCited := under == v.activity || slices.ContainsFunc(v.citations(under), func(c citation) bool { return c.id == id })
		if isCited && x >= from && x < from+len(id) {
			return id
		}
	}
	return ""
}

func (v *incident) openEntry(id witness.EvidenceID) tea.Cmd {
	overlays := len(v.Overlays)
	return view.Await(func() (record.Entry, error) { return v.Feed.Entry(id) }, func(entry record.Entry, err error) tea.Cmd {
		switch {
		case err != nil:
			v.Fail(problem.New(fmt.Errorf("%s cannot be opened: %w", id, err),
				"it may have been pruned, or cited by mistake"))
		case len(v.Overlays) <= overlays: // if not, the operator has moved on, perhaps to a prompt
			v.Page(string(id)+": "+strings.ReplaceAll(string(entry.Kind), "_", " "), func(doc *widget.Doc) {
				v.describeEntry(doc, entry)
			})
		}
		return nil
	})
}

func (v *incident) describeEntry(doc *widget.Doc, entry record.Entry) {
	t := v.Theme
	doc.Field("Recorded", t.Plain, entry.Time.Local().Format(time.DateTime)+" by "+v.Name(entry.Actor))
	doc.Field("Fork", t.Plain, entry.Fork)
	if read, ok := record.Decode[record.Signals](entry); ok {
		doc.Field("Site time", t.Plain, v.clock(read.Now))
		doc.Field("Failing", t.Bad, strings.Join(read.Failing, "; "))
		v.describeMetrics(doc, read.Metrics)
		doc.Heading("Alerts, deploys and logs (untrusted text)")
		for _, r := range v.sourceRows(read, v.events(read, record.WeightInfo)) {
			doc.Item(t.Faint.Draw("▎ "), t.Plain, r.Text())
		}
		return
	}
	if forecast, ok := record.Decode[record.Forecast](entry); ok {
		v.describeOutcome(doc, "Forecast", forecast.Outcome)
		v.describeMetrics(doc, forecast.Series)
		return
	}
	if receipt, ok := record.Decode[record.Receipt](entry); ok {
		doc.Field("Receipt", t.Plain,
			marks.Receipt(receipt.Passed).String()+", over "+v.clock(receipt.From)+" to "+v.clock(receipt.To))
		v.describeChecks(doc, receipt.Checks)
		return
	}
	if run := v.Board.Run(entry.Run); run != nil && run.Call(entry.ID()) != nil {
		call := run.Call(entry.ID())
		doc.Field("Status", t.Plain, string(call.Status))
		doc.Field("Saw", t.Plain, call.Saw())
		doc.Quote("Said", call.Said())
	}
	if payload, err := value.Parse(entry.Payload); err == nil {
		doc.Heading("As recorded (its text is untrusted)")
		doc.JSON(payload)
	} else {
		doc.Text(t.Warn, "Its content has been pruned.")
	}
}

func (v *incident) describeMetrics(doc *widget.Doc, metrics series.Set) {
	doc.Heading("Metrics, first and last")
	for _, metric := range metrics {
		point := func(i int) string {
			if reading, ok := metric.At(i); ok {
				return withUnit(reading, metric.Unit)
			}
			return "no data"
		}
		doc.Text(v.Theme.Plain, strings.TrimSpace(metric.Name+"  "+point(0)+" → "+point(len(metric.Points)-1)+"  "+metric.Gap))
	}
}
