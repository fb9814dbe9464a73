package approval

import (
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/runner/engine"
	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
)

// Change runs work that asks for the typed code, has its prompt open by itself, and hands done the result.
func Change[T any](c *view.Context, work func() (T, error), done func(T)) tea.Cmd {
	after, over := c.Board.Seq, false
	c.Expect(func(r *board.Request) bool {
		seq, _ := record.SeqOf(r.ID)
		return !over && seq > after && r.About == record.RequestChange && r.Actor == c.Operator
	})
	return view.Await(work, func(result T, err error) tea.Cmd {
		over = true
		var refusal *engine.Refusal
		switch {
		case err == nil:
			done(result)
		case errors.As(err, &refusal) && (refusal.Code == witness.CodeDenied || refusal.Code == witness.CodeCanceled):
			// Whoever denied or replaced the request knows that already.
		default:
			c.Fail(err)
		}
		return nil
	})
}

// describeChange leaves out the page and its state, on which a change does not rest.
func (p *prompt) describeChange(doc *widget.Doc) {
	t := p.c.Theme
	doc.Field("Change", t.Strong, p.asked.Topic)
	doc.Field("Asked by", t.Plain, p.c.Name(p.asked.Actor))
	doc.Field("Why", t.Plain, p.asked.Reason)
	doc.Gap()
	Spell(doc, strings.Split(p.asked.Message, "\n"))
}

// Spell writes lines of the form "label: text" as two columns. What wraps is indented, so it cannot pose as a line.
func Spell(doc *widget.Doc, lines []string) {
	split := func(line string) (label, text string) {
		label, text, found := strings.Cut(line, ": ")
		if label = escape.Line(label); !found || widget.Width(label) > doc.Width/3 {
			return "·", line
		}
		return label, text
	}
	column := 0
	for _, line := range lines {
		label, _ := split(line)
		column = max(column, widget.Width(label)+2)
	}
	for _, line := range lines {
		if label, text := split(line); line == "" {
			doc.Gap()
		} else {
			doc.Item(doc.Theme.Accent.Draw(widget.Fit(label, column)), doc.Theme.Plain, text)
		}
	}
}
