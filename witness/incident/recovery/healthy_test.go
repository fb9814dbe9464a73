package recovery_test

import (
	"strings"
	"testing"

	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

func TestResidualRiskNamesWhatEndsShortOfItsHealthyLevel(t *testing.T) {
	served := func(points ...float64) series.Series {
		s := minutes("served", points...)
		s.LowerIsWorse = true
		return s
	}
	known := series.Set{minutes("errors", 0, 0, 0, 0, 9, 9), served(35, 60, 61, 60, 20, 20)}
	idle := outcome(minutes("errors", 9, 9, 9, 9), served(20, 20, 20, 20))
	for name, c := range map[string]struct {
		live series.Set
		fork series.Series
		want string
	}{
		"sheds load":    {known, served(20, 20, 20, 20), "served 20, healthy 60"},
		"nearly back":   {known, served(20, 40, 55, 55), "none seen"},
		"one low point": {known, served(20, 60, 60, 20), "none seen"},
		"never seen healthy": {series.Set{minutes("errors", gap, 9, 9, 9), served(60, 60, 60, 60)},
			served(20, 20, 20, 20), "none seen"},
	} {
		fixed := outcome(minutes("errors", 9, 0.5, 0.5, 0.5), c.fork)
		f := recovery.Figures(fixed, idle, nil, nil)
		if rules.NoteShortfalls(f, fixed, c.live); f.ResidualRisk != c.want {
			t.Errorf("%s: %s", name, f.ResidualRisk)
		}
	}
}

func TestAForkThatLostLessSaysWhyItIsLower(t *testing.T) {
	fork := func(name string, recovers bool, blast int, lost float64) record.Ranked {
		return record.Ranked{Fork: name,
			Figures: &record.Figures{Recovers: recovers, RecoverySeconds: new(4.0), BlastRadius: &blast, RequestsLost: &lost}}
	}
	forks := []record.Ranked{fork("c", false, 0, 1), fork("b", true, 1, 10), fork("a", true, 0, 100)}
	recovery.Rank(forks)
	for i, want := range []string{"recovers in 4s", "it lost less, but harm counts first",
		"it lost less, but recovery counts first"} {
		if !strings.HasSuffix(forks[i].Reason, want) {
			t.Error(forks[i].Reason)
		}
	}
}

func TestAVerifiedFigureIsRoundedButNeverAcrossItsLimit(t *testing.T) {
	for want, point := range map[string]float64{"14.7": 44.0 / 3, "1.0004": 1.00041234, "1235": 1234.567, "0.0333": 0.1 / 3} {
		for _, points := range [][]float64{{point}, {point, min(point, 1)}} {
			if results, _ := rules.Verify(series.Set{minutes("errors", points...)}, nil); results[0].Seen.String() != want {
				t.Errorf("%v is shown as %s", point, results[0].Seen)
			}
		}
	}
}
