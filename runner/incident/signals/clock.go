package signals

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"crosscheck/runner/command"
	"crosscheck/runner/engine/wake"
	"crosscheck/scenarios"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

// advanceTimeout is long because a simulation may have work to do for the time that it skips.
const advanceTimeout = 30 * time.Second

// Now returns the site's time.
func (r *Reader) Now(ctx context.Context) (time.Time, error) {
	if r.incident.Clock.Read == nil {
		return time.Now().Round(0), nil
	}
	reading := r.sources.ReadOne(ctx, *r.incident.Clock.Read)
	if reading.Unavailable != "" {
		return time.Time{}, errors.New("the clock cannot be read: " + reading.Unavailable)
	}
	now, ok := parseTime(reading.Value)
	if !ok {
		return now, fmt.Errorf("the clock says %s, which is neither RFC 3339 nor Unix time", r.quote(reading.Value))
	}
	return now, nil
}

// CanAdvance reports whether Pass moves the site's clock rather than waiting.
func (r *Reader) CanAdvance() bool {
	return r.incident.Clock.AdvanceURL != "" || len(r.incident.Clock.AdvanceArgv) > 0
}

// Pass lets d of the site's time pass, and samples at the start and after each step.
// It fails if the site's clock does not show that the time has passed.
func (r *Reader) Pass(ctx context.Context, d time.Duration) error {
	if why := r.incident.Clock.Unavailable; why != "" {
		return errors.New("the clock cannot be advanced: " + why)
	}
	start, err := r.sample(ctx)
	// Waits count from after the first reading, so that the last is at least d later.
	began, now := time.Now(), start
	for passed := time.Duration(0); passed < d && err == nil; {
		stride := r.stride(d - passed)
		passed += stride
		if r.CanAdvance() {
			err = r.advance(ctx, stride)
		} else {
			err = waitUntil(ctx, began.Add(passed))
		}
		if err == nil {
			now, err = r.sample(ctx)
		}
	}
	// A clock may tell whole seconds only.
	if moved := now.Sub(start); err == nil && moved < d.Truncate(time.Second) {
		return fmt.Errorf("the site's clock moved by %s, not by %s", moved, d)
	}
	return err
}

// stride is how far to go before the next sample. Time that no chart could show is skipped in one go.
func (r *Reader) stride(left time.Duration) time.Duration {
	if !r.samples() {
		return left
	}
	return min(left, max(r.incident.Step, left-scenarios.MaxPoints*r.incident.Step))
}

func waitUntil(ctx context.Context, deadline time.Time) error {
	wake.Sleep(ctx, time.Until(deadline))
	return ctx.Err()
}

func (r *Reader) advance(ctx context.Context, d time.Duration) (err error) {
	r.clockLock.Lock()
	defer r.clockLock.Unlock()
	ctx, cancel := context.WithTimeout(ctx, advanceTimeout)
	defer cancel()
	fill := strings.NewReplacer(scenarios.SecondsVariable, strconv.FormatFloat(d.Seconds(), 'f', -1, 64)).Replace
	if clock := r.incident.Clock; clock.AdvanceURL != "" {
		err = r.sources.Post(ctx, fill(clock.AdvanceURL))
	} else {
		argv := make([]string, len(clock.AdvanceArgv))
		for i, argument := range clock.AdvanceArgv {
			argv[i] = fill(argument)
		}
		_, err = command.Output(ctx, r.dir, argv)
	}
	if err != nil {
		return fmt.Errorf("advance the clock: %w", err)
	}
	return nil
}

// parseTime reads RFC 3339, or Unix time in the unit that its size suggests, from seconds to nanoseconds.
func parseTime(v value.Value) (time.Time, bool) {
	text := strings.TrimSpace(v.Plain())
	if at, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1)); err == nil {
		return at, true
	}
	const (
		latest   = 1e11 // in seconds, the year 5138; in milliseconds, 1973
		inNanos  = 1e17
		maxUnits = 1e19
	)
	if nanoseconds, err := strconv.ParseInt(text, 10, 64); err == nil && nanoseconds >= inNanos {
		return time.Unix(0, nanoseconds).UTC(), true
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || number < 0 || number >= maxUnits {
		return time.Time{}, false
	}
	for number >= latest {
		number /= 1000
	}
	return time.UnixMicro(int64(math.Round(number * 1e6))).UTC(), true
}

// quote shows the start of a reading in a message.
func (r *Reader) quote(v value.Value) string { return escape.Clip(r.masker.Value(v).String(), 60) }
