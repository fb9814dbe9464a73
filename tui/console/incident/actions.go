package incident

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/runner/incident/fork"
	"crosscheck/tui/console/form"
	"crosscheck/tui/console/view"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// operatorActions are the keys that a viewer does not have. Only those of the present stage are hinted.
func (v *incident) operatorActions() []view.Action {
	if v.Incidents == nil {
		return nil
	}
	actions := v.forkActions()
	if Declared(v.Run()) {
		actions = append(actions, v.incidentActions()...)
	}
	for i := range actions {
		actions[i].Acts = true
	}
	return actions
}

func hint(when bool, word string) string {
	if when {
		return word
	}
	return ""
}

// mended reports whether the latest fix was applied, and is not known to have failed.
func (v *incident) mended() bool {
	run := v.Run()
	if p := run.Proposal(); run.Receipt == nil {
		return Declared(run) && p != nil && p.Status == record.ProposalApplied &&
			(p.Watched == nil || p.Watched.Observed.Recovered)
	}
	return run.Receipt.Passed
}

func (v *incident) forkActions() []view.Action {
	run, session, fork, rehearsing := v.Run(), v.Session, v.selected(), !v.mended()
	noFork := view.Unless(fork != nil && !fork.Closed, "select an open fork; n makes one")
	watched := fork != nil && fork.Watching
	onForks := rehearsing && v.Focus == v.forks
	return []view.Action{
		{Keys: []string{"n"}, Hint: hint(rehearsing, "new fork"), Help: "open a fork, and try an action in it",
			Disabled: view.Unless(session != "", "the site is still opening"), Run: view.Now(v.newFork)},
		{Keys: []string{"t"}, Hint: hint(rehearsing, "try"), Help: "try an action in the selected fork",
			Disabled: noFork, Run: view.Now(func() { v.try(fork.Name) })},
		{Keys: []string{"m"}, Hint: hint(rehearsing, "compare"), Help: "compare the forks",
			Disabled: view.Unless(slices.ContainsFunc(run.Forks, canCompare), "there is no fork to compare; n makes one"),
			Run: func() tea.Cmd {
				return v.Slowly("Comparing…", func() error { return v.Incidents.Compare(v.Lifetime, session) }, "Compared.")
			}},
		{Keys: []string{"s"}, Hint: hint(rehearsing, "stage"),
			Help:     "stage the selected fork, or an action that was not rehearsed",
			Disabled: view.Unless(session != "", "the site is still opening"), Run: view.Now(v.stage)},
		{Keys: []string{"space"}, Label: "Space", Hint: hint(onForks, "focus"),
			Help: "let agents tune the selected fork, or take that back", Disabled: noFork,
			Run: func() tea.Cmd {
				name, done := fork.Name, "Agents now tune "+fork.Name+"."
				if run.Focus == name {
					name, done = "", "No fork has the focus."
				}
				return v.Do(func() error { return v.Incidents.Focus(session, name) }, done)
			}},
		{Keys: []string{"C"}, Hint: hint(watched, "cut short"), Help: "stop watching the selected fork, and keep what was seen",
			Disabled: view.Unless(watched, "select a fork that is being watched"), Run: func() tea.Cmd {
				name := fork.Name
				return v.Do(func() error {
					return v.Incidents.CutShort(v.Lifetime, session, name)
				}, "Stopped watching "+name+".")
			}},
		{Keys: []string{"x"}, Hint: hint(onForks, "close"), Help: "close the selected fork, after y",
			Disabled: noFork, Run: view.Now(func() { v.askToClose(fork) })},
	}
}

func canCompare(fork *board.Fork) bool { return !fork.Closed || fork.Recalled }

func (v *incident) askToClose(fork *board.Fork) {
	session, name := v.Session, fork.Name
	text := "Its copy of the session is thrown away, and nothing more can be tried in it. The ledger keeps what was seen."
	if p := v.Run().Proposal(); p != nil && p.Fork == name && p.Status == record.ProposalPending {
		text = "The waiting proposal was staged from this fork. " + text
	}
	v.Confirm("Close the fork "+name+"?", text, func() tea.Cmd {
		return v.Do(func() error { return v.Incidents.CloseFork(v.Lifetime, session, name) }, "Closed "+name+".")
	})
}

// Guidance leads on from a fork that this operator opened and has tried nothing in.
func (v *incident) Guidance() string {
	fork := v.selected()
	if v.Incidents == nil || fork == nil || fork.Actor != v.Operator || fork.Closed || len(fork.Calls) > 0 || v.mended() {
		return ""
	}
	return "press t to try an action in " + fork.Name + ", or x to close it"
}

// whyNotName says why a new fork cannot have a name, if it cannot.
func (v *incident) whyNotName(name string) string {
	switch {
	case !fork.WellNamed(name):
		return "a fork's name is " + forkNameRule + ", and starts with a letter or digit"
	case fork.Reserved(name):
		return name + " is a name that Crosscheck uses itself"
	case slices.ContainsFunc(v.openForks(), func(f *board.Fork) bool { return strings.EqualFold(f.Name, name) }):
		return "a fork named " + name + " is open already"
	default:
		return ""
	}
}

const forkNameRule = "up to 40 letters, digits, - and _"

func (v *incident) newFork() {
	session := v.Session
	fields := []form.Field{
		{Name: "name", About: forkNameRule, Required: true},
		{Name: "hypothesis", About: "what you expect to happen"},
	}
	const live = "the live session"
	if open := v.openForks(); len(open) > 0 {
		fields = append(fields, form.Field{Name: "from", Default: value.Text(live), Required: true,
			Choices: append([]string{live}, each(open, func(f *board.Fork) string { return f.Name })...)})
	}
	form.Ask(v.Context, "New fork", "open", fields, func(answers value.Value) tea.Cmd {
		name, from := answers.Get("name").Str(), answers.Get("from").Str()
		if why := v.whyNotName(name); why != "" {
			v.Fail(errors.New(why))
			return nil
		}
		if from == live {
			from = ""
		}
		v.Say("Opening " + name + "…")
		return view.Await(func() (string, error) {
			return name, v.Incidents.Fork(v.Lifetime, session, name, answers.Get("hypothesis").Str(), from)
		}, v.forked)
	})
}

func (v *incident) forked(name string, err error) tea.Cmd {
	if err != nil {
		v.Fail(err)
		return nil
	}
	v.chosen, v.Status = name, view.Status{}
	// With an overlay open the operator has moved on, perhaps to a prompt.
	if len(v.Overlays) == 0 {
		v.try(name)
	}
	return nil
}

func (v *incident) try(fork string) {
	session := v.Session
	v.pickCall("Try in "+fork, "to the fork, not the live site", func(call witness.ToolCall) tea.Cmd {
		return v.Slowly("Trying "+call.Tool+" in "+fork+"…", func() error {
			return v.Incidents.Simulate(v.Lifetime, session, fork, call)
		},
			"Tried "+call.Tool+" in "+fork+".")
	})
}

// pickCall offers the declared actions and then the page's other tools, and asks for arguments where there are any.
// The form shows destination, if there is one, in place of the live site's address.
func (v *incident) pickCall(title, destination string, then func(witness.ToolCall) tea.Cmd) {
	run := v.Run()
	var choices []view.Choice
	offer := func(name, about string, tool witness.Tool, filled value.Value) {
		tool.Origin = cmp.Or(destination, tool.Origin)
		choices = append(choices, view.Choice{Name: name, About: about, Pick: func() tea.Cmd {
			call := func(arguments value.Value) tea.Cmd { return then(witness.ToolCall{Tool: name, Arguments: arguments}) }
			if !form.Needed(tool) {
				return call(value.ObjectOf())
			}
			form.OpenFilled(v.Context, title+": "+name, tool, filled, call)
			return nil
		}})
	}
	tools := slices.Clone(run.Surface.Tools)
	for _, action := range run.Playbook.Actions {
		var tool witness.Tool
		if i := slices.IndexFunc(tools, func(t record.ListedTool) bool { return t.Name == action.Name }); i >= 0 {
			tool = tools[i].Tool
			tools = slices.Delete(tools, i, i+1)
		}
		offer(action.Name, strings.TrimSuffix("declared: "+declaredText(action.Declared)+" · "+action.Description, " · "),
			tool, action.Args)
	}
	for _, tool := range tools {
		if tool.Access != witness.AccessDeny {
			offer(tool.Name, tool.Description, tool.Tool, value.Value{})
		}
	}
	if len(choices) == 0 {
		v.Say("There is no action and no tool to pick.")
		return
	}
	v.Pick(title, choices)
}

func (v *incident) stage() {
	session := v.Session
	propose := func(title, fork string, calls []witness.ToolCall) {
		form.Ask(v.Context, title, "stage", []form.Field{{Name: "rationale", About: "why this fix", Required: true}},
			func(answers value.Value) tea.Cmd {
				v.expect(record.RequestProposal)
				return v.Do(func() error { return v.Incidents.Stage(session, fork, calls, answers.Get("rationale").Str()) }, "")
			})
	}
	if fork := v.selected(); fork != nil && (!fork.Closed || fork.Recalled) && len(fork.Calls) > 0 {
		propose("Stage "+fork.Name+": "+toolsOf(fork.Calls), fork.Name, nil)
		return
	}
	v.pickCall("Stage, not rehearsed", "", func(call witness.ToolCall) tea.Cmd {
		propose("Stage "+call.Tool+", not rehearsed", "", []witness.ToolCall{call})
		return nil
	})
}

// expect lets the request that this operator is about to cause open by itself.
func (v *incident) expect(about record.RequestKind) {
	session, after := v.Session, v.Board.Seq
	v.Expect(func(r *board.Request) bool {
		return r.About == about && r.Session == session && r.Actor == v.Operator && seq(r.ID) > after
	})
}
