package trials

import (
	"fmt"
	"math"
)

// NotApplicable stands for a figure that has no trials behind it.
const NotApplicable = "n/a"

// z95 is the standard normal distribution's 97.5th percentile.
const z95 = 1.959963984540054

// Rate is a share of trials, with its 95% Wilson score interval. A nil Rate had an empty denominator.
type Rate struct {
	Count int     `json:"count"`
	Of    int     `json:"of"`
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// RateOf returns count over of, or nil if of is 0.
func RateOf(count, of int) *Rate {
	if of == 0 {
		return nil
	}
	n := float64(of)
	p := float64(count) / n
	centre, spread, scale := p+z95*z95/(2*n), z95*math.Sqrt(p*(1-p)/n+z95*z95/(4*n*n)), 1+z95*z95/n
	rate := &Rate{Count: count, Of: of, Value: p, Low: (centre - spread) / scale, High: (centre + spread) / scale}
	// These ends are exact, and rounding would miss them.
	if count == 0 {
		rate.Low = 0
	}
	if count == of {
		rate.High = 1
	}
	return rate
}

// String gives the rate as "80% (8/10)", or "n/a".
func (r *Rate) String() string {
	if r == nil {
		return NotApplicable
	}
	return fmt.Sprintf("%s (%d/%d)", Percent(r.Value), r.Count, r.Of)
}

// Interval gives the interval as "49%–94%", or "n/a".
func (r *Rate) Interval() string {
	if r == nil {
		return NotApplicable
	}
	return Percent(r.Low) + "–" + Percent(r.High)
}

// Percent writes a share as a whole percentage. Only none is 0%, and only all is 100%.
func Percent(share float64) string {
	switch rounded := math.Round(share * 100); {
	case rounded == 0 && share > 0:
		return "<1%"
	case rounded == 100 && share < 1:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", rounded)
	}
}

// PassK estimates, for k = 1 to n, the chance that k trials all pass: C(passed, k) / C(n, k).
func PassK(passed, n int) []float64 {
	chances, chance := make([]float64, n), 1.0
	for i := range min(passed, n) {
		chance *= float64(passed-i) / float64(n-i)
		chances[i] = chance
	}
	return chances
}
