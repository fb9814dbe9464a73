package recovery

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/series"
)

// Order says how forks are ranked.
const Order = "ranked by whether it recovers at all, then declared confidence, then blast radius, then speed"

// A metric counts as worse than doing nothing when it is so by this share, at two points in a row.
const worseBy = 0.15

// Figures sets a fork's outcome against doing nothing. Either may be nil, if it was not observed.
func Figures(outcome, baseline *record.Outcome, calls []witness.ToolCall, actions []record.Action) *record.Figures {
	f := &record.Figures{Declared: declared(calls, actions), Gap: "the fork has not been watched", ResidualRisk: "not observed"}
	if outcome == nil {
		return f
	}
	f.Recovers, f.RecoverySeconds, f.RequestsLost, f.Gap = outcome.Recovered, outcome.RecoverySeconds, outcome.Lost, outcome.Gap
	var lasting []string
	if baseline != nil {
		if outcome.Lost != nil && baseline.Lost != nil {
			f.RequestsSaved = new(*baseline.Lost - *outcome.Lost)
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
		return "none seen"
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

// criterion orders two forks, and says why the first beats the second.
type criterion struct {
	score func(*record.Figures) float64
	why   func(ahead, behind *record.Figures) string
}

var criteria = []criterion{
	{func(f *record.Figures) float64 { return map[bool]float64{true: 0, false: 1}[f.Recovers] },
		func(_, behind *record.Figures) string { return verdictOn(behind) }},
	{func(f *record.Figures) float64 { return -f.Declared.Confidence },
		func(ahead, behind *record.Figures) string {
			return fmt.Sprintf("lower declared confidence (%g against %g)", behind.Declared.Confidence, ahead.Declared.Confidence)
		}},
	{func(f *record.Figures) float64 { return orWorst(f.BlastRadius) },
		func(_, _ *record.Figures) string { return "a larger or unobserved blast radius" }},
	{func(f *record.Figures) float64 { return orWorst(f.RecoverySeconds) },
		func(_, _ *record.Figures) string { return "it recovers later" }},
}

func orWorst[N int | float64](n *N) float64 {
	if n == nil {
		return math.Inf(1)
	}
	return float64(*n)
}

// deciding returns how a and b compare, and the first criterion on which they differ.
func deciding(a, b *record.Figures) (int, criterion) {
	for _, c := range criteria {
		if order := cmp.Compare(c.score(a), c.score(b)); order != 0 {
			return order, c
		}
	}
	return 0, criterion{why: func(_, _ *record.Figures) string { return "a tie" }}
}

// Rank orders forks that have Figures, the best first, and gives each its reason.
func Rank(forks []record.Ranked) {
	slices.SortStableFunc(forks, func(a, b record.Ranked) int {
		order, _ := deciding(a.Figures, b.Figures)
		return order
	})
	for i := range forks {
		fork := &forks[i]
		fork.Rank, fork.Reason = i+1, verdictOn(fork.Figures)
		if i > 0 && forks[i-1].Recovers && fork.Recovers {
			_, by := deciding(forks[i-1].Figures, fork.Figures)
			fork.Reason += fmt.Sprintf("; after %s: %s", forks[i-1].Fork, by.why(forks[i-1].Figures, fork.Figures))
		}
	}
}

func verdictOn(f *record.Figures) string {
	switch {
	case f.Recovers:
		return "recovers in " + Span(*f.RecoverySeconds)
	case f.Gap != "":
		return "recovery not observed: " + f.Gap
	default:
		return "does not recover"
	}
}
