package recovery

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

const (
	// A healthy level is the median of this many points.
	fewestHealthy, mostHealthy = 3, 60
	// A metric falls short of its healthy level when it is worse by this share, and by more than its spread then.
	shortBy = 0.25
)

// NoteShortfalls adds to a recovering fork's residual risk the metrics that end clearly worse than the live site's
// were before the outage. A metric with a critical recovery check is left to that.
func (r Rules) NoteShortfalls(f *record.Figures, outcome *record.Outcome, live series.Set) {
	if !f.Recovers {
		return
	}
	var risks []string
	if f.ResidualRisk != noneSeen {
		risks = append(risks, f.ResidualRisk)
	}
	checks := slices.DeleteFunc(slices.Clone(r.Checks), func(c check.Check) bool {
		return c.Severity != witness.Critical || !isMetric(c, live)
	})
	healthy := healthyTimes(checks, live)
	for _, s := range outcome.Series {
		if slices.ContainsFunc(checks, func(c check.Check) bool { return c.Path.Root() == s.Name }) {
			continue
		}
		if words := shortfall(s, live.Named(s.Name), healthy); words != "" {
			risks = append(risks, words)
		}
	}
	if len(risks) > 0 {
		f.ResidualRisk = strings.Join(risks, "; ")
	}
}

// healthyTimes are the latest at which every check held, before one last failed.
func healthyTimes(checks []check.Check, live series.Set) (times []time.Time) {
	if len(checks) == 0 {
		return nil
	}
	grid, failed := live.Named(checks[0].Path.Root()), false
	for i := len(grid.Points) - 1; i >= 0 && len(times) < mostHealthy; i-- {
		held := true
		for _, c := range checks {
			s := live.Named(c.Path.Root())
			outcome := atPoint(c, s, s.Index(grid.Time(i))).Outcome
			held, failed = held && outcome == witness.Held, failed || outcome == witness.Breached
		}
		if held && failed {
			times = append(times, grid.Time(i))
		}
	}
	return times
}

// shortfall describes a fork's metric whose last two points fall short of the healthy level, or is "".
func shortfall(fork, live series.Series, healthy []time.Time) string {
	var points []float64
	for _, at := range healthy {
		if point, ok := live.At(live.Index(at)); ok {
			points = append(points, point)
		}
	}
	if len(points) < fewestHealthy {
		return ""
	}
	slices.Sort(points)
	level, quarter := points[len(points)/2], (len(points)+1)/4
	allowed := max(shortBy*math.Abs(level), points[len(points)-1-quarter]-points[quarter])
	short := func(i int) bool {
		got, ok := fork.At(i)
		return ok && (fork.LowerIsWorse && got < level-allowed || !fork.LowerIsWorse && got > level+allowed)
	}
	if last := len(fork.Points) - 1; !short(last) || !short(last-1) {
		return ""
	}
	end, _ := fork.Last()
	return fmt.Sprintf("%s %s, healthy %s", fork.Name, amount(end, fork.Unit), amount(level, fork.Unit))
}
