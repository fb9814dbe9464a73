package browser

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"crosscheck/witness"
	"crosscheck/witness/escape"
)

// dialog is the one that a tab has open.
type dialog struct {
	witness.Dialog
	closed chan struct{}
	// waits is set while the dialog needs someone's answer.
	waits bool
}

type dialogEvent struct {
	FrameID  cdp.FrameID `json:"frameId"`
	URL      string      `json:"url"`
	Type     string      `json:"type"`
	Message  string      `json:"message"`
	Default  string      `json:"defaultPrompt"`
	Accepted bool        `json:"result"`
}

func (c *Context) onDialogOpening(s *session, event dialogEvent) {
	c.closeDialog(s.tab, false)
	d := &dialog{
		Dialog: witness.Dialog{Type: event.Type, Message: escape.ClipBytes(event.Message, maxText)},
		closed: make(chan struct{}),
	}
	c.dialogs[s.tab] = d
	if call := c.currentCall(); call != nil && len(call.effects.dialogs) < maxEffects {
		call.effects.dialogs = append(call.effects.dialogs, &d.Dialog)
	}
	if asks := event.Type == "confirm" || event.Type == "prompt"; !asks || !c.listening() {
		post(s, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: event.Type == "beforeunload"})
		d.Accepted = event.Type == "beforeunload"
		if event.Type == "alert" && c.listening() {
			c.events.push(Alerted{Message: event.Message})
		}
		return
	}
	d.waits = true
	origin := event.URL
	if f := c.frames[event.FrameID]; f != nil {
		origin = f.doc.origin
	}
	c.events.push(DialogOpened{
		Type: event.Type, Message: event.Message, Default: event.Default, Origin: origin, Closed: d.closed,
		Answer: func(accept bool, text string) error { return c.answerDialog(s, d, accept, text) },
	})
}

func (c *Context) answerDialog(s *session, d *dialog, accept bool, text string) error {
	// An answer that comes late must not go to the next dialog.
	open := false
	c.update(func() {
		if open = d.waits; open {
			d.waits, d.Accepted = false, accept
		}
	})
	if !open {
		return errors.New("the dialog is no longer open")
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeLimit)
	defer cancel()
	_, err := command(ctx, s, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept, PromptText: text})
	return err
}

func (c *Context) declineDialog(tab *session) {
	if d := c.dialogs[tab]; d != nil && d.waits {
		d.waits = false
		post(tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
	}
}

func (c *Context) onDialogClosed(s *session, event dialogEvent) { c.closeDialog(s.tab, event.Accepted) }

func (c *Context) closeDialog(tab *session, accepted bool) {
	if d := c.dialogs[tab]; d != nil {
		delete(c.dialogs, tab)
		d.waits, d.Accepted = false, d.Accepted || accepted
		close(d.closed)
	}
}

// blocked reports whether a dialog that waits for an answer keeps the tab's scripts from running.
func (c *Context) blocked(tab *session) bool { return c.dialogs[tab] != nil && c.dialogs[tab].waits }
