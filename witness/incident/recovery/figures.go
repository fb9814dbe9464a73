package recovery

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

// A metric counts as worse than doing nothing when it is so by this share, at two points in a row.
const worseBy = 0.15

const noneSeen = "none seen"

// Figures sets a fork's outcome against doing nothing. Either may be nil, if it was not observed.
func Figures(outcome, baseline *record.Outcome, calls []witness.ToolCall, actions []record.Action) *record.Figures {
	f := &record.Figures{Declared: declared(calls, actions), Gap: "the fork has not been watched", ResidualRisk: "not observed"}
	if outcome == nil {
		return f
	}
	f.Recovers, f.RecoverySeconds, f.RequestsLost, f.Gap = outcome.Recovered, outcome.RecoverySeconds, outcome.Lost, outcome.Gap
	if f.CutShort = outcome.CutShort; len(outcome.Series) > 0 {
		f.StepSeconds = outcome.Series[0].StepSeconds
	}
	var lasting []string
	if baseline != nil {
		if outcome.Lost != nil && baseline.Lost != nil {
			f.RequestsSaved = new(*baseline.Lost - *outcome.Lost)
			f.StepLoss = *baseline.Lost / float64(max(1, stepsOf(baseline)))
		}
		comparedAll := len(outcome.Series) > 0
		for _, s := range outcome.Series {
			harm := harmOf(s, baseline.Series.Named(s.Name))
			comparedAll = comparedAll && harm.compared
			if harm.words != "" {
				f.Worsened = append(f.Worsened, harm.words)
			}
			if harm.lasts {
				lasting = append(lasting, harm.words)
			}
		}
		if comparedAll {
			f.BlastRadius = new(len(f.Worsened))
		}
	}
	f.ResidualRisk = residual(f, lasting)
	return f
}

func stepsOf(outcome *record.Outcome) int {
	if len(outcome.Series) == 0 {
		return 0
	}
	return len(outcome.Series[0].Points) - 1
}

// Explain says in f why each of its missing figures is missing.
func (r Rules) Explain(f *record.Figures, outcome, baseline *record.Outcome) {
	ofFork := func(metric string) string { return whyIncomplete(outcome, metric, f.Gap) }
	ofIdle := func(metric string) string {
		if why := whyIncomplete(baseline, metric, "it is still being watched"); why != "" {
			return "with nothing done, " + why
		}
		return ""
	}
	f.Missing = map[string]string{}
	note := func(figure string, missing bool, reasons ...string) {
		if missing {
			f.Missing[figure] = cmp.Or(cmp.Or(reasons...), "it was not observed")
		}
	}
	undeclared := ""
	if r.Loss == "" {
		undeclared = "the scenario declares no loss metric"
	}
	note("recovery_seconds", f.RecoverySeconds == nil, f.Gap, "it did not recover within the horizon")
	note("requests_lost", f.RequestsLost == nil, undeclared, ofFork(r.Loss))
	note("requests_saved", f.RequestsSaved == nil, undeclared, ofFork(r.Loss), ofIdle(r.Loss))
	note("blast_radius", f.BlastRadius == nil, ofFork(""), ofIdle(""))
}

// whyIncomplete says why an outcome lacks points of a metric, or with "" of any. unwatched is the reason for a nil one.
func whyIncomplete(outcome *record.Outcome, metric, unwatched string) string {
	switch {
	case outcome == nil:
		return unwatched
	case len(outcome.Series) == 0:
		return outcome.Gap
	}
	for _, s := range outcome.Series {
		if (metric == "" || s.Name == metric) && slices.Contains(s.Points, nil) {
			return s.Name + " has a gap: " + cmp.Or(s.Gap, "a reading is missing")
		}
	}
	return outcome.CutShort
}

func residual(f *record.Figures, lasting []string) string {
	switch {
	case f.Gap != "":
		return "not observed"
	case !f.Recovers:
		return strings.Join(append([]string{"the outage goes on"}, lasting...), "; ")
	case len(lasting) > 0:
		return strings.Join(lasting, "; ")
	case f.BlastRadius == nil:
		return "not observed"
	default:
		return noneSeen
	}
}

type harm struct {
	compared, lasts bool
	words           string
}

func harmOf(fork, idle series.Series) harm {
	h := harm{compared: len(fork.Points) > 1}
	worst, inARow := 0.0, 0
	for i := 1; i < len(fork.Points); i++ {
		got, gotOK := fork.At(i)
		without, withoutOK := idle.At(i)
		if !gotOK || !withoutOK {
			h.compared = false
			continue
		}
		excess := got - without
		if fork.LowerIsWorse {
			excess = -excess
		}
		if inARow++; excess <= worseBy*math.Abs(without) {
			inARow = 0
		}
		h.lasts = inARow >= 2
		if h.lasts && excess > worst {
			worst, h.words = excess, fmt.Sprintf("%s %s → %s", fork.Name, amount(without, fork.Unit), amount(got, fork.Unit))
		}
	}
	return h
}

func amount(number float64, unit string) string {
	if math.Abs(number) >= 10 {
		return strconv.FormatFloat(number, 'f', 0, 64) + unit
	}
	return strconv.FormatFloat(number, 'g', 2, 64) + unit
}

var risks = []string{"low", "medium", "high"}

// declared combines several actions as their weakest link. One that is not declared has no confidence.
func declared(calls []witness.ToolCall, actions []record.Action) record.Declared {
	var all record.Declared
	var leaves []string
	for i, call := range calls {
		var one record.Declared
		if at := slices.IndexFunc(actions, func(a record.Action) bool { return a.Name == call.Tool }); at >= 0 {
			one = actions[at].Declared
		}
		if i == 0 {
			all = one
		}
		if slices.Index(risks, one.Risk) > slices.Index(risks, all.Risk) {
			all.Risk = one.Risk
		}
		all.Confidence, all.Reversible = min(all.Confidence, one.Confidence), all.Reversible && one.Reversible
		if one.Leaves != "" && !slices.Contains(leaves, one.Leaves) {
			leaves = append(leaves, one.Leaves)
		}
	}
	all.Leaves = strings.Join(leaves, "; ")
	return all
}
