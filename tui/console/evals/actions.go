package evals

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/runner/evals"
	"crosscheck/tui/console/view"
	"crosscheck/witness"
	"crosscheck/witness/report"
)

// operatorActions are the keys that a viewer does not have.
func (v *runs) operatorActions() []view.Action {
	if v.EvalControls == nil {
		return nil
	}
	scenario, whyNot := v.scenario()
	run, rerun, noCase := v.Focus.Selected().Item.run, "run", "select a run"
	if run != nil {
		rerun, noCase = "rerun", view.Unless(run.Verdict != witness.Passed, "a case is made from a run that went wrong")
	}
	arm := view.Action{Keys: []string{"A"}, Help: "hold the session to the selected scenario's contract",
		Acts: true, Disabled: whyNot, Run: view.Now(func() { v.arm(scenario) })}
	if run == nil {
		arm.Hint = "arm"
	}
	return []view.Action{
		{Keys: []string{"r"}, Hint: rerun,
			Help: "run the selected scenario, or the selected run's, in a session of its own", Acts: true, Disabled: whyNot,
			Run: func() tea.Cmd { return v.start(scenario) }},
		arm,
		v.exploreAction(),
		v.explorationAction(),
		{Keys: []string{"C"}, Hint: "case", Help: "make a regression case from the selected run",
			Acts: true, Disabled: noCase, Run: func() tea.Cmd { return v.MakeCase(run.ID) }},
	}
}

// scenario returns the selected scenario or the selected run's, or why there is none to use.
func (v *runs) scenario() (scenario evals.Listed, whyNot string) {
	selected := v.Focus.Selected().Item
	if run := selected.run; run != nil {
		i := slices.IndexFunc(v.cache.scenarios, func(s evals.Listed) bool {
			return s.Name == run.Name && s.Source == run.Source
		})
		if i < 0 {
			return scenario, "this run's scenario is not among those listed"
		}
		selected.scenario = &v.cache.scenarios[i]
	}
	if selected.scenario == nil {
		return scenario, "select a scenario"
	}
	return *selected.scenario, selected.scenario.Problem
}

func (v *runs) start(scenario evals.Listed) tea.Cmd {
	v.Say("Starting " + nameOf(scenario) + "…")
	v.starting = v.Status
	return view.Await(func() (string, error) {
		return v.EvalControls.Run(v.Lifetime, scenario.ID)
	}, func(id string, err error) tea.Cmd {
		if err != nil {
			v.Fail(err)
		} else {
			// A quick run may have ended before it was drawn.
			v.follow(id)
		}
		return nil
	})
}

func (v *runs) arm(scenario evals.Listed) {
	session, name := v.Home, nameOf(scenario)
	text := "This ends the run of " + view.RunName(v.RunOf(session)) +
		", and holds the session's next calls to this contract. " +
		"Its steps are not run. If its site or setup differs, the site opens afresh."
	if scenario.DraftedBy != "" {
		text = "This adds a draft by " + v.Name(scenario.DraftedBy) + " to the contract of " +
			view.RunName(v.RunOf(session)) + ". Its steps are not run."
	}
	v.Confirm("Arm "+name+"?", text, func() tea.Cmd {
		return v.Slowly("Arming "+name+"…", func() error {
			return v.EvalControls.Arm(v.Lifetime, session, scenario.ID)
		}, "Armed "+name+". In the Live tab, v checks it.")
	})
}

// Guidance implements view.Guide.
func (v *runs) Guidance() string {
	v.load()
	run := v.Focus.Selected().Item.run
	switch {
	case v.EvalControls == nil:
		return ""
	case v.Focus == v.scenarios && len(v.scenarios.Rows) > 0:
		return "press r to run the scenario, or A to hold this session to it"
	case run == nil:
		return ""
	case len(v.marked) == 1:
		return "select another run and press d to compare the two"
	case len(v.marked) == 2:
		return "press d to compare the marked runs"
	case run.Verdict == report.Running && run.ID == v.Run().Run:
		return "press 1 to watch its calls, or Enter to read it so far"
	case run.Verdict == witness.Failed:
		return "press Enter to read why it failed, or C to make a case of it"
	default:
		return "press Enter to read the run, or Space to mark it for a diff"
	}
}
