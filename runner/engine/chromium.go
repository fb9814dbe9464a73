package engine

import (
	"context"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine/wake"
)

// A crashed browser refuses commands a moment before its process is seen to have gone.
const exitPatience = 2 * time.Second

// newContext opens a browser context, in a new browser if this one turns out to be dying.
func (e *Engine) newContext(ctx context.Context, options browser.ContextOptions) (*browser.Context, error) {
	for retried := false; ; retried = true {
		chromium, err := e.runningBrowser(ctx)
		if err != nil {
			return nil, err
		}
		opening, cancel := context.WithTimeout(ctx, openTimeout)
		page, err := chromium.NewContext(opening, options)
		cancel()
		if err == nil || retried || ctx.Err() != nil {
			return page, err
		}
		select {
		case <-chromium.Done():
		case <-time.After(exitPatience):
			return nil, err
		}
	}
}

// runningBrowser starts the browser, or starts it again after it has died.
func (e *Engine) runningBrowser(ctx context.Context) (*browser.Browser, error) {
	e.launching.Lock()
	defer e.launching.Unlock()
	if e.browser != nil {
		if !wake.Closed(e.browser.Done()) {
			return e.browser, nil
		}
		_ = e.browser.Close() // only its profile is left to remove
	}
	var err error
	e.browser, err = browser.Launch(ctx, e.options.Browser)
	return e.browser, err
}
