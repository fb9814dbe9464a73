package approval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/progress"

	"crosscheck/runner/gate"
	"crosscheck/tui/console/view"
	"crosscheck/tui/marks"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func (p *prompt) Draw(width, height int) []string {
	if p.over() {
		return p.drawOver(view.OverlayWidth(width, 66), height)
	}
	return p.drawOpen(width, height, max(time.Until(p.request.Expires), time.Until(p.asked.CodeExpires)), p.controls)
}

func (p *prompt) drawOpen(width, height int, left time.Duration, drawControls func(width int) []string) []string {
	t := p.c.Theme
	width = view.OverlayWidth(width, 100)
	inner := width - widget.BoxMargin
	if read := p.c.RunOf(p.request.Session).Signals.Now; p.body == nil || p.body.Width != inner || !read.Equal(p.read) {
		p.body, p.read = &widget.Doc{Theme: t, Width: inner}, read
		p.describe(p.body)
	}
	controls := drawControls(inner)
	body := p.scroll.Window(p.body.Lines, height-3-len(controls))
	if p.dry != nil && p.dry.news {
		p.dry.news = false
		p.scroll.Reveal(p.dry.from, p.dry.to)
		body = p.scroll.Window(p.body.Lines, len(body))
	}
	var before, after string
	if more := p.scroll.More(); more != "" {
		before = t.WarnBadge.Draw(" "+more+" ") + " "
	}
	if p.Working() {
		after = " " + p.c.Busy("dry run")
	}
	rule := before + t.Faint.Draw(strings.Repeat("─", max(0, inner-widget.Width(before+after)))) + after
	lines := slices.Concat(body, []string{rule}, controls)
	title := t.WarnBadge.Draw(" APPROVE? ") + " "
	if place := p.place(); place != "" {
		title += t.Warn.Draw(place) + " · "
	}
	box := widget.Box{Title: title + t.Strong.Draw(widget.Clip(escape.Line(p.request.Subject()), inner-17-widget.Width(title))),
		Note: widget.Countdown(left) + " left", Footer: Presence(p.c, p.request), Border: t.Warn, Heavy: true}
	return box.Draw(lines, width, len(lines)+2)
}

// Presence says whether a request's caller still waits, and who else has it open. The text is already styled.
func Presence(c *view.Context, request *board.Request) string {
	var parts []string
	if call := request.Call; call != nil && call.Actor.Role() == witness.Agent {
		if call.CallerWaits {
			parts = append(parts, "agent waits")
		} else {
			parts = append(parts, c.Theme.Warn.Draw("agent stopped waiting"))
		}
	}
	for _, viewer := range request.Viewers {
		if viewer != c.Operator {
			parts = append(parts, escape.Line(viewer.Name())+" has it open")
		}
	}
	return strings.Join(parts, " · ")
}

// controls are the lines that stay in place while the request scrolls.
func (p *prompt) controls(width int) []string {
	t := p.c.Theme
	var lines []string
	switch {
	case p.asked.About == record.RequestPrompt:
		lines = append(lines, t.Strong.Draw("Answer, then Enter: ")+p.answer.Draw(t, width-20, p.answering && !p.explaining))
	case p.asked.Allowable && p.allow:
		lines = append(lines, t.Warn.Draw("[x] also allow for this session")+t.Faint.Draw(" (Tab)"))
	case p.asked.Allowable:
		lines = append(lines, "[ ] also allow for this session"+t.Faint.Draw(" (Tab)"))
	}
	if p.stage == asking && p.drawnAt == 0 {
		p.drawnAt = p.c.Terminal.Mark()
	}
	switch {
	case p.stage == opening:
		return append(lines, t.Faint.Draw("Getting a code…"), "")
	case p.stage == deciding:
		return append(lines, t.Faint.Draw("Recording your decision…"), "")
	case p.explaining:
		const label = "Deny, because: "
		return append(lines, t.Key.Draw(label)+p.reason.Draw(t, width-len(label), true),
			t.Faint.Draw("The reason is recorded, and whoever asked gets it."))
	case p.expired():
		return append(lines, t.Warn.Draw("The code has expired. Press Enter for a fresh one."), "")
	}
	// One span, so that the sentence is whole in the terminal's byte stream too.
	ask := t.Key.Draw(fmt.Sprintf("Type %s and press Enter to approve", p.asked.Code))
	note := p.timeLeft(width)
	if p.message != "" {
		note = t.Warn.Draw(p.message)
	}
	return append(lines, ask+t.Key.Draw("  ▸ ")+p.code.Draw(t, 14, !p.answering), note)
}

// timeLeft says how long the code lasts, with a bar where there is room.
func (p *prompt) timeLeft(width int) string {
	const widestBar = 20
	t, left := p.c.Theme, time.Until(p.asked.CodeExpires)
	text := t.Faint.Draw("This code lasts " + widget.Countdown(left) + ". Ctrl+G denies with a reason. ")
	bar := progress.New(progress.WithoutPercentage(), progress.WithFillCharacters('━', '·'),
		progress.WithWidth(min(widestBar, width-widget.Width(text))))
	bar.FullColor, bar.EmptyColor = t.Key.Gloss.GetForeground(), t.Plain.Gloss.GetForeground()
	return text + bar.ViewAs(float64(left)/float64(gate.CodeLifetime))
}

// describe writes all that the approval is bound to, from the gate's unmasked copy.
func (p *prompt) describe(doc *widget.Doc) {
	t, asked := p.c.Theme, p.asked
	if asked.ID == "" {
		return
	}
	doc.Field("Session", t.Strong, p.c.Whose(p.request))
	if asked.About == record.RequestChange {
		p.describeChange(doc)
		return
	}
	doc.Field("Origin", t.Strong, asked.Origin)
	doc.Field("Asked by", t.Plain, p.c.Name(asked.Actor))
	doc.Field("Why", t.Plain, asked.Reason)
	if write := asked.Write; write != nil {
		doc.Field("Sends", t.Strong, write.Method+" "+write.URL)
		if write.Body.Plain() != "" {
			doc.JSON(write.Body)
		}
	}
	ownWords := asked.About == record.RequestProposal || asked.About == record.RequestSignOff
	if !ownWords {
		doc.Field("Page says", t.Strong, asked.Message)
	}
	for i, call := range asked.Calls {
		if asked.About == record.RequestProposal {
			doc.Field(fmt.Sprintf("Call %d/%d", i+1, len(asked.Calls)), t.Strong, call.Tool)
		} else {
			doc.Field("Tool", t.Strong, call.Tool)
		}
		switch {
		case asked.About == record.RequestAllow:
		case call.Arguments.IsZero() || call.Arguments.Kind() == value.Object && call.Arguments.Len() == 0:
			doc.Field("Arguments", t.Plain, "none")
		case len(call.Arguments.String()) < doc.Width-10:
			doc.Field("Arguments", t.Plain, call.Arguments.String())
		default:
			doc.Text(t.Faint, "Arguments")
			doc.JSON(call.Arguments)
		}
	}
	if ownWords {
		describeMetrics(doc, p.c.RunOf(p.request.Session).Signals)
		describeGrounds(doc, asked.Message)
	}
	p.describeDryRun(doc)
	for _, call := range slices.Backward(p.c.RunOf(p.request.Session).Calls) {
		if _, contradicted := call.Contradiction(); contradicted {
			doc.Gap()
			doc.Item(t.Draw(marks.Fail("")), t.Bad, "Earlier, "+dispute(call))
			break
		}
	}
	if len(asked.State) > 0 {
		doc.Heading("Observed state")
	}
	// The page's address is always there and seldom decides anything, so it comes last.
	for _, last := range []bool{false, true} {
		for _, reading := range asked.State {
			if (reading.Name == "page") == last {
				describeReading(doc, reading)
			}
		}
	}
}

// dispute sets a contradicted call's word against what was seen, in few words. It is not yet escaped.
func dispute(call *board.Call) string {
	said, saw := "ok", call.Saw()
	if finding, _ := call.Contradiction(); !finding.Said.IsZero() {
		said, saw = call.Said(), escape.Clip(finding.Seen.String(), 60)
	}
	return fmt.Sprintf("%s said %s, Crosscheck saw %s", call.Tool, said, saw)
}

func describeReading(doc *widget.Doc, reading witness.Reading) {
	t, name := doc.Theme, fmt.Sprintf("%s (%s)", reading.Name, reading.Grade)
	switch {
	case reading.Unavailable != "":
		doc.Text(t.Warn, reading.Name+" is unavailable: "+reading.Unavailable)
	case reading.Value.Kind() == value.Object && reading.Value.Len() > 0:
		doc.Text(t.Strong, name)
		// Single values come first, so that a total is not below a long list.
		for _, nested := range []bool{false, true} {
			for _, member := range reading.Value.Members() {
				if (member.Value.Kind() >= value.List) == nested {
					doc.Item("  ", t.Plain, value.KeyPath("", member.Key)+": "+member.Value.String())
				}
			}
		}
	default:
		doc.Text(t.Plain, name+": "+reading.Value.String())
	}
}

func (p *prompt) drawOver(width, height int) []string {
	t := p.c.Theme
	doc := widget.Doc{Theme: t, Width: width - widget.BoxMargin}
	text := "That request no longer waits: it was decided elsewhere, withdrawn or expired."
	if end := p.request.End; end != nil && end.By.Role() == witness.Operator {
		text = fmt.Sprintf("That request no longer waits: %s by %s.", end.Decision, p.c.Name(view.Brief(end.By)))
	} else if end != nil {
		text = fmt.Sprintf("That request no longer waits: %s.", end.Decision)
	}
	if p.stage == ended {
		text = cmp.Or(p.message, text)
	}
	doc.Text(t.Strong, text)
	if end := p.request.End; end != nil {
		doc.Field("Reason", t.Plain, end.Reason)
	}
	doc.Text(t.Plain, "Nothing typed here counts. Press Enter or Esc.")
	box := widget.Box{Title: t.Strong.Draw(escape.Line(p.request.Subject())), Border: t.Warn, Heavy: true}
	return box.Draw(doc.Lines, width, min(height, len(doc.Lines)+2))
}
