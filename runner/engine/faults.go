package engine

import (
	"context"
	"time"

	"crosscheck/runner/browser"
)

// Faults makes a call's requests go wrong, and follows how the page recovers. browser.Context describes the methods.
type Faults interface {
	Arm(context.Context, browser.Fault) (*browser.Injection, error)
	ExpectNoPush()
	LastPush() time.Time
	SleepUnlessIdle(context.Context, time.Duration)
	// Navigate brings back a page that a fault has led away.
	Navigate(ctx context.Context, address string) error
}

// Faults returns the means to inject faults into the tab's requests.
func (t *Tab) Faults() Faults { return t.page }
