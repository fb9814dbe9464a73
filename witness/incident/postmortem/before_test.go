package postmortem_test

import (
	"slices"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

// throughputAround tells of a site that fails for three minutes from 12:30. A negative point is one that was not read.
func throughputAround(t *testing.T, before []float64, during float64) string {
	t.Helper()
	start := minute(30 - len(before))
	errors := series.Series{Name: "errors", Unit: "%", Start: start, StepSeconds: 60}
	served := series.Series{Name: "served", Unit: "/s", Start: start, StepSeconds: 60, LowerIsWorse: true}
	for i, point := range slices.Concat(before, []float64{during, during, during}) {
		errors.Points = append(errors.Points, new(failingIn([2]int{30, 33})(30-len(before)+i)))
		if served.Points = append(served.Points, &point); point < 0 {
			served.Points[i] = nil
		}
	}
	s := newShift(t, nil)
	s.minute = 32
	s.open("i1")
	s.do(witness.System, record.Signals{Now: minute(32), Metrics: series.Set{errors, served}, Failing: []string{limit}})
	return s.told("i1")
}

func TestBeforeIsTheHealthyLevelJustBeforeTheFailure(t *testing.T) {
	for name, c := range map[string]struct {
		before []float64
		want   string
	}{
		"a short ramp":           {[]float64{53, 100, 100, 100, 100, 100, 100}, "100/s | 74/s"},
		"mostly ramp":            {[]float64{10, 10, 30, 30, 53, 53, 100}, "100/s | 74/s"},
		"a ramp after a gap":     {[]float64{100, 100, -1, -1, -1, 10, 30, 53, 100}, "100/s | 74/s"},
		"a ramp to the end":      {[]float64{10, 30, 53}, "not observed | 74/s"},
		"a quieter time earlier": {[]float64{100, 40, 40, 40, 40, 40, 40, 100, 100, 100}, "100/s | 74/s"},
		"the failure's onset":    {[]float64{100, 100, 100, 100, 92, 80}, "100/s | 74/s"},
		"one spike":              {[]float64{100, 100, 100, 100, 100, 180}, "100/s | 74/s"},
		"failing from the first": {nil, "not observed | 74/s"},
		"it was not harmed":      {[]float64{60, 60, 60, 60}, "60/s | no worse than before (74/s at 12:30:00)"},
	} {
		t.Run(name, func(t *testing.T) { wantInOrder(t, throughputAround(t, c.before, 74), "| `served` | "+c.want) })
	}
}

func TestBeforeIsUnknownIfTheSiteWasNeverSeenHealthy(t *testing.T) {
	s := newShift(t, failingIn())
	s.failing = []string{"service.up equals true"}
	s.open("i1")
	s.readUntil(5)
	wantInOrder(t, s.told("i1"), "| `errors` | not observed |")
}

func TestABrokenLimitSaysWhichWayIsWorse(t *testing.T) {
	s := newShift(t, nil)
	s.do(witness.System, record.Playbook{Recovered: []string{"served at least 90"}})
	s.minute = 3
	s.open("i1")
	s.do(witness.System, record.Signals{Now: minute(3), Metrics: series.Set{{Name: "served", Unit: "/s", Start: minute(0),
		StepSeconds: 60, Points: []*float64{new(100.0), new(100.0), new(70.0), new(105.0)}}}})
	wantInOrder(t, s.told("i1"), "| `served` | 100/s | 70/s at 12:02:00 |")
}
