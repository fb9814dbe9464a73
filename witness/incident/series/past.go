package series

import (
	"math"
	"slices"
	"time"
)

// Index returns the point that is nearest to a time. It may lie outside the series.
func (s Series) Index(at time.Time) int {
	if s.StepSeconds <= 0 {
		return -1
	}
	return int(math.Round(at.Sub(s.Start).Seconds() / s.StepSeconds))
}

// Extended returns the series with a later window written into it, up to the latest most points. It keeps its own
// steps, so that old points never drift. A window that does not go on from it, as after a clock went back, replaces it.
func (s Series) Extended(window Series, most int) Series {
	first := s.Index(window.Start)
	if len(window.Points) == 0 {
		return s
	}
	if s.StepSeconds != window.StepSeconds || first < 0 || first > len(s.Points)+most ||
		first+len(window.Points) < len(s.Points)-1 {
		return window
	}
	points := append(slices.Clone(s.Points), make([]*float64, max(0, first+len(window.Points)-len(s.Points)))...)
	for i, point := range window.Points {
		if point != nil {
			points[first+i] = point
		}
	}
	dropped := max(0, len(points)-max(most, len(window.Points)))
	window.Start, window.Points = s.Time(dropped), points[dropped:]
	return window
}
