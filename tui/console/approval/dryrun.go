package approval

import (
	"context"
	"regexp"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/marks"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/saw"
)

// dryRun is a request's calls made in a sealed fork, while the request goes on waiting.
type dryRun struct {
	running bool
	stop    context.CancelFunc
	results []record.CallEnded
	err     error
	// from and to are its lines in the prompt. They are scrolled into sight while it is news.
	from, to int
	news     bool
}

func (p *prompt) canDryRun() bool {
	return p.c.Incidents != nil && (p.asked.About == record.RequestCall || p.asked.About == record.RequestProposal)
}

func (p *prompt) startDryRun() tea.Cmd {
	if !p.listening() || p.Working() {
		return nil
	}
	ctx, stop := context.WithCancel(p.c.Lifetime)
	session, calls := p.request.Session, p.asked.Calls
	p.dry, p.body = &dryRun{running: true, stop: stop, news: true}, nil
	return view.Await(func() ([]record.CallEnded, error) {
		defer stop()
		return p.c.Incidents.DryRun(ctx, session, calls)
	}, func(results []record.CallEnded, err error) tea.Cmd {
		p.dry, p.body = &dryRun{stop: stop, results: results, err: err, news: true}, nil
		return nil
	})
}

func (p *prompt) stopDryRun() {
	if p.dry != nil {
		p.dry.stop()
	}
}

func (p *prompt) describeDryRun(doc *widget.Doc) {
	t, dry := p.c.Theme, p.dry
	if dry == nil {
		return
	}
	doc.Gap()
	dry.from = len(doc.Lines)
	doc.Item(t.AccentBadge.Draw(" SEALED REHEARSAL ")+" ", t.Accent, "in a copy of the page; this request still waits")
	inner := &widget.Doc{Theme: t, Width: doc.Width - 2}
	switch {
	case dry.running:
		inner.Text(t.Plain, "● rehearsing…")
	case dry.err != nil:
		inner.Text(t.Bad, marks.Cross+" The dry run failed: "+problem.Sentence(dry.err))
	}
	for i, call := range p.asked.Calls {
		if i < len(dry.results) {
			describeRehearsed(inner, call, dry.results[i])
		} else if !dry.running && dry.err == nil {
			inner.Field("Not tried", t.Warn, call.Tool)
		}
	}
	for _, line := range inner.Lines {
		doc.Lines = append(doc.Lines, t.Accent.Draw("▎ ")+line)
	}
	dry.to = len(doc.Lines)
}

func describeRehearsed(doc *widget.Doc, call witness.ToolCall, result record.CallEnded) {
	t, blocked := doc.Theme, 0
	doc.Field("Tried", t.Strong, call.Tool)
	for _, request := range result.Effects.Requests {
		if !request.Blocked {
			continue
		}
		blocked++
		doc.Item(t.Faint.Draw("Would send "), t.Warn, request.Method+" "+request.URL)
		if !request.Body.IsZero() {
			doc.JSON(request.Body)
		}
	}
	if blocked == 0 {
		doc.Item(t.Faint.Draw("Would send "), t.Plain, "no request was seen")
	}
	for _, change := range result.Changes {
		doc.Field("Changed", t.Plain, saw.Change(change))
	}
	for _, change := range result.Effects.Storage {
		doc.Field("Stored", t.Plain, saw.Change(change))
	}
	onPage := saw.Seen{Effects: witness.Effects{Page: result.Effects.Page, MorePage: result.Effects.MorePage,
		Looks: result.Effects.Looks}}
	switch {
	case blocked > 0 && unanswered.MatchString(onPage.Line()):
		doc.Field("Page", t.Plain, "says that it got no answer")
	case onPage.Changed():
		doc.Field("Page", t.Plain, onPage.Line())
	case len(result.Changes)+len(result.Effects.Storage) == 0:
		doc.Field("Changed", t.Plain, "nothing seen in the browser")
	}
	if blocked == 0 || !unanswered.MatchString(result.Message) {
		doc.Field("Ended", t.Plain, strings.TrimSuffix(string(result.Status)+": "+result.Message, ": "))
	}
	if blocked > 0 {
		doc.Item(t.Draw(marks.Pass("Held back ")), t.Plain,
			"as a dry run should: nothing was sent. With a server to answer, the live call may go further.")
	}
}

// unanswered is how fetch, XMLHttpRequest and axios report a blocked request. That is our doing, and no fault of the tool.
var unanswered = regexp.MustCompile(`(?i)failed to fetch|network ?error`)
