// Package series is a metric over time, in which a missing reading is a gap and never a zero.
package series

import (
	"time"
)

// Series is one metric's readings at even steps.
type Series struct {
	Name string `json:"name"`
	Unit string `json:"unit,omitempty"`
	// LowerIsWorse is for a metric such as throughput.
	LowerIsWorse bool      `json:"lower_is_worse,omitempty"`
	Start        time.Time `json:"start"`
	StepSeconds  float64   `json:"step_seconds"`
	// Points holds nil for a gap.
	Points []*float64 `json:"points"`
	// Gap says why the source gave nothing, where it did not.
	Gap string `json:"gap,omitempty"`
}

// Step is the time between two points.
func (s Series) Step() time.Duration { return time.Duration(s.StepSeconds * float64(time.Second)) }

// Time returns when point i was read.
func (s Series) Time(i int) time.Time { return s.Start.Add(time.Duration(i) * s.Step()) }

// At returns point i, and false for a gap or an index outside the series.
func (s Series) At(i int) (float64, bool) {
	if i < 0 || i >= len(s.Points) || s.Points[i] == nil {
		return 0, false
	}
	return *s.Points[i], true
}

// Last returns the latest point, and false if that is a gap.
func (s Series) Last() (float64, bool) { return s.At(len(s.Points) - 1) }

// Total sums a rate that is given for each per, over the steps of the series. Any gap leaves it unknown.
func (s Series) Total(per time.Duration) (float64, bool) {
	total := 0.0
	for i := 1; i < len(s.Points); i++ {
		rate, ok := s.At(i)
		if !ok {
			return 0, false
		}
		total += rate * s.StepSeconds / per.Seconds()
	}
	return total, len(s.Points) > 1
}

// Thinned returns the series with at most that many points, the latest among them.
func (s Series) Thinned(most int) Series {
	stride := (len(s.Points) + most - 1) / most
	if stride <= 1 {
		return s
	}
	first := (len(s.Points) - 1) % stride
	thinned := s
	thinned.Start, thinned.StepSeconds, thinned.Points = s.Time(first), s.StepSeconds*float64(stride), nil
	for i := first; i < len(s.Points); i += stride {
		thinned.Points = append(thinned.Points, s.Points[i])
	}
	return thinned
}

// Set is several metrics over the same steps.
type Set []Series

// Named returns the series of that name. One that is missing has no points.
func (set Set) Named(name string) Series {
	for _, s := range set {
		if s.Name == name {
			return s
		}
	}
	return Series{Name: name}
}
