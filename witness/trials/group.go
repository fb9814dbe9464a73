package trials

import (
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// Group sums up the trials of one scenario, agent and kind. Only counted trials are in its figures.
type Group struct {
	// Scenario is empty in a total.
	Scenario string           `json:"scenario,omitempty"`
	Agent    string           `json:"agent"`
	Kind     record.TrialKind `json:"kind"`

	Counted int `json:"counted"`
	Passed  int `json:"passed"`
	Errored int `json:"errored"`
	Unbound int `json:"unbound"`

	// PassRate is nil for imported trials, which have no verdict.
	PassRate *Rate `json:"pass_rate"`
	// PassK holds pass^k at index k-1. In a total it is the mean over scenarios, as far as each has k trials.
	PassK []float64 `json:"pass_k"`

	MeanCalls *float64 `json:"mean_calls"`
	// These means are over the trials in which the figure was measured.
	MeanInputTokens  *float64 `json:"mean_input_tokens"`
	MeanOutputTokens *float64 `json:"mean_output_tokens"`
	MeanDurationMS   *float64 `json:"mean_duration_ms"`

	Matrix            Matrix `json:"matrix"`
	CallLevelRate     *Rate  `json:"call_level_rate"`
	OutcomeRate       *Rate  `json:"outcome_rate"`
	EndToEndRate      *Rate  `json:"end_to_end_rate"`
	SilentFailureRate *Rate  `json:"silent_failure_rate"`
}

// Matrix is the 2x2 of call-level result by outcome. It holds the counted trials that have both.
type Matrix struct {
	RightPassed int `json:"calls_right_outcome_passed"`
	RightFailed int `json:"calls_right_outcome_failed"`
	WrongPassed int `json:"calls_wrong_outcome_passed"`
	WrongFailed int `json:"calls_wrong_outcome_failed"`
}

// Total is the number of trials in the four cells.
func (m Matrix) Total() int { return m.RightPassed + m.RightFailed + m.WrongPassed + m.WrongFailed }

func (m *Matrix) add(t record.TrialEnded) {
	right, wrong := t.CallLevel == record.CallsRight, t.CallLevel == record.CallsWrong
	passed, failed := t.Outcome == witness.Passed, t.Outcome == witness.Failed
	switch {
	case right && passed:
		m.RightPassed++
	case right && failed:
		m.RightFailed++
	case wrong && passed:
		m.WrongPassed++
	case wrong && failed:
		m.WrongFailed++
	}
}

type mean struct {
	sum float64
	n   int
}

func (m *mean) add(x float64, measured bool) {
	if measured {
		m.sum, m.n = m.sum+x, m.n+1
	}
}

func (m *mean) value() *float64 {
	if m.n == 0 {
		return nil
	}
	return new(m.sum / float64(m.n))
}

func summarise(of key, trials []record.TrialEnded) Group {
	g := Group{Scenario: of.scenario, Agent: of.agent, Kind: of.kind, PassK: []float64{}}
	var calls, input, output, duration mean
	levels, outcomes := map[record.CallLevel]int{}, map[witness.Verdict]int{}
	for _, t := range trials {
		if t.Standing == record.Unbound {
			g.Unbound++
			continue
		}
		if t.Standing != record.Counted {
			g.Errored++
			continue
		}
		if g.Counted++; t.Verdict == witness.Passed {
			g.Passed++
		}
		levels[t.CallLevel]++
		outcomes[t.Outcome]++
		g.Matrix.add(t)
		metered := t.InputTokens+t.OutputTokens > 0
		calls.add(float64(t.Calls), true)
		input.add(float64(t.InputTokens), metered)
		output.add(float64(t.OutputTokens), metered)
		duration.add(float64(t.DurationMS), t.DurationMS > 0)
	}
	if of.kind != record.Imported {
		g.PassRate, g.PassK = RateOf(g.Passed, g.Counted), PassK(g.Passed, g.Counted)
	}
	g.MeanCalls, g.MeanInputTokens, g.MeanOutputTokens, g.MeanDurationMS = calls.value(), input.value(),
		output.value(), duration.value()
	g.CallLevelRate = RateOf(levels[record.CallsRight], levels[record.CallsRight]+levels[record.CallsWrong])
	g.OutcomeRate = RateOf(outcomes[witness.Passed], outcomes[witness.Passed]+outcomes[witness.Failed])
	g.EndToEndRate = RateOf(g.Matrix.RightPassed, g.Matrix.Total())
	g.SilentFailureRate = RateOf(g.Matrix.RightFailed, g.Matrix.RightPassed+g.Matrix.RightFailed)
	return g
}

// meanPassK averages over the scenarios of a total, since pass^k is about repeats of one task.
func meanPassK(total Group, groups []Group) []float64 {
	sums, scenarios := []float64{}, 0
	for _, g := range groups {
		if g.Agent != total.Agent || g.Kind != total.Kind || len(g.PassK) == 0 {
			continue
		}
		if scenarios++; scenarios == 1 {
			sums = make([]float64, len(g.PassK))
		}
		sums = sums[:min(len(sums), len(g.PassK))]
		for k := range sums {
			sums[k] += g.PassK[k]
		}
	}
	for k := range sums {
		sums[k] /= float64(scenarios)
	}
	return sums
}
