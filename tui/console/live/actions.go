package live

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/form"
	"crosscheck/tui/console/recorder"
	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// operatorActions are the keys that a viewer does not have.
func (l *live) operatorActions() []view.Action {
	run, session := l.Run(), l.Session
	unopened := view.Unless(session != "", "the site is still opening")
	actions := []view.Action{
		l.toolAction(view.Action{Keys: []string{"c"}, Hint: "call", Help: "call a tool yourself"}, "Call a tool", l.fillIn,
			func(tool record.ListedTool) string {
				return view.Unless(tool.Access != witness.AccessDeny, "the scenario denies "+tool.Name)
			}),
		l.stopAction(),
		{Keys: []string{"v"}, Hint: "check", Help: "check the contract now",
			Disabled: view.Unless(run.Checks > 0, "the contract has no checks"),
			Run: func() tea.Cmd {
				return l.Slowly("Checking the contract…", func() error {
					return l.Controls.CheckNow(l.Lifetime, session)
				}, "Checked. The result is under Findings.")
			}},
		l.toolAction(view.Action{Keys: []string{"w"}, Hint: "allow", Help: "allow agents a tool, or take that back"},
			"Allow a tool, or take that back", l.toggleAllowed,
			func(tool record.ListedTool) string {
				return view.Unless(tool.Allowable || l.Granted(tool),
					"the access of "+tool.Name+" comes from its hints or the scenario")
			}),
		{Keys: []string{"y"}, Hint: "agent prompt", Help: "copy a ready prompt for your agent",
			Disabled: unopened, Run: l.copyPrompt},
		{Keys: []string{"R"}, Hint: "reset", Help: "reset the session", Disabled: unopened, Run: view.Now(func() {
			l.Confirm("Reset the session?",
				"This ends the run, cancels what waits and opens the site afresh. The ledger keeps everything.", func() tea.Cmd {
					return l.Slowly("Resetting…", func() error {
						return l.Controls.Reset(l.Lifetime, session)
					}, "The session was reset.")
				})
		})},
	}
	if l.EvalControls != nil {
		actions = slices.Insert(actions, 2,
			view.Action{Keys: []string{"r"}, Hint: "record", Help: "record the calls so far as a scenario file",
				Disabled: view.Unless(run.CallCount > 0, "there is no call to record yet"), Run: func() tea.Cmd {
					return recorder.Open(l.Context)
				}})
	}
	for i := range actions {
		actions[i].Acts = true
		// Until an agent is attached, the hint bar's room goes to the key that helps with that.
		if key := actions[i].Keys[0]; (key == "v" || key == "w") && len(l.Board.Agents()) == 0 {
			actions[i].Hint = ""
		}
	}
	return actions
}

// toolAction acts on the selected tool, or else offers those for which whyNot gives no reason.
func (l *live) toolAction(action view.Action, title string, act func(record.ListedTool) tea.Cmd,
	whyNot func(record.ListedTool) string) view.Action {
	if tool := l.Focus.Selected().Item.tool; tool != nil {
		action.Disabled, action.Run = whyNot(*tool), func() tea.Cmd { return act(*tool) }
		return action
	}
	var choices []view.Choice
	for _, tool := range l.Run().Surface.Tools {
		if whyNot(tool) == "" {
			about := widget.Fit(l.access(tool), 9) + escape.Clip(tool.Description, 200)
			choices = append(choices, view.Choice{Name: tool.Name, About: about, Pick: func() tea.Cmd { return act(tool) }})
		}
	}
	action.Disabled = view.Unless(len(choices) > 0, "the page has no tool for that")
	action.Run = view.Now(func() { l.Pick(title, choices) })
	return action
}

func (l *live) fillIn(tool record.ListedTool) tea.Cmd {
	session := l.Session
	form.Open(l.Context, tool.Tool, func(arguments value.Value) tea.Cmd {
		call := witness.ToolCall{Tool: tool.Name, Arguments: arguments}
		return view.Await(func() (witness.EvidenceID, error) {
			return l.Controls.Call(session, call)
		}, func(id witness.EvidenceID, err error) tea.Cmd {
			if err != nil {
				l.Fail(err)
				return nil
			}
			l.calls.Move(len(l.calls.Rows))
			l.Expect(func(request *board.Request) bool { return request.CallID == id })
			return nil
		})
	})
	return nil
}

func (l *live) toggleAllowed(tool record.ListedTool) tea.Cmd {
	session := l.Session
	if l.Granted(tool) {
		return l.Do(func() error {
			return l.Controls.Disallow(session, tool.Name)
		}, "Agents must ask again before calling "+tool.Name+".")
	}
	l.Expect(func(r *board.Request) bool {
		return r.About == record.RequestAllow && r.Session == session && r.Actor == l.Operator &&
			len(r.Calls) == 1 && r.Calls[0].Tool == tool.Name
	})
	return l.Do(func() error { return l.Controls.Allow(session, tool.Name) }, "")
}

// stopAction denies the selected request, or the selected call's, or else cancels that call.
func (l *live) stopAction() view.Action {
	action := view.Action{Keys: []string{"x"}, Help: "cancel a call or deny a request"}
	selected, session := l.Focus.Selected().Item, l.Session
	request := selected.request
	for _, waiting := range l.Board.Requests {
		if selected.call != nil && waiting.Call == selected.call {
			request = waiting
		}
	}
	switch {
	case request != nil:
		action.Hint, action.Run = "deny", func() tea.Cmd {
			return l.Do(func() error { return l.Controls.Deny(request.ID) }, "Denied "+request.Subject()+".")
		}
	case selected.call != nil && !selected.call.IsOver():
		id := selected.call.CallID
		action.Hint, action.Run = "cancel", func() tea.Cmd {
			return l.Do(func() error { return l.Controls.Cancel(session, id) }, "Canceled "+selected.call.Tool+".")
		}
	default:
		action.Disabled = "select one that has not ended"
	}
	return action
}

func (l *live) copyPrompt() tea.Cmd {
	session := l.Session
	return view.Await(func() (string, error) {
		text := escape.Lines(l.Controls.AgentPrompt(session))
		return text, l.Terminal.Copy(text)
	}, func(text string, err error) tea.Cmd {
		if err != nil {
			l.Fail(err)
		}
		if len(l.Overlays) > 0 {
			// The operator has moved on, perhaps to a prompt.
			return nil
		}
		l.Page("Prompt for your agent", func(doc *widget.Doc) {
			doc.Text(l.Theme.Faint,
				"Sent to your clipboard. If your terminal does not allow that, select it here with Shift held.")
			doc.Gap()
			for line := range strings.SplitSeq(text, "\n") {
				doc.Text(l.Theme.Plain, line)
			}
		})
		return nil
	})
}
