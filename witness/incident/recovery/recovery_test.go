package recovery_test

import (
	"math"
	"testing"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

var (
	gap   = math.NaN()
	rules = recovery.Rules{For: 2 * time.Minute, Loss: "errors", LossPer: time.Minute,
		Checks: []check.Check{{Path: value.MustPath("errors"), Operator: check.AtMost, Operand: value.Int(1),
			Severity: witness.Critical}}}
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
	for want, points := range map[witness.Outcome][]float64{witness.Held: {0, 0, 1},
		witness.Unobserved: {0, gap, 0}, witness.Breached: {2, gap, 0}} {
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
	if blind := recovery.Figures(outcome(fixed, minutes("cpu", 30, 30, gap, gap)), idle, nil,
		nil); blind.BlastRadius != nil || blind.ResidualRisk != "not observed" {
		t.Errorf("a gap was read as no harm: %+v", blind)
	}
}

func TestRankIsOnWhatWasSeenAndDeclaredValuesBreakTies(t *testing.T) {
	fork := func(name string, recovers bool, blast int, lost, seconds, confidence float64) record.Ranked {
		return record.Ranked{Fork: name,
			Figures: &record.Figures{Recovers: recovers, RecoverySeconds: &seconds, BlastRadius: &blast,
				RequestsLost: &lost, StepSeconds: 10, Declared: record.Declared{Confidence: confidence}}}
	}
	forks := []record.Ranked{fork("f", false, 0, 0, 0, 1), fork("e", true, 1, 10, 10, 0.9), fork("d", true, 0, 200, 10, 0.8),
		fork("c", true, 0, 100, 90, 0.7), fork("b", true, 0, 100, 60, 0.1), fork("a", true, 0, 104, 70, 0.2)}
	recovery.Rank(forks)
	for i, f := range forks {
		if f.Fork != string(rune('a'+i)) || f.Rank != i+1 {
			t.Errorf("rank %d is %s: %s", i+1, f.Fork, f.Reason)
		}
	}
	if want := "recovers in 1 min; after a: tied on what was seen, with lower declared confidence; " +
		"it lost less, but by too little to count"; forks[1].Reason != want {
		t.Error(forks[1].Reason)
	}
}

func TestAMissingFigureSaysWhy(t *testing.T) {
	fixed, idle := outcome(minutes("errors", 9, 0, 0, 0)), outcome(minutes("errors", 9, gap, 9, 9))
	f := recovery.Figures(fixed, idle, nil, nil)
	rules.Explain(f, fixed, idle)
	const why = "with nothing done, errors has a gap: a reading is missing"
	if len(f.Missing) != 2 || f.Missing["requests_saved"] != why || f.Missing["blast_radius"] != why {
		t.Error(f.Missing)
	}
}

func TestARecoveryDuringAGapIsNotCalledSlow(t *testing.T) {
	forecast := outcome(minutes("errors", 9, 0, 0, 0))
	if f := recovery.Miss(forecast, *outcome(minutes("errors", 9, gap, gap, gap, gap, 0, 0, 0)), time.Minute); f != nil {
		t.Error(f.Message)
	}
	if recovery.Miss(forecast, *outcome(minutes("errors", 9, gap, gap, gap, 9, 0, 0, 0)), time.Minute) == nil {
		t.Error("a recovery that was seen to be slow passed")
	}
}
