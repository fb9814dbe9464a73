package report

import (
	"cmp"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// State is how one layer of a run came out.
type State string

// The states of a layer.
const (
	Passed       State = "passed"
	Failed       State = "failed"
	Inconclusive State = "inconclusive"
	NotChecked   State = "not_checked"
)

// Title is the state in words.
func (s State) Title() string { return strings.ReplaceAll(string(cmp.Or(s, NotChecked)), "_", " ") }

// Layers keeps apart whether the right tools were called, whether they ran, what came of them, and whether it was safe.
type Layers struct {
	Trajectory State `json:"trajectory"`
	Execution  State `json:"execution"`
	Outcome    State `json:"outcome"`
	Safety     State `json:"safety"`
}

// LayerState is one layer with its state.
type LayerState struct {
	Layer witness.Layer
	State State
}

// All lists the layers in the order that reports show them.
func (l Layers) All() []LayerState {
	return []LayerState{{witness.LayerTrajectory, l.Trajectory}, {witness.LayerExecution, l.Execution},
		{witness.LayerOutcome, l.Outcome}, {witness.LayerSafety, l.Safety}}
}

// String gives the layers in one line.
func (l Layers) String() string {
	var parts []string
	for _, layer := range l.All() {
		parts = append(parts, string(layer.Layer)+" "+layer.State.Title())
	}
	return strings.Join(parts, " · ")
}

func layersOf(run *board.Run) Layers {
	// What was given says how the site started, and nothing about what the calls did.
	after := *run
	after.Checked = slices.DeleteFunc(slices.Clone(run.Checked), func(c record.Checked) bool {
		return c.Phase == record.PhaseGiven
	})
	checks := after.AllChecks()
	ran := slices.ContainsFunc(run.Calls, func(c *board.Call) bool {
		return c.Sent && c.IsOver() && c.Actor.Role() != witness.Page
	})
	return Layers{
		Trajectory: stateOf(witness.LayerTrajectory, run.Findings, checks, false),
		Execution:  stateOf(witness.LayerExecution, run.Findings, checks, ran),
		Outcome:    stateOf(witness.LayerOutcome, run.Findings, checks, false),
		Safety:     stateOf(witness.LayerSafety, run.Findings, checks, false),
	}
}

// stateOf judges a layer as a verdict judges a run: by what is critical. Held says that there is evidence besides the checks.
func stateOf(layer witness.Layer, findings []witness.Finding, checks []witness.CheckResult, held bool) State {
	own := slices.DeleteFunc(slices.Clone(findings), func(f witness.Finding) bool { return f.Class.Layer() != layer })
	if verdict := witness.VerdictOf(own); verdict != witness.Passed {
		return State(verdict)
	}
	outcomes := map[witness.Outcome]bool{witness.Held: held}
	for _, result := range checks {
		if result.Severity == witness.Critical && cmp.Or(result.Layer, witness.LayerOutcome) == layer {
			outcomes[result.Outcome] = true
		}
	}
	switch {
	// A breach that no finding of this layer stands for was excused, or is another layer's doing.
	case outcomes[witness.Breached], outcomes[witness.Unobserved], outcomes[witness.Held] && outcomes[witness.NotRun]:
		return Inconclusive
	case outcomes[witness.Held]:
		return Passed
	default:
		return NotChecked
	}
}
