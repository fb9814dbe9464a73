// Package recovery judges what metrics did after a fix, ranks fixes, and compares forecasts with what then happened.
// Start with Rules.Outcome. Rank orders the forks, and Miss checks a forecast.
package recovery

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Rules say what recovered means and how loss is counted.
type Rules struct {
	// Checks on a metric must hold at every point for For. Those on an observer must hold at the end.
	Checks  []check.Check
	For     time.Duration
	Loss    string
	LossPer time.Duration
}

// Words names a check as a completion policy does.
func Words(c check.Check) string { return c.Path.String() + " " + c.Rule() }

func isMetric(c check.Check, metrics series.Set) bool {
	return slices.ContainsFunc(metrics, func(s series.Series) bool { return s.Name == c.Path.Root() })
}

// atPoint evaluates a check on one point of its metric.
func atPoint(c check.Check, s series.Series, i int) witness.CheckResult {
	return withDecimals(c, s, i, -1)
}

// roundedAt is atPoint with three significant digits, or as many more as it takes to keep the outcome.
func roundedAt(c check.Check, s series.Series, i int) witness.CheckResult {
	const mostDecimals = 15
	exact := atPoint(c, s, i)
	point, _ := s.At(i)
	if point == 0 {
		return exact
	}
	for decimals := max(0, 2-int(math.Floor(math.Log10(math.Abs(point))))); decimals <= mostDecimals; decimals++ {
		if rounded := withDecimals(c, s, i, decimals); rounded.Outcome == exact.Outcome {
			return rounded
		}
	}
	return exact
}

// withDecimals keeps every decimal if it is given -1.
func withDecimals(c check.Check, s series.Series, i, decimals int) witness.CheckResult {
	reading := witness.Reading{Name: s.Name, Grade: witness.GradeBackend,
		Unavailable: cmp.Or(s.Gap, "there is a gap at "+s.Time(i).Format(time.TimeOnly))}
	if point, ok := s.At(i); ok {
		if decimals >= 0 {
			point = math.Round(point*math.Pow10(decimals)) / math.Pow10(decimals)
		}
		if number, ok := value.Num(strconv.FormatFloat(point, 'f', -1, 64)); ok {
			reading.Value, reading.Unavailable = number, ""
		}
	}
	return c.Evaluate(check.Evidence{After: witness.Observation{reading}})
}

// Verify makes each check over every point of metrics, or on state. A breach outweighs a gap, and a gap is no pass.
func (r Rules) Verify(metrics series.Set, state witness.Observation) (results []witness.CheckResult, passed bool) {
	for _, c := range r.Checks {
		result := c.Evaluate(check.Evidence{After: state})
		if isMetric(c, metrics) {
			result = overSeries(c, metrics.Named(c.Path.Root()))
		}
		results = append(results, result)
	}
	critical := slices.DeleteFunc(slices.Clone(results), func(r witness.CheckResult) bool {
		return r.Severity != witness.Critical
	})
	return results, len(critical) > 0 && !slices.ContainsFunc(critical, func(r witness.CheckResult) bool {
		return r.Outcome != witness.Held
	})
}

func overSeries(c check.Check, s series.Series) witness.CheckResult {
	last := len(s.Points) - 1
	worst := roundedAt(c, s, last)
	for i := last - 1; i >= 0 && worst.Outcome != witness.Breached; i-- {
		if result := atPoint(c, s, i); result.Outcome == witness.Breached {
			worst = roundedAt(c, s, i)
			worst.Detail = "at " + s.Time(i).Format(time.TimeOnly)
		} else if result.Outcome != witness.Held && worst.Outcome == witness.Held {
			worst = result
		}
	}
	return worst
}

// Outcome judges metrics that start when a fix was made, and the state at their end.
func (r Rules) Outcome(metrics series.Set, state witness.Observation) record.Outcome {
	outcome := record.Outcome{Series: metrics}
	if lost, ok := metrics.Named(r.Loss).Total(r.LossPer); ok {
		outcome.Lost = new(math.Round(lost))
	}
	var since time.Duration
	recovered := false
	for _, c := range r.Checks {
		if c.Severity != witness.Critical {
			continue
		}
		from, gap, holds := r.holdsSince(c, metrics, state)
		if !holds && gap == "" {
			outcome.Gap = "" // it was seen not to recover, whatever else was not seen
			return outcome
		}
		since, recovered, outcome.Gap = max(since, from), true, cmp.Or(outcome.Gap, gap)
	}
	if outcome.Recovered = recovered && outcome.Gap == ""; outcome.Recovered {
		outcome.RecoverySeconds, outcome.AtMost = new(since.Seconds()), r.hiddenBefore(metrics, since)
	}
	return outcome
}

// hiddenBefore reports whether no check was seen to fail at the point before a recovery.
func (r Rules) hiddenBefore(metrics series.Set, since time.Duration) bool {
	return since > 0 && !slices.ContainsFunc(r.Checks, func(c check.Check) bool {
		s := metrics.Named(c.Path.Root())
		return isMetric(c, metrics) && atPoint(c, s, int(since/s.Step())-1).Outcome == witness.Breached
	})
}

// Took says how long a recovery took.
func Took(outcome record.Outcome) string {
	if outcome.AtMost {
		return "at most " + Span(*outcome.RecoverySeconds)
	}
	return Span(*outcome.RecoverySeconds)
}

// Late returns the finding for a site that recovered after the horizon.
func Late(forecast *record.Outcome, observed record.Outcome) *witness.Finding {
	message := "the live site recovered after the horizon: it took " + Took(observed)
	if forecast != nil && forecast.Recovered {
		message += ", and the forecast was " + Took(*forecast)
	}
	return &witness.Finding{Class: witness.AssertionMismatch, Severity: witness.Warning, Path: "forecast", Message: message}
}

// holdsSince returns from when on a check held to the end, if that was for long enough, or else the gap that hides it.
func (r Rules) holdsSince(c check.Check, metrics series.Set,
	state witness.Observation) (since time.Duration, gap string, holds bool) {
	result := c.Evaluate(check.Evidence{After: state})
	if isMetric(c, metrics) {
		s := metrics.Named(c.Path.Root())
		first := len(s.Points)
		for result = atPoint(c, s, first-1); result.Outcome == witness.Held; result = atPoint(c, s, first-1) {
			first--
		}
		if first < len(s.Points) && time.Duration(len(s.Points)-1-first)*s.Step() >= r.For {
			return time.Duration(first) * s.Step(), "", true
		}
	}
	if result.Outcome == witness.Unobserved {
		return 0, result.Detail, false
	}
	return 0, "", result.Outcome == witness.Held
}

// Miss returns the finding for a forecast that did not come true, or nil. With no forecast, only recovery is asked for.
func Miss(forecast *record.Outcome, observed record.Outcome, step time.Duration) *witness.Finding {
	f := &witness.Finding{Class: witness.AssertionMismatch, Severity: witness.Critical, Path: "forecast"}
	promised := forecast != nil && forecast.Recovered
	switch {
	case observed.Gap != "":
		f.Class, f.Message = witness.ObservationUnavailable, "whether the site recovered could not be observed: "+observed.Gap
	case !observed.Recovered && promised:
		f.Message = fmt.Sprintf("the forecast was recovery in %s, but the live site did not recover within the horizon",
			Span(*forecast.RecoverySeconds))
	case !observed.Recovered:
		f.Severity, f.Message = witness.Warning, "the live site did not recover within the horizon"
	case promised && !observed.AtMost && *observed.RecoverySeconds > *forecast.RecoverySeconds+
		max(*forecast.RecoverySeconds/2, 2*step.Seconds()):
		f.Severity = witness.Warning
		f.Message = fmt.Sprintf("the forecast was recovery in %s, but it took %s", Span(*forecast.RecoverySeconds),
			Span(*observed.RecoverySeconds))
	default:
		return nil
	}
	return f
}

// Span writes seconds as people say them.
func Span(seconds float64) string {
	if seconds >= 60 && math.Mod(seconds, 60) == 0 {
		return fmt.Sprintf("%.0f min", seconds/60)
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond).String()
}
