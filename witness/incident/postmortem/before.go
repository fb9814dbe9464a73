package postmortem

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const (
	// A level is the median of up to levelPoints, and has settled once it rests on settledPoints.
	levelPoints, settledPoints = 5, 3
	// A metric is still starting up while it is worse by this share than where it gets to.
	rampShare = 0.1
)

// levelBefore is a metric's healthy level just before the outage, if that was seen.
func (w *writer) levelBefore(m metric) (float64, bool) {
	samples := m.afterRamp(m.between(w.outage.floor, w.healthyUntil()))
	if len(samples) == 0 {
		return 0, false
	}
	level := m.bestFirst(samples, levelPoints)[(min(len(samples), levelPoints)-1)/2].value
	if peak, ok := w.outage.peak(m); ok && len(samples) < settledPoints && m.looksBetter(peak.value, level) {
		return 0, false // it was still on its way up when the failure began
	}
	return level, true
}

// healthyUntil ends the time in which nothing is known to have been wrong.
func (w *writer) healthyUntil() time.Time {
	o := w.outage
	until := o.start()
	if len(o.spells) > 0 {
		if seen := o.lastWell.Truncate(o.step).Add(max(o.step, 1)); seen.Before(until) {
			return seen
		}
	} else if len(w.alerts) > 0 && w.alerts[0].at.Before(until) {
		return w.alerts[0].at
	}
	return until
}

// afterRamp keeps the samples since the last gap, but for those in which the metric was starting up.
func (m metric) afterRamp(samples []sample) []sample {
	for i := len(samples) - 1; i > 0; i-- {
		if samples[i].at.Sub(samples[i-1].at) > 2*m.Step() {
			samples = samples[i:]
			break
		}
	}
	if len(samples) == 0 {
		return nil
	}
	reached := m.bestFirst(samples, settledPoints)[0].value
	for m.worseBy(samples[0].value, reached) > rampShare*math.Abs(reached) && !beginsSteady(samples) {
		samples = samples[1:]
	}
	return samples
}

// beginsSteady reports whether the first few samples are at one level. A better one after those is a spike.
func beginsSteady(samples []sample) bool {
	return len(samples) >= settledPoints && !slices.ContainsFunc(samples[:settledPoints], func(s sample) bool {
		return math.Abs(s.value-samples[0].value) > rampShare*math.Abs(samples[0].value)
	})
}

// bestFirst sorts the last n samples.
func (m metric) bestFirst(samples []sample, n int) []sample {
	return slices.SortedFunc(slices.Values(samples[max(0, len(samples)-n):]), func(a, b sample) int {
		return cmp.Compare(m.worseBy(a.value, b.value), 0)
	})
}

// looksBetter reports whether a value is better than another by enough to show in print.
func (m metric) looksBetter(value, than float64) bool {
	return m.worseBy(value, than) < 0 && number(value) != number(than)
}
