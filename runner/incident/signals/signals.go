// Package signals reads an incident's clock, metrics, logs, alerts and deploys. Call New, then Reader.Read for all of
// them at once. What cannot be read is reported as a gap, never as zero.
package signals

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"time"

	"crosscheck/runner/observe"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/mask"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Sources are the servers that signals come from.
type Sources interface {
	ReadOne(context.Context, scenarios.Observer) witness.Reading
	Points(context.Context, scenarios.Observer, observe.Grid) ([]*float64, error)
	Ask(ctx context.Context, o scenarios.Observer, path string, query url.Values) (value.Value, error)
	Post(ctx context.Context, address string) error
}

// Reader reads the signals of one site, live or twin. It is safe for concurrent use.
type Reader struct {
	incident *scenarios.Incident
	sources  Sources
	masker   *mask.Masker
	dir      string
	// clockLock keeps the clock from being advanced between a sample's time and its values.
	clockLock  sync.Mutex
	history    history
	lastGood   lastGood
	twinLabels []twinLabel
}

// New returns a Reader that reads from sources. The command that advances the clock runs in dir.
func New(incident *scenarios.Incident, sources Sources, masker *mask.Masker, dir string) *Reader {
	return &Reader{incident: incident, sources: sources, masker: masker, dir: dir, history: history{step: incident.Step},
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
