package incident

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/form"
	"crosscheck/tui/console/view"
	"crosscheck/witness/board"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// incidentActions take an incident from open to resolved. Each write carries the revision that was on screen.
func (v *incident) incidentActions() []view.Action {
	run, session := v.Run(), v.Session
	now := run.Incident
	active := run.Active()
	inactive := view.Unless(active, "no incident is open; o opens one")
	summarise := func(title, verb string, send func(summary string) tea.Cmd) func() tea.Cmd {
		return view.Now(func() {
			form.Ask(v.Context, title, verb, []form.Field{{Name: "summary", Required: true}},
				func(answers value.Value) tea.Cmd { return send(answers.Get("summary").Str()) })
		})
	}
	return []view.Action{
		{Keys: []string{"v"}, Hint: hint(v.applied() != nil || run.Receipt != nil, "verify"),
			Help: "verify the recovery on the live site", Disabled: inactive, Run: func() tea.Cmd {
				return v.Slowly("Verifying…", func() error {
					return v.Incidents.Verify(v.Lifetime, session)
				}, "The verification is over. Its result is in the receipt.")
			}},
		{Keys: []string{"D"}, Hint: hint(run.Receipt != nil && run.Receipt.Passed, "resolve"),
			Help:     "resolve the incident with the latest receipt",
			Disabled: cmp.Or(inactive, whyNoReceipt(run)),
			Run: summarise("Resolve the incident", "resolve", func(summary string) tea.Cmd {
				v.expect(record.RequestSignOff)
				return v.Do(func() error { return v.Incidents.Resolve(v.Lifetime, session, now.Revision, summary) }, "")
			})},
		{Keys: []string{"H"}, Hint: hint(v.mended(), "hand off"), Help: "hand the incident off", Disabled: inactive,
			Run: summarise("Hand off", "hand off", func(summary string) tea.Cmd {
				return v.Do(func() error { return v.Incidents.HandOff(session, now.Revision, summary) }, "Handed off.")
			})},
		{Keys: []string{"P"}, Hint: hint(v.Focus == v.closing, "policy"), Help: "set what it takes to resolve",
			Disabled: inactive, Run: view.Now(func() { v.setPolicy(now.Policy) })},
		{Keys: []string{"o"}, Hint: "open incident", Help: "open an incident, or reopen this one",
			Disabled: view.Unless(!active, "the incident is open"), Run: view.Now(v.openIncident)},
	}
}

// whyNoReceipt says what is missing for a resolution, if anything is.
func whyNoReceipt(run *board.Run) string {
	if run.Receipt == nil {
		return "resolving takes a passing verification; press v to verify first"
	}
	return view.Unless(run.Receipt.Passed, "the last verification failed; fix the site, then press v again")
}

func (v *incident) openIncident() {
	session, last := v.Session, v.Run().Incident
	fresh := func() {
		form.Ask(v.Context, "Open an incident", "open", []form.Field{{Name: "title", Required: true}},
			func(answers value.Value) tea.Cmd {
				var stale []string
				if last != nil {
					stale = each(v.openForks(), func(f *board.Fork) string { return f.Name })
				}
				return v.Do(func() error {
					err := v.Incidents.OpenIncident(session, answers.Get("title").Str())
					for i := 0; i < len(stale) && err == nil; i++ {
						err = v.Incidents.CloseFork(v.Lifetime, session, stale[i])
					}
					return err
				}, "The incident is open.")
			})
	}
	if last == nil {
		fresh()
		return
	}
	v.Pick("Reopen, or open a new incident", []view.Choice{
		{Name: "reopen", About: last.Title, Pick: func() tea.Cmd {
			return v.Do(func() error { return v.Incidents.Reopen(session, last.Revision) }, "The incident is open again.")
		}},
		{Name: "new incident", About: "starts afresh, and closes the last one's forks", Pick: view.Now(fresh)},
	})
}

func (v *incident) setPolicy(policy record.CompletionPolicy) {
	const counts, ignored, fresh, signOff = "counts", "does not count", "fresh seconds", "sign-off"
	session, checks := v.Session, v.Run().Playbook.Recovered
	key := func(i int) string { return "check " + strconv.Itoa(i+1) }
	var fields []form.Field
	for i, check := range checks {
		field := form.Field{Name: key(i), About: check, Required: true, Choices: []string{counts, ignored},
			Default: value.Text(ignored)}
		if slices.Contains(policy.Checks, check) {
			field.Default = value.Text(counts)
		}
		fields = append(fields, field)
	}
	fields = append(fields,
		form.Field{Name: fresh, About: "how old a receipt may be", Required: true, Default: value.Int(policy.FreshSeconds)},
		form.Field{Name: signOff, About: "whether a person approves the resolution", Required: true,
			Default: value.Boolean(policy.SignOff)})
	form.Ask(v.Context, "Completion policy", "set", fields, func(answers value.Value) tea.Cmd {
		seconds, err := strconv.Atoi(answers.Get(fresh).String())
		if err != nil {
			v.Fail(problem.New(fmt.Errorf("%s is no usable number of seconds", answers.Get(fresh)),
				"type it as digits, such as 300"))
			return nil
		}
		chosen := record.CompletionPolicy{FreshSeconds: seconds, SignOff: answers.Get(signOff).IsTrue()}
		for i, check := range checks {
			if answers.Get(key(i)).Str() == counts {
				chosen.Checks = append(chosen.Checks, check)
			}
		}
		return v.Do(func() error { return v.Incidents.SetPolicy(session, chosen) }, "The completion policy is set.")
	})
}
