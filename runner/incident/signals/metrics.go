package signals

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"crosscheck/runner/observe"
	"crosscheck/scenarios"
	"crosscheck/witness/incident/series"
)

// maxPoints is about the most that Prometheus gives for one query.
const maxPoints = 11_000

func isSampled(m scenarios.Metric) bool {
	return m.Kind != scenarios.ObservePrometheus && m.Unavailable == ""
}

func (r *Reader) samples() bool { return slices.ContainsFunc(r.incident.Metrics, isSampled) }

// Sample reads the metrics whose source keeps no history, and remembers them under the site's time.
func (r *Reader) Sample(ctx context.Context) {
	if r.samples() {
		_, _ = r.sample(ctx) // with no time to file it under, the sample stays a gap
	}
}

// sample returns the site's time at which it sampled.
func (r *Reader) sample(ctx context.Context) (time.Time, error) {
	r.clockLock.Lock()
	defer r.clockLock.Unlock()
	now, err := r.Now(ctx)
	if err != nil || !r.samples() {
		return now, err
	}
	taken := sample{at: now, readings: make([]reading, len(r.incident.Metrics))}
	var readers sync.WaitGroup
	for i, metric := range r.incident.Metrics {
		if isSampled(metric) {
			readers.Go(func() { taken.readings[i].number, taken.readings[i].gap = r.number(ctx, metric) })
		}
	}
	readers.Wait()
	if ctx.Err() == nil { // a caller that gave up says nothing about the source
		r.history.add(taken)
	}
	return now, ctx.Err()
}

// number also takes text, as a page shows it: "18.2", or "18.2 %" for a metric of that unit.
func (r *Reader) number(ctx context.Context, metric scenarios.Metric) (float64, error) {
	read := r.sources.ReadOne(ctx, metric.Observer)
	if read.Unavailable != "" {
		return 0, errors.New(read.Unavailable)
	}
	if items := read.Value.Items(); len(items) == 1 { // what a path with a filter gives
		read.Value = items[0]
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(read.Value.Plain(), metric.Unit)), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, fmt.Errorf("the reading is %s, not a number", r.quote(read.Value))
	}
	return number, nil
}

// Metrics returns every metric at from and each step after it, up to to. A series with a nil point says why in Gap.
func (r *Reader) Metrics(ctx context.Context, from, to time.Time) series.Set {
	return r.metrics(ctx, from, to, nil)
}

// metrics reads nothing if it is given a gap that hides them all.
func (r *Reader) metrics(ctx context.Context, from, to time.Time, gap error) series.Set {
	grid := observe.Grid{Start: from, Step: r.incident.Step}
	switch steps := to.Sub(from) / grid.Step; {
	case to.Before(from):
		gap = errors.New("the time asked for ends before it starts")
	case steps >= maxPoints:
		gap = fmt.Errorf("the time asked for has more than %d points", maxPoints)
	default:
		grid.Count = int(steps) + 1
	}
	set := make(series.Set, len(r.incident.Metrics))
	var readers sync.WaitGroup
	for i, metric := range r.incident.Metrics {
		readers.Go(func() {
			s := series.Series{Name: metric.Name, Unit: metric.Unit, LowerIsWorse: metric.LowerIsWorse,
				Start: from, StepSeconds: grid.Step.Seconds()}
			var err error
			switch {
			case metric.Unavailable != "":
				s.Points, err = make([]*float64, grid.Count), errors.New(metric.Unavailable)
			case gap != nil:
				s.Points, err = make([]*float64, grid.Count), gap
			case isSampled(metric):
				s.Points, err = r.history.points(i, grid)
			default:
				s.Points, err = r.sources.Points(ctx, metric.Observer, grid)
				err = fromServer("Prometheus", err)
			}
			if err != nil {
				s.Gap = observe.Reason(err)
			}
			set[i] = s
		})
	}
	readers.Wait()
	return set
}
