package recovery_test

import (
	"math"
	"testing"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/record"
	"crosscheck/witness/recovery"
	"crosscheck/witness/series"
	"crosscheck/witness/value"
)

var (
	gap   = math.NaN()
	rules = recovery.Rules{For: 2 * time.Minute, Loss: "errors", LossPer: time.Minute,
		Checks: []check.Check{{Path: value.MustPath("errors"), Operator: check.AtMost, Operand: value.Int(1), Severity: witness.Critical}}}
)

func minutes(name string, points ...float64) series.Series {
	s := series.Series{Name: name, StepSeconds: 60}
	for _, point := range points {
		if s.Points = append(s.Points, &point); math.IsNaN(point) {
			s.Points[len(s.Points)-1] = nil
		}
	}
	return s
}

func outcome(metrics ...series.Series) *record.Outcome { return new(rules.Outcome(metrics, nil)) }

func TestRecoveryMustBeSeenToHoldToTheEnd(t *testing.T) {
	for name, c := range map[string]struct {
		points  []float64
		seconds float64 // -1 for none
		hidden  bool
	}{
		"recovers":                {[]float64{9, 9, 1, 0, 0}, 120, false},
		"not for long enough":     {[]float64{9, 9, 9, 0, 0}, -1, false},
		"a dip and back":          {[]float64{9, 0, 0, 0, 9}, -1, false},
		"a source that goes down": {[]float64{9, 0, 0, 0, gap}, -1, true},
		"a gap inside the hold":   {[]float64{9, 0, 0, gap, 0}, -1, true},
		"no points":               {nil, -1, true},
	} {
		got, seconds := outcome(minutes("errors", c.points...)), -1.0
		if got.Recovered {
			seconds = *got.RecoverySeconds
		}
		if seconds != c.seconds || (got.Gap != "") != c.hidden || (got.Lost == nil) != c.hidden {
			t.Errorf("%s: %+v after %v s", name, got, seconds)
		}
	}
}

func TestAGapNeverVerifies(t *testing.T) {
	for want, points := range map[witness.Outcome][]float64{witness.Held: {0, 0, 1}, witness.Unobserved: {0, gap, 0}, witness.Breached: {2, gap, 0}} {
		results, passed := rules.Verify(series.Set{minutes("errors", points...)}, nil)
		if results[0].Outcome != want || passed != (want == witness.Held) {
			t.Errorf("%v: %+v", points, results)
		}
	}
}

func TestFiguresAreAgainstDoingNothing(t *testing.T) {
	idle := outcome(minutes("errors", 9, 9, 9, 9), minutes("cpu", 30, 30, 30, 30))
	fixed := minutes("errors", 9, 0, 0, 0)
	harmful := recovery.Figures(outcome(fixed, minutes("cpu", 30, 60, 60, 60)), idle, nil, nil)
	if *harmful.BlastRadius != 1 || *harmful.RequestsSaved != 27 || harmful.ResidualRisk != "cpu 30 → 60" {
		t.Errorf("%+v", harmful)
	}
	if blind := recovery.Figures(outcome(fixed, minutes("cpu", 30, 30, gap, gap)), idle, nil, nil); blind.BlastRadius != nil || blind.ResidualRisk != "not observed" {
		t.Errorf("a gap was read as no harm: %+v", blind)
	}
}

func TestRankIsRecoveryThenConfidenceThenBlastRadiusThenSpeed(t *testing.T) {
	fork := func(name string, recovers bool, confidence float64, blast int, seconds float64) record.Ranked {
		return record.Ranked{Fork: name, Figures: &record.Figures{Recovers: recovers, RecoverySeconds: &seconds, BlastRadius: &blast,
			Declared: record.Declared{Confidence: confidence}}}
	}
	forks := []record.Ranked{fork("e", false, 1, 0, 0), fork("d", true, 0.5, 1, 60), fork("c", true, 0.5, 0, 120), fork("b", true, 0.5, 0, 90), fork("a", true, 0.9, 2, 600)}
	recovery.Rank(forks)
	for i, f := range forks {
		if f.Fork != string(rune('a'+i)) || f.Rank != i+1 {
			t.Errorf("rank %d is %s: %s", i+1, f.Fork, f.Reason)
		}
	}
}
