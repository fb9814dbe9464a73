package postmortem

import (
	"maps"
	"slices"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

// sample is one point of a metric, with the reading that holds it.
type sample struct {
	at     time.Time
	value  float64
	source witness.EvidenceID
}

// metric is one metric over all of an incident's readings, each of which holds only a window of it.
type metric struct {
	// Series has its name, unit and latest gap, and no points.
	series.Series
	// samples are oldest first, at most one to a step.
	samples []sample
}

// stitch joins the readings' windows, from floor on. Where they overlap, the later reading counts.
func stitch(readings []fact[record.Signals], floor time.Time) (metrics []metric) {
	steps := map[string]map[int64]sample{}
	for _, reading := range readings {
		for _, s := range reading.is.Metrics {
			if steps[s.Name] == nil {
				steps[s.Name], metrics = map[int64]sample{}, append(metrics, metric{Series: series.Series{Name: s.Name}})
			}
			m := &metrics[slices.IndexFunc(metrics, func(m metric) bool { return m.Name == s.Name })]
			m.Unit, m.LowerIsWorse, m.Gap, m.StepSeconds = s.Unit, s.LowerIsWorse, s.Gap, max(m.StepSeconds, s.StepSeconds)
			for i := range s.Points {
				if value, ok := s.At(i); ok && !s.Time(i).Before(floor) {
					steps[s.Name][s.Time(i).Truncate(s.Step()).UnixNano()] = sample{s.Time(i), value, reading.ID()}
				}
			}
		}
	}
	for i, m := range metrics {
		metrics[i].samples = slices.SortedFunc(maps.Values(steps[m.Name]), func(a, b sample) int { return a.at.Compare(b.at) })
	}
	return metrics
}

// between returns the samples from one time up to, and without, another.
func (m metric) between(from, to time.Time) []sample {
	index := func(at time.Time) int {
		i, _ := slices.BinarySearchFunc(m.samples, at, func(s sample, at time.Time) int { return s.at.Compare(at) })
		return i
	}
	return m.samples[index(from):max(index(from), index(to))]
}

// worseBy is how much worse one value is than another. It is negative for a better one.
func (m metric) worseBy(value, than float64) float64 {
	if m.LowerIsWorse {
		return than - value
	}
	return value - than
}

// worst returns the first of the worst samples.
func (m metric) worst(samples []sample) (worst sample, ok bool) {
	for i, s := range samples {
		if i == 0 || m.worseBy(s.value, worst.value) > 0 {
			worst = s
		}
	}
	return worst, len(samples) > 0
}
