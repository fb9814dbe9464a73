package browser

import (
	"cmp"
	"context"
	"encoding/base64"
	"mime"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdpnetwork "github.com/chromedp/cdproto/network"

	"crosscheck/runner/network"
)

const (
	maxReceived      = 2_000
	maxReceivedBytes = 48 << 20
)

// received is a response that the main tab's page has had, itself included. A sealed fork is served these.
type received struct {
	id, method, url, sent string
	session               *session
	at                    time.Time
	// page is the main tab's document, and media what the browser can be asked for later.
	page, media bool
	// finished says that the browser has its whole body, and copied that Body is that.
	finished, copied bool
	network.Response
}

func (c *Context) receivedByID(id string) *received {
	for _, r := range slices.Backward(c.received) {
		if r.id == id {
			return r
		}
	}
	return nil
}

func (c *Context) expectResponse(s *session, event requestEvent) {
	if hop := c.receivedByID(event.ID); hop != nil && event.Redirect != nil {
		hop.take(*event.Redirect)
		hop.id, hop.page, hop.copied = "", false, true
	}
	if s.tab != c.main || !strings.HasPrefix(event.Request.URL, "http") || event.Type == "Preflight" {
		return
	}
	r := &received{id: event.ID, method: event.Request.Method, url: event.Request.URL, sent: event.Request.Body,
		session: s, at: time.Now(),
		page:  event.Type == "Document" && event.FrameID == cdp.FrameID(c.main.target),
		media: slices.Contains([]string{"Image", "Font", "Media"}, event.Type)}
	if len(c.received) >= maxReceived {
		// A poll gives up its oldest answer.
		i := slices.IndexFunc(c.received, func(old *received) bool {
			return !old.page && old.method == r.method && old.url == r.url
		})
		if i < 0 && !r.page {
			return
		} else if i >= 0 {
			c.received = slices.Delete(c.received, i, i+1)
		}
	}
	c.received = append(c.received, r)
}

func (r *received) take(from response) {
	r.Status, r.Header = from.Status, http.Header{}
	if r.Status == http.StatusNotModified {
		r.Status = http.StatusOK
	}
	for name, texts := range from.Headers {
		r.Header[http.CanonicalHeaderKey(name)] = strings.Split(texts, "\n")
	}
	// The body is kept decoded, and the fork has the cookies as they are now.
	for _, name := range []string{"Content-Encoding", "Content-Length", "Transfer-Encoding", "Set-Cookie", "Clear-Site-Data"} {
		r.Header.Del(name)
	}
}

func (c *Context) keepResponse(event progressEvent) {
	if r := c.receivedByID(event.ID); r != nil && event.Response.MimeType != "text/event-stream" {
		r.take(event.Response)
	}
}

func (c *Context) keepBody(s *session, id string) {
	if r := c.receivedByID(id); r != nil {
		// The browser forgets a body once enough others have come.
		if r.session, r.finished = s, true; c.opts.Forkable && !r.media {
			go c.copyBody(context.Background(), r)
		}
	}
}

// forgetEarlierPages is called when the main tab has a new document, whose request has the loader's id.
func (c *Context) forgetEarlierPages(loader cdp.LoaderID) {
	first := slices.IndexFunc(c.received, func(r *received) bool { return r.id == string(loader) })
	if first < 0 {
		first = len(c.received)
	}
	c.received = slices.Delete(c.received, 0, first)
}

func (c *Context) copyBody(ctx context.Context, r *received) {
	var from *session
	var id string
	c.update(func() { from, id = r.session, r.id })
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	got, err := command(ctx, from, returning[struct {
		Text   string `json:"body"`
		Binary bool   `json:"base64Encoded"`
	}](cdpnetwork.GetResponseBody), cdpnetwork.GetResponseBodyParams{RequestID: cdpnetwork.RequestID(id)})
	body := []byte(got.Text)
	if got.Binary {
		body, err = base64.StdEncoding.DecodeString(got.Text)
	}
	c.update(func() {
		size := len(body)
		for _, other := range c.received {
			size += len(other.Body)
		}
		if err != nil || r.copied || r.Status == 0 || size > maxReceivedBytes {
			return
		}
		// Text comes as UTF-8, whatever it was sent as.
		if kind, _, err := mime.ParseMediaType(r.Header.Get("Content-Type")); err == nil && !got.Binary {
			r.Header = r.Header.Clone()
			r.Header.Set("Content-Type", kind+"; charset=utf-8")
		}
		r.Body, r.copied = body, true
	})
}

// copyReceived returns the responses that can be served again. One whose body the page never read has none.
func (c *Context) copyReceived(ctx context.Context) (kept []received) {
	var copiers sync.WaitGroup
	c.update(func() {
		for _, r := range c.received {
			if r.finished && !r.copied {
				copiers.Go(func() { c.copyBody(ctx, r) })
			}
		}
	})
	copiers.Wait()
	c.update(func() {
		for _, r := range c.received {
			if r.Status != 0 && (r.copied || r.media || !r.finished && !r.page) {
				kept = append(kept, *r)
			}
		}
	})
	return kept
}

// playback serves a restored Context what the original received.
type playback struct {
	responses []received
	// until is the moment that a loading page is shown, and from the start of a call that is being repeated.
	until, from time.Time
	// address is where the page was first served. Only a reload gets it again.
	address string
}

// Repeat says that the calls which follow repeat one that the original began at that time, so their requests get the
// answers that it got. The zero time ends that for good.
func (c *Context) Repeat(began time.Time) {
	c.update(func() {
		if c.playback != nil && !began.IsZero() {
			c.playback.from = began
		} else {
			c.playback = nil
		}
	})
}

// answerFor returns the response to serve in a request's stead, or nil.
func (b *playback) answerFor(p paused) *network.Response {
	if b == nil || len(b.responses) == 0 {
		return nil
	}
	if p.outgoing().OpensPage {
		// Its address may have changed since it was loaded, and a form may have led to it.
		if b.address = cmp.Or(b.address, p.Request.URL); b.address != p.Request.URL || !b.responses[0].page {
			return nil
		}
		return &b.responses[0].Response
	}
	var same []*received
	for i := range b.responses {
		if r := &b.responses[i]; r.method == p.Request.Method && r.url == p.Request.URL {
			same = append(same, r)
		}
	}
	if alike := slices.DeleteFunc(slices.Clone(same), func(r *received) bool {
		return r.sent != string(p.body())
	}); len(alike) > 0 {
		same = alike
	}
	if len(same) == 0 {
		return nil
	}
	after := func(moment time.Time) int {
		if i := slices.IndexFunc(same, func(r *received) bool { return r.at.After(moment) }); i >= 0 {
			return i
		}
		return len(same)
	}
	if b.from.IsZero() {
		return &same[max(0, after(b.until)-1)].Response
	}
	next := same[min(after(b.from), len(same)-1)]
	next.at = time.Time{} // so the call's next such request gets the next answer
	return &next.Response
}
