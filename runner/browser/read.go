package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"crosscheck/witness/value"
)

// readSite is read for state that the browser's own error page would falsely show as absent.
func (c *Context) readSite(ctx context.Context, function string, args ...value.Value) (value.Value, error) {
	result, doc, err := c.read(ctx, function, args...)
	if doc != nil && doc.unreachable {
		return value.Value{}, errErrorPage
	}
	return result, err
}

// Page returns the main tab's address and title.
func (c *Context) Page(ctx context.Context) (url, title string, err error) {
	if known, stands := c.knownHeading(); stands {
		return known.URL, known.Title, nil
	}
	result, doc, err := c.read(ctx, `() => ({url: location.href, title: document.title})`)
	if err != nil {
		return "", "", err
	}
	url = result.Get("url").Str()
	if doc.unreachable {
		c.update(func() { url = doc.url })
	}
	return url, result.Get("title").Str(), nil
}

// Storage returns a key's text in localStorage, or with session in sessionStorage. It is that of the main tab, or
// else of the first frame or popup that has the key and is of one of toolOrigins.
func (c *Context) Storage(ctx context.Context, key string, session bool,
	toolOrigins ...string) (text string, found bool, err error) {
	const script = `((key, session) => (session ? sessionStorage : localStorage).getItem(key))(%s, %t)`
	var tried []string
	err = c.eachDocument(ctx, toolOrigins, func(ctx context.Context, _ *frame, in world) (bool, error) {
		var origin string
		c.update(func() { origin = in.doc.origin })
		// A popup starts with a copy of its opener's sessionStorage, which then goes stale.
		if len(tried) > 0 && (slices.Contains(tried, origin) || !slices.Contains(toolOrigins, origin) || siteOf(origin) == "") {
			return false, nil
		}
		result, err := in.evaluate(ctx, fmt.Sprintf(script, value.Text(key), session))
		if err == nil {
			text, found, tried = result.Str(), result.Kind() == value.String, append(tried, origin)
		}
		return found, err
	})
	return text, found, err
}

// Eval runs an expression in the page's own world, and awaits it. Undefined is absent.
func (c *Context) Eval(ctx context.Context, expression string) (value.Value, error) {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	deadline, _ := ctx.Deadline()
	for tries := 1; ; tries++ {
		in, err := c.awaitSteady(ctx, c.topFrame())
		if err != nil {
			return value.Value{}, err
		}
		// The timeout stops an endless loop, which would otherwise outlast ctx and take the tab with it.
		result, err := evaluate(ctx, c.main, runtime.EvaluateParams{
			Expression: expression, Timeout: runtime.TimeDelta(max(1, time.Until(deadline).Milliseconds())),
		})
		left := false
		if _, refused := errors.AsType[*refusal](err); refused {
			c.update(func() { left = c.top().doc != in.doc || c.top().leaving() })
		}
		if !left || tries == readTries {
			return result, err
		}
	}
}
