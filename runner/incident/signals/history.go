package signals

import (
	"errors"
	"slices"
	"sync"
	"time"

	"crosscheck/runner/observe"
	"crosscheck/scenarios"
)

const (
	samplesPerStep = 4
	// maxSamples covers the longest window and the longest horizon.
	maxSamples = 2 * scenarios.MaxPoints * samplesPerStep
)

var errNotSampled = errors.New("it was not sampled for part of the time")

// sample has a reading for each of the incident's metrics, by index.
type sample struct {
	at       time.Time
	readings []reading
}

type reading struct {
	number float64
	gap    error
}

// history is the latest samples, oldest first.
type history struct {
	step    time.Duration
	mu      sync.Mutex
	samples []sample
}

func (h *history) add(s sample) {
	h.mu.Lock()
	defer h.mu.Unlock()
	// The latest sample of each part of a step is kept. If the clock went back, what came after is void.
	h.samples = append(h.samples[:h.firstFrom(s.at.Truncate(h.step/samplesPerStep))], s)
	h.samples = h.samples[max(0, len(h.samples)-maxSamples):]
}

func (h *history) firstFrom(at time.Time) int {
	i, _ := slices.BinarySearchFunc(h.samples, at, func(s sample, at time.Time) int { return s.at.Compare(at) })
	return i
}

// points returns one metric on the grid, and the reason for its latest gap.
func (h *history) points(metric int, grid observe.Grid) (points []*float64, gap error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	points = make([]*float64, grid.Count)
	for i := range points {
		if found := h.nearest(metric, grid.Time(i)); found.gap != nil {
			gap = found.gap
		} else {
			points[i] = &found.number
		}
	}
	return points, gap
}

// nearest looks less than a step either way.
func (h *history) nearest(metric int, at time.Time) reading {
	found, distance := reading{gap: errNotSampled}, h.step
	next := h.firstFrom(at)
	if next == 0 {
		distance = min(h.step/2, time.Second) // a sample says nothing of the time before sampling began
	}
	for _, s := range h.samples[max(0, next-1):min(next+1, len(h.samples))] {
		if d := s.at.Sub(at).Abs(); d < distance {
			found, distance = s.readings[metric], d
		}
	}
	return found
}
