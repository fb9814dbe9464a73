package approval

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
)

// place says which of the waiting requests this is, unless it is the only one.
func (p *prompt) place() string {
	requests := p.c.Board.Requests
	if at := slices.Index(requests, p.request); at >= 0 && len(requests) > 1 {
		return fmt.Sprintf("%d of %d", at+1, len(requests))
	}
	return ""
}

func (p *prompt) stepActions() []view.Action {
	if p.place() == "" {
		return nil
	}
	return []view.Action{
		{Keys: []string{"ctrl+n"}, Label: "Ctrl+N/P", Hint: "next", Help: "go to the next, the previous waiting request",
			Run: func() tea.Cmd { return p.step(1) }},
		{Keys: []string{"ctrl+p"}, Run: func() tea.Cmd { return p.step(-1) }},
	}
}

// step puts a new prompt in this one's place, so that nothing typed or ticked carries over. The old code is void
// before the new one is made.
func (p *prompt) step(by int) tea.Cmd {
	if !p.listening() {
		return nil
	}
	c, requests := p.c, p.c.Board.Requests
	next := &prompt{c: c, request: requests[(slices.Index(requests, p.request)+by+len(requests))%len(requests)]}
	p.stopDryRun()
	p.stage = closed
	c.Close(p)
	c.Push(next)
	return view.Await(func() (*prompt, error) { return next, p.voidCode() }, func(next *prompt, err error) tea.Cmd {
		if err != nil {
			c.Fail(err)
		}
		if next.stage == closed {
			return nil
		}
		return next.fetch("")
	})
}
