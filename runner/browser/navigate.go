package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/chromedp/cdproto/page"

	"crosscheck/runner/network"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

// Some hosts serve a working app with an error status, and it may register its tools a little late.
const errorPageGrace = 750 * time.Millisecond

const addressHint = "check the address, and that the site is running"

// Navigate loads url in the main tab, and returns once the final document has been parsed.
func (c *Context) Navigate(ctx context.Context, url string) error {
	doc, err := c.load(ctx, url)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return problem.New(fmt.Errorf("%s did not load in time: %w", url, err), addressHint)
	case err != nil:
		return err
	case doc.unreachable && doc.status == 0:
		return problem.New(fmt.Errorf("cannot reach %s, where %s leads", doc.url, url), addressHint)
	case doc.status < http.StatusBadRequest:
		return nil
	}
	if !doc.unreachable {
		ctx, cancel := context.WithTimeout(ctx, errorPageGrace)
		defer cancel()
		if _, err := c.WaitTool(ctx, ""); err == nil {
			return nil
		}
	}
	return c.statusError(url, doc.status)
}

// load returns a copy of the document that a navigation ends in.
func (c *Context) load(ctx context.Context, url string) (doc document, err error) {
	start := serials.Add(1)
	c.update(func() { c.blockedPage, c.askedFor[origin.Of(url)] = "", true })
	result, err := command(ctx, c.main, page.Navigate, page.NavigateParams{URL: url})
	if _, refused := errors.AsType[*refusal](err); refused {
		return doc, problem.New(fmt.Errorf("cannot open %q: %w", url, err),
			"give a full address, such as https://example.com")
	}
	var blocked string
	c.update(func() { blocked = c.blockedPage })
	outside := c.refuses(network.Outgoing{Method: http.MethodGet, URL: blocked, Navigates: true, OpensPage: true})
	switch notIn := c.whyNotIn(url, result.ErrorText); {
	case err != nil:
		return doc, err
	case notIn != nil && blocked == "":
		return doc, notIn
	case result.ErrorText != "" && blocked != "" && outside != nil:
		return doc, outside
	case result.ErrorText != "" && blocked != "" && c.opts.Bounds.Isolation() == nil:
		return doc, problem.New(fmt.Errorf("%s leads to %s, which is on this machine", url, blocked),
			"give that address as the site, if it is yours")
	case result.ErrorText != "" && blocked != "":
		return doc, problem.New(fmt.Errorf("cannot open %s: %w", blocked, network.ErrBlocked),
			"a sealed fork loads no more pages, and a twin must not lead to the live site")
	case result.ErrorText == "net::ERR_ABORTED":
		return doc, problem.New(fmt.Errorf("%s is a download or an empty response, not a page", url),
			"give the address of a web page")
	case result.ErrorText != "" && result.ErrorText != "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
		return doc, problem.New(fmt.Errorf("cannot reach %s (%s)", url, result.ErrorText), addressHint)
	}
	sameDocument := result.LoaderID == ""
	for {
		var seen *document
		if err := c.await(ctx, func() bool {
			seen = c.top().doc
			return c.top().steady() && !seen.asking && (sameDocument || seen.serial > start)
		}); err != nil {
			return doc, fmt.Errorf("load the page: %w", err)
		}
		// A script that redirects as the page loads has asked for it by the time this returns.
		if err := barrier(ctx, c.main); ctx.Err() != nil {
			return doc, err
		}
		final := false
		c.update(func() { doc, final = *seen, c.top().doc == seen && c.top().steady() })
		if final {
			return doc, c.Err()
		}
	}
}
