// Package approval is the prompt in which an operator decides a request. It is the only caller of Approve. Start with
// Open.
package approval

import (
	"errors"
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"crosscheck/runner/gate"
	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness/board"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

type stage int

const (
	opening  stage = iota // waiting for a code
	asking                // a code is on show
	deciding              // the decision is on its way
	ended                 // nothing is left to decide; keys are swallowed until the operator has seen that
	closed
)

type prompt struct {
	c       *view.Context
	request *board.Request
	asked   gate.Prompt
	stage   stage
	// drawnAt marks the frame in which the code was laid out. It is 0 until then.
	drawnAt int64
	code    widget.Input
	answer  widget.Input
	// answering says that the answer to a page's prompt() has the focus.
	answering bool
	// explaining says that the reason for a denial has the focus. Nothing approves then.
	explaining bool
	reason     widget.Input
	allow      bool
	message    string
	body       *widget.Doc
	// read is the time of the signals that body shows.
	read   time.Time
	scroll widget.Scroll
	// dry is nil until a dry run is asked for.
	dry *dryRun
}

// Open shows a request's prompt and fetches its code.
func Open(c *view.Context, request *board.Request) tea.Cmd {
	p := &prompt{c: c, request: request}
	c.Push(p)
	return p.fetch("")
}

func (p *prompt) fetch(message string) tea.Cmd {
	p.stage, p.message, p.drawnAt = opening, message, 0
	p.code.Set("")
	return view.Await(func() (gate.Prompt, error) {
		return p.c.Controls.Open(p.request.ID)
	}, func(asked gate.Prompt, err error) tea.Cmd {
		switch {
		case p.stage == closed:
			return p.leave()
		case err != nil:
			p.end(err)
			return nil
		case p.asked.ID == "" && asked.About == record.RequestPrompt:
			p.answering = true
			p.answer.Set(asked.Default)
		}
		p.asked, p.stage, p.body = asked, asking, nil
		// Whatever has disturbed the screen, the request is drawn whole.
		return tea.ClearScreen
	})
}

func (p *prompt) end(err error) {
	p.stage, p.message = ended, ""
	if !errors.Is(err, gate.ErrGone) {
		p.message = problem.Sentence(err)
	}
}

// over reports whether nothing is left to decide here.
func (p *prompt) over() bool {
	return p.stage == ended || p.stage != deciding && p.c.Board.Request(p.request.ID) == nil
}

func (p *prompt) expired() bool { return p.stage == asking && !time.Now().Before(p.asked.CodeExpires) }

// listening reports whether a key can be the operator's response to what is on screen.
func (p *prompt) listening() bool {
	return p.stage == asking && !p.over() && p.drawnAt != 0 && p.c.Terminal.Shown(p.drawnAt)
}

func (p *prompt) Actions() []view.Action {
	if p.over() {
		return []view.Action{{Keys: []string{"enter", "esc"}, Label: "Enter", Hint: "close", Run: p.close}}
	}
	moves := view.Moves(p.scroll.By, p.scroll.Page(), false)
	if p.scroll.More() != "" {
		moves[0].Label, moves[0].Hint = "↑↓", "scroll"
	}
	if p.explaining {
		return append(p.reasonActions(), moves...)
	}
	actions := []view.Action{
		{Keys: []string{"esc"}, Label: "Esc", Hint: "leave it waiting", InBurst: true, Run: p.close},
		{Keys: []string{"ctrl+x"}, Label: "Ctrl+X", Hint: "deny", Run: func() tea.Cmd { return p.deny("") }},
		{Keys: []string{"ctrl+g"}, Label: "Ctrl+G", Hint: "say why", Help: "give a reason, then deny", Run: view.Now(p.explain)},
	}
	actions = append(actions, p.stepActions()...)
	if p.canDryRun() {
		actions = append(actions, view.Action{Keys: []string{"ctrl+r"}, Label: "Ctrl+R", Hint: "dry run", Run: p.startDryRun})
	}
	switch {
	case p.asked.About == record.RequestPrompt:
		actions = append(actions, p.tab("answer or code", &p.answering))
	case p.asked.Allowable:
		actions = append(actions, p.tab("also allow", &p.allow))
	}
	return append(actions, moves...)
}

func (p *prompt) tab(hint string, flag *bool) view.Action {
	return view.Action{Keys: []string{"tab", "shift+tab"}, Label: "Tab", Hint: hint, Run: view.Now(func() {
		if p.listening() {
			*flag = !*flag
		}
	})}
}

func (p *prompt) Typing() bool { return true }

func (p *prompt) Type(msg tea.Msg) tea.Cmd {
	key, pressed := msg.(tea.KeyPressMsg)
	switch {
	case !p.listening():
	case p.explaining:
		p.reason.Type(msg)
	case !pressed:
		p.message = "A paste is ignored here. Type the code."
	case p.expired():
		return p.fetch("That code had expired. Here is a fresh one.")
	case p.answering && key.String() == "enter":
		p.answering = false
	case p.answering:
		p.answer.Type(key)
	case p.c.Burst:
		p.code.Set("")
		p.message = "That came too fast to be typed, and is ignored."
	case key.String() == "enter" && p.code.Text() == "":
		p.message = "Enter alone approves nothing. Type the code first."
	case key.String() == "enter":
		return p.approve()
	case key.Text == "" || len(p.code.Text()) < 2*gate.CodeLength:
		p.code.Type(key)
	}
	return nil
}

func (p *prompt) approve() tea.Cmd {
	approval := gate.Approval{Code: p.code.Text(), Text: p.answer.Text(), Allow: p.allow}
	return p.decide("Approved", func() error { return p.c.Controls.Approve(p.request.ID, approval) })
}

func (p *prompt) decide(verb string, send func() error) tea.Cmd {
	p.stage = deciding
	p.stopDryRun()
	done := fmt.Sprintf("%s %s.", verb, p.request.Subject())
	return view.Await(func() (string, error) { return done, send() }, func(done string, err error) tea.Cmd {
		switch {
		case err == nil:
			p.stage, p.c.Decided = closed, p.request.ID
			p.c.Close(p)
			p.c.Say(done)
		case p.stage == closed:
			p.c.Fail(err)
			return p.leave()
		case errors.Is(err, gate.ErrWrongCode):
			return p.fetch("That was not the code. Here is a fresh one.")
		case errors.Is(err, gate.ErrCodeExpired):
			return p.fetch("That code had expired. Here is a fresh one.")
		default:
			p.end(err)
		}
		return nil
	})
}

func (p *prompt) close() tea.Cmd {
	p.stopDryRun()
	was := p.stage
	p.stage = closed
	p.c.Close(p)
	if was == opening || was == deciding {
		// The answer that is on its way leaves.
		return nil
	}
	return p.leave()
}

func (p *prompt) leave() tea.Cmd { return p.c.Do(p.voidCode, "") }

func (p *prompt) voidCode() error {
	if err := p.c.Controls.Leave(p.request.ID); !errors.Is(err, gate.ErrGone) {
		return err
	}
	return nil
}

// Leave voids the code of a console that closes. There is no screen left to show an error on.
func (p *prompt) Leave() { _ = p.c.Controls.Leave(p.request.ID) }

func (p *prompt) Ticking() bool { return !p.over() }

// Working implements view.Worker.
func (p *prompt) Working() bool { return !p.over() && p.dry != nil && p.dry.running }

// KeysOnly keeps the mouse from every decision, and the second half of a double click from the prompt that the first opened.
func (p *prompt) KeysOnly() {}

func (p *prompt) Guidance() string {
	if p.over() {
		return "press Enter to go back"
	}
	if p.explaining {
		return "say why, then press Enter to deny"
	}
	if p.place() != "" {
		return "approve it, deny it or leave it; Ctrl+N shows the next request"
	}
	return "read the request, then approve it, deny it or leave it"
}
