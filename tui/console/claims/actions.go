package claims

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/approval"
	"crosscheck/tui/console/form"
	"crosscheck/tui/console/view"
	"crosscheck/witness"
	"crosscheck/witness/claims"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func (v *tab) evidenceKeys() []view.Action {
	return []view.Action{{Keys: []string{"e"}, Hint: "evidence", Help: "unfold the claim's evidence in place, or fold it",
		Disabled: view.Unless(v.selected() != nil, "select a claim"), Run: view.Now(func() {
			v.unfolded, v.Zoomed = !v.unfolded, false
			v.Reload()
			v.Detail.Reveal(v.evidenceLine)
		})}}
}

func (v *tab) actions() []view.Action {
	claim, none := claims.Standing{}, "select a claim"
	if selected := v.selected(); selected != nil {
		claim, none = *selected, ""
	}
	if v.controls == nil {
		return v.evidenceKeys()
	}
	closed, admitted := cmp.Or(none, view.Unless(isOpen(claim), "the claim is closed")), claim.State == claims.Admitted
	rule := func(ruling record.Ruling, title, verb, about string) func() tea.Cmd {
		return view.Now(func() { v.rule(claim, ruling, title, verb, about) })
	}
	actions := []view.Action{
		{Keys: []string{"A"}, Hint: "admit", Help: "admit the claim, by typed code",
			Disabled: cmp.Or(none, claim.WhyNotAdmissible()), Run: func() tea.Cmd { return v.admit(claim.ID) }},
		{Keys: []string{"r"}, Hint: "changes", Help: "request changes, with a note for the agent", Disabled: closed,
			Run: rule(record.RequestChanges, "Request changes to", "request changes", "what the agent should change")},
		{Keys: []string{"x"}, Hint: "reject", Help: "reject the claim, for good",
			Disabled: cmp.Or(closed, view.Unless(!admitted, "it is admitted; w withdraws it")),
			Run:      rule(record.Reject, "Reject", "reject it for good", "why; a rejection is final")},
		{Keys: []string{"w"}, Help: "withdraw the claim, for good", Disabled: closed,
			Run: rule(record.Withdraw, "Withdraw", "withdraw it for good",
				"why; it is final, and what depends on it leaves the context too")},
		{Keys: []string{"m"}, Hint: "model", Help: "ask the policy's model for a recommendation, by typed code",
			Disabled: cmp.Or(closed,
				view.Unless(v.workspace.Held.Policy.ModelURL != "", "the policy names no model; set one in the Admin tab")),
			Run: func() tea.Cmd { return v.recommend(claim.ID) }},
		{Keys: []string{"y"}, Help: "export a scope's admitted claims as Markdown",
			Disabled: view.Unless(slices.ContainsFunc(v.workspace.Held.Claims, claims.Standing.Current),
				"no claim is in the context"), Run: view.Now(func() { v.export(claim.Scope) })},
	}
	if admitted {
		actions[3].Hint, actions[5].Hint = "withdraw", "export"
	}
	for i := range actions {
		actions[i].Acts = true
	}
	return append(actions, v.evidenceKeys()...)
}

func (v *tab) admit(id witness.EvidenceID) tea.Cmd {
	session := v.Home
	return approval.Change(v.Context, func() (string, error) {
		return "Admitted claim " + string(id) + ".", v.controls.Admit(v.Lifetime, session, id)
	}, v.Say)
}

func (v *tab) recommend(id witness.EvidenceID) tea.Cmd {
	session := v.Home
	return approval.Change(v.Context, func() (string, error) {
		return "The model has answered on claim " + string(id) + ". That admits nothing.",
			v.controls.Recommend(v.Lifetime, session, id)
	}, v.Say)
}

func (v *tab) rule(claim claims.Standing, ruling record.Ruling, title, verb, about string) {
	fields := []form.Field{{Name: "note", About: about, Required: ruling == record.RequestChanges}}
	// The queue may have moved just before the key, so the form says which claim it is about.
	form.Ask(v.Context, title+" "+string(claim.ID)+": "+escape.Clip(claim.Statement, 100), verb,
		fields, func(answers value.Value) tea.Cmd {
			done := "You " + deeds[string(ruling)] + " claim " + string(claim.ID) + "."
			return v.Do(func() error { return v.controls.Rule(claim.ID, ruling, answers.Get("note").Str()) }, done)
		})
}

func (v *tab) export(scope string) {
	var scopes []string
	for _, claim := range v.workspace.Held.Claims {
		if claim.Current() && !slices.Contains(scopes, claim.Scope) {
			scopes = append(scopes, claim.Scope)
		}
	}
	if !slices.Contains(scopes, scope) {
		scope = scopes[0]
	}
	fields := []form.Field{{Name: "file", About: "a new file where Crosscheck runs; empty for your clipboard"},
		{Name: "scope", About: "whose admitted claims", Required: true, Choices: scopes, Default: value.Text(scope)}}
	form.Ask(v.Context, "Export the context as Markdown", "export", fields, func(answers value.Value) tea.Cmd {
		session, path, done := v.Home, strings.TrimSpace(answers.Get("file").Str()),
			"Sent to your clipboard, if your terminal allows that."
		if path != "" {
			done = "Saved " + path + "."
		}
		return v.Do(func() error {
			text, err := v.controls.Export(v.Lifetime, session, answers.Get("scope").Str(), path)
			if err != nil || path != "" {
				return err
			}
			return v.Terminal.Copy(text)
		}, done)
	})
}
