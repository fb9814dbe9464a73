package recovery

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"crosscheck/witness/record"
)

// Order says how forks are ranked.
const Order = "ranked by what was seen: whether it recovers, harm to other metrics, loss, then speed; declared values break ties"

// Two observed figures are tied if they differ by no more than this share, or than one step.
const noise = 0.05

const moreHarm = "a larger or unobserved blast radius"

// criterion scores a fork, the lower the better. why says what put another behind.
type criterion struct {
	why   string
	score func(*record.Figures) float64
	// step is set for a figure that has noise.
	step func(*record.Figures) float64
}

func loss(f *record.Figures) float64  { return orWorst(f.RequestsLost) }
func speed(f *record.Figures) float64 { return orWorst(f.RecoverySeconds) }

var criteria = []criterion{
	{why: "it was not seen to recover", score: func(f *record.Figures) float64 { return unless(f.Recovers) }},
	{why: moreHarm, score: func(f *record.Figures) float64 {
		if f.BlastRadius == nil {
			return float64(len(f.Worsened)) + 0.5 // the harm that was seen, and perhaps more
		}
		return float64(*f.BlastRadius)
	}},
	{why: "a larger or unobserved loss", score: loss, step: func(f *record.Figures) float64 { return f.StepLoss }},
	{why: "it recovers later", score: speed, step: func(f *record.Figures) float64 { return f.StepSeconds }},
	{why: "tied on what was seen, with lower declared confidence", score: func(f *record.Figures) float64 {
		return -f.Declared.Confidence
	}},
	{why: "tied on what was seen, with higher or no declared risk", score: func(f *record.Figures) float64 {
		return float64(slices.Index(append(slices.Clip(risks), ""), f.Declared.Risk))
	}},
	{why: "tied on what was seen, and not declared reversible", score: func(f *record.Figures) float64 {
		return unless(f.Declared.Reversible)
	}},
	{why: "a tie", score: loss},
	{why: "a tie", score: speed},
}

func unless(good bool) float64 {
	if good {
		return 0
	}
	return 1
}

func orWorst(n *float64) float64 {
	if n == nil {
		return math.Inf(1)
	}
	return *n
}

// best returns the best of forks, and why each other is behind it. A tie within noise is not transitive, so forks
// cannot be sorted by pairs: each criterion keeps those that are tied with its leader.
func best(forks []record.Ranked) (name string, behind map[string]string) {
	left, behind := slices.Clone(forks), map[string]string{}
	for _, c := range criteria {
		leader := slices.MinFunc(left, func(a, b record.Ranked) int {
			return cmp.Compare(c.score(a.Figures), c.score(b.Figures))
		})
		limit := c.score(leader.Figures)
		if c.step != nil {
			limit += max(noise*math.Abs(limit), c.step(leader.Figures))
		}
		left = slices.DeleteFunc(left, func(f record.Ranked) bool {
			behind[f.Fork] = c.why
			return c.score(f.Figures) > limit
		})
	}
	return left[0].Fork, behind
}

// Rank orders forks that have Figures, the best first, and gives each its reason.
func Rank(forks []record.Ranked) {
	var behindLast map[string]string
	for i := range forks {
		name, behind := best(forks[i:])
		at := i + slices.IndexFunc(forks[i:], func(f record.Ranked) bool { return f.Fork == name })
		fork := forks[at]
		copy(forks[i+1:], forks[i:at])
		fork.Rank, fork.Reason = i+1, Verdict(fork.Figures)
		if i > 0 && fork.Recovers {
			fork.Reason += fmt.Sprintf("; after %s: %s", forks[i-1].Fork, behindLast[name])
		}
		if i > 0 && LostLess(fork, forks[i-1]) {
			fork.Reason += "; it lost less, but " + whyLossYields(fork.Figures, forks[i-1].Figures, behindLast[name])
		}
		forks[i], behindLast = fork, behind
	}
}

// LostLess reports whether a fork was seen to lose less than another.
func LostLess(fork, other record.Ranked) bool {
	return fork.Figures != nil && other.Figures != nil && other.RequestsLost != nil && loss(fork.Figures) < loss(other.Figures)
}

func whyLossYields(f, above *record.Figures, behind string) string {
	switch {
	case above.Recovers && !f.Recovers:
		return "recovery counts first"
	case behind == moreHarm:
		return "harm counts first"
	default:
		return "by too little to count"
	}
}

// Verdict says in a few words whether a fork recovers.
func Verdict(f *record.Figures) string {
	switch {
	case f.Recovers && f.CutShort != "":
		return "recovers in " + Span(*f.RecoverySeconds) + " (" + f.CutShort + ")"
	case f.Recovers:
		return "recovers in " + Span(*f.RecoverySeconds)
	case f.Gap != "":
		return "recovery not observed: " + f.Gap
	default:
		return "does not recover"
	}
}
