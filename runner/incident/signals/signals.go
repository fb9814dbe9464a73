// Package signals reads an incident's clock, metrics, logs, alerts and deploys. Call New, then Reader.Read for all of
// them at once. What cannot be read is reported as a gap, never as zero.
package signals

import (
	"context"
	"errors"
	"sync"
	"time"

	"crosscheck/runner/observe"
	"crosscheck/scenarios"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

// Reader reads the signals of one site, live or twin. It is safe for concurrent use.
type Reader struct {
	incident *scenarios.Incident
	set      *observe.Set
	// clockLock keeps the clock from being advanced between a sample's time and its values.
	clockLock  sync.Mutex
	history    history
	lastGood   lastGood
	twinLabels []twinLabel
}

// New returns a Reader that reads through set.
func New(incident *scenarios.Incident, set *observe.Set) *Reader {
	return &Reader{incident: incident, set: set, history: history{step: incident.Step},
		lastGood: lastGood{lines: map[string]series.Series{}}, twinLabels: twinLabels(incident)}
}

// Read takes a sample, and returns the window up to now. With no clock, Now is wall time and every metric is a gap.
func (r *Reader) Read(ctx context.Context) record.Signals {
	var signals record.Signals
	now, clockErr := r.sample(ctx)
	if signals.Now = now; clockErr != nil {
		signals.Now = time.Now().Round(0)
	}
	from := signals.Now.Add(-r.incident.Window.Truncate(r.incident.Step))
	sources := []struct {
		name     string
		observer *scenarios.Observer
		into     *[]record.Event
		err      error
	}{
		{name: "clock", err: clockErr},
		{name: "alerts", observer: r.incident.Alerts, into: &signals.Alerts},
		{name: "deploys", observer: r.incident.Deploys, into: &signals.Deploys},
		{name: "logs", observer: r.incident.Logs, into: &signals.Logs},
	}
	var readers sync.WaitGroup
	for i, source := range sources {
		switch {
		case source.observer == nil:
		case source.observer.Kind == scenarios.ObserveLoki && clockErr != nil:
			sources[i].err = clockErr
		default:
			readers.Go(func() { *source.into, sources[i].err = r.events(ctx, source.observer, from, signals.Now) })
		}
	}
	signals.Metrics = r.metrics(ctx, from, signals.Now, clockErr)
	signals.Stale = r.lastGood.update(signals.Metrics)
	readers.Wait()
	r.sortAlerts(ctx, &signals)
	for _, source := range sources {
		if source.err == nil {
			continue
		}
		if signals.Gaps == nil {
			signals.Gaps = map[string]string{}
		}
		signals.Gaps[source.name] = observe.Reason(source.err)
	}
	return signals
}

// fromServer names the server that an error is from, since its address alone does not say what to mend.
func fromServer(name string, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(name + ": " + observe.Reason(err))
}
