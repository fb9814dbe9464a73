package browser

import (
	"cmp"
	"hash/crc32"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"golang.org/x/net/publicsuffix"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

// A body that is still open this long after its headers is a stream, or one that the page never reads.
const bodyLimit = 300 * time.Millisecond

// request is one that a call started.
type request struct {
	witness.Request
	call    *Invocation
	session *session
	doc     *document
	// address is the URL, uncut.
	address string
	// sure is false for a request that may be background work. One that is shared is waited for all the same.
	sure, shared bool
	// listed is false for a script, which is only waited for.
	listed, navigation, graphQL bool
	// open is set while Settle waits for it.
	open  bool
	began time.Time
	// tries counts the failed writes that this one repeats, and retried says that a later one repeats this.
	tries   int
	retried bool
}

type requestEvent struct {
	ID      string      `json:"requestId"`
	FrameID cdp.FrameID `json:"frameId"`
	Type    string      `json:"type"`
	Request struct {
		Method  string            `json:"method"`
		URL     string            `json:"url"`
		Body    string            `json:"postData"`
		Headers map[string]string `json:"headers"`
	} `json:"request"`
	Initiator initiator `json:"initiator"`
	Redirect  *response `json:"redirectResponse"`
}

type initiator struct {
	Stack *stack `json:"stack"`
}

type response struct {
	Status   int               `json:"status"`
	MimeType string            `json:"mimeType"`
	Headers  map[string]string `json:"headers"`
}

var graphQLBody = regexp.MustCompile(`"query"\s*:\s*"(\s|\\n)*(query|mutation|fragment|\{)|"persistedQuery"`)

func (c *Context) onRequest(s *session, event requestEvent) {
	c.noteOwnRequest(event)
	c.noteScript(event)
	c.noteUnfinished(event)
	c.expectResponse(s, event)
	sent := event.Request
	if earlier := c.requests[event.ID]; earlier != nil {
		if event.Redirect == nil {
			return
		}
		next := *earlier
		earlier.Status, earlier.open = event.Redirect.Status, false
		c.track(event, &next)
		return
	}
	// Images and the like are of interest only when they are blocked. A preflight never is: its request follows.
	followed := slices.Contains([]string{"Fetch", "XHR", "Document", "Ping", "EventSource", "Script"}, event.Type) ||
		c.blocks(event) && sent.Method == http.MethodGet
	if !strings.HasPrefix(sent.URL, "http") || !followed {
		return
	}
	r := &request{session: s, listed: event.Type != "Script", navigation: event.Type == "Document"}
	r.graphQL = strings.Contains(strings.ToLower(sent.URL), "graphql") || graphQLBody.MatchString(sent.Body)
	r.Beacon = event.Type == "Ping"
	r.BodySum = crc32.ChecksumIEEE([]byte(sent.Body))
	r.Query, r.began = isGraphQLQuery([]byte(sent.Body)), time.Now()
	f, cause := c.frames[event.FrameID], event.Initiator.Stack.trace()
	r.shared = cause.shared
	r.open = !r.Beacon && event.Type != "EventSource" && !cause.again
	switch call := c.currentCall(); {
	case s.worker:
		r.call, r.sure = c.attribute(cause, &s.entries, true)
	case f == nil:
	case cause.entry.Script == "" && event.Type == "Script":
		// An import() has no stack, and a router shows nothing until it has the next view's module.
		if call != nil && !call.answered && f.doc.serial < call.serial {
			r.call, r.sure, r.doc = call, true, f.doc
		}
	case cause.entry.Script == "":
		// A form's submission has no stack.
		if r.navigation && call != nil && !call.settled && slices.Contains(call.navigations, f) {
			r.call, r.sure = call, true
		}
	case r.navigation && call != nil:
		r.call, r.sure = c.attribute(cause, &call.tool.doc.entries, false)
	case call != nil && f.doc.serial > call.serial:
		// What the next page loads is its own doing.
		f.doc.entries.learn(cause.entry)
	default:
		r.doc = f.doc
		r.call, r.sure = c.attribute(cause, &f.doc.entries, false)
	}
	c.announce(s, event, cause, r.call)
	if earlier := c.failedBefore(sent.Method, sent.URL); earlier != nil &&
		(earlier.call == r.call || earlier.BodySum == r.BodySum) {
		// A retry is the call's own, whichever timer or queue sends it.
		r.call, r.sure, r.open = earlier.call, true, !r.Beacon && earlier.tries < mostTries
		r.tries, earlier.retried = earlier.tries+1, true
	}
	if r.call == nil {
		if f != nil && !cause.again {
			c.noteLoad(event, f.doc)
		}
		return
	}
	r.listed = r.listed && (r.sure || !cause.heard)
	c.track(event, r)
	r.classify(sent.Headers, cause.withoutAnswer)
	// An observer's tool has no mark. It may read by POST, and would then put off the end of every wait.
	if r.open && r.sure && r.IsToolWrite() && (r.call.mark != 0 || r.call.byPage) {
		c.writesStarted++
	}
}

func (c *Context) track(event requestEvent, r *request) {
	r.Method, r.URL, r.address = escape.ClipBytes(event.Request.Method, 32), escape.ClipBytes(event.Request.URL,
		maxText), event.Request.URL
	c.judge(event, r)
	if delete(c.requests, event.ID); r.collect() {
		c.requests[event.ID] = r
	}
}

// collect adds the request to its call's effects, if there is room.
func (r *request) collect() bool {
	collected := &r.call.effects
	// Reads must not crowd out the write that follows them.
	if count := len(collected.requests); count >= 2*maxEffects || count >= maxEffects && !r.Writes() {
		return false
	}
	r.ThirdParty = siteOf(r.URL) != siteOf(r.call.tool.Origin)
	collected.requests = append(collected.requests, r)
	return true
}

// siteOf returns an address's registrable domain, or its host where it has none.
func siteOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	host := parsed.Hostname()
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil && net.ParseIP(host) == nil {
		return domain
	}
	return host
}

type progressEvent struct {
	ID        string      `json:"requestId"`
	FrameID   cdp.FrameID `json:"frameId"`
	Response  response    `json:"response"`
	ErrorText string      `json:"errorText"`
	Canceled  bool        `json:"canceled"`
	Blocked   string      `json:"blockedReason"`
	CORS      struct {
		Error string `json:"corsError"`
	} `json:"corsErrorStatus"`
}

func (c *Context) onResponse(_ *session, event progressEvent) {
	c.keepResponse(event)
	c.followScript(event, false)
	c.endOwnWrite(event.ID)
	// A navigation's request has its loader's id.
	if f := c.frames[event.FrameID]; f != nil && string(f.loading) == event.ID {
		f.status, f.trialTokens = event.Response.Status, trialTokensIn(event.Response.Headers)
	}
	r := c.requests[event.ID]
	if r == nil {
		return
	}
	// A service worker or a cache may answer what could not have left.
	r.Status, r.Blocked, r.Body = event.Response.Status, false, value.Value{}
	r.Awaited = r.call.answer == nil
	if event.Response.MimeType == "text/event-stream" {
		r.open = false
		return
	}
	limit := bodyLimit
	if r.IsToolWrite() && r.Status < 300 && event.Response.MimeType == "application/json" {
		limit = settleLimit // it may yet say that the write failed
	}
	c.updateAfter(limit, func() {
		if c.requests[event.ID] == r {
			r.open = false
		}
	})
}

func (c *Context) onRequestFinished(s *session, event progressEvent) {
	delete(c.unfinished, event.ID)
	c.keepBody(s, event.ID)
	c.followScript(event, true)
	delete(c.ownRequests, event.ID)
	c.endLoad(event.ID)
	r := c.requests[event.ID]
	if r == nil {
		return
	}
	delete(c.requests, event.ID)
	r.noteEnd()
	r.open = (r.graphQL || r.IsToolWrite()) && !r.navigation && r.Status < 300 && r.Status != http.StatusNoContent
	if batched := r.graphQL; r.open {
		go func() {
			failure := bodyFailure(s, event.ID, batched)
			c.update(func() { r.Failure, r.open = failure, false })
		}()
	}
}

func (c *Context) onRequestFailed(_ *session, event progressEvent) {
	delete(c.unfinished, event.ID)
	c.followScript(event, true)
	c.endOwnWrite(event.ID)
	delete(c.ownRequests, event.ID)
	c.endLoad(event.ID)
	for _, f := range c.frames {
		// A download or an empty response leaves the document in place.
		if event.Canceled && string(f.loading) == event.ID {
			f.loading = ""
		}
	}
	r := c.requests[event.ID]
	if r == nil {
		return
	}
	delete(c.requests, event.ID)
	r.noteEnd()
	r.open, r.Awaited = false, r.Awaited || r.call.answer == nil
	switch {
	case r.Blocked && r.navigation && r.call.tool.Form && r.call.submitted:
		r.call.finish(Answer{Ending: NoAnswer, Message: "the form was submitted, but its request was kept from leaving"})
	case r.Blocked:
	case r.Status != 0 && event.Canceled && r.navigation && r.call.tool.Form && r.call.submitted:
		// The server has answered the form with no page, of which the browser says nothing.
		r.call.finish(Answer{Ending: Navigated})
	case r.Status != 0:
		// The server has answered; only the body was dropped.
	case event.Canceled:
		r.Canceled, r.Aborted = true, !r.navigation && c.isShowing(r.doc)
	case event.CORS.Error != "":
		r.Failure = "blocked by CORS (" + event.CORS.Error + ")"
	default:
		r.Failure = cmp.Or(event.ErrorText, "blocked ("+event.Blocked+")")
	}
}

func (r *request) noteEnd() {
	if r.open {
		r.call.effects.heard = time.Now()
	}
}

// abandonRequests ends the requests whose document or worker has gone, of which nothing more will be heard.
func (c *Context) abandonRequests(matches func(*request) bool) {
	for id, r := range c.requests {
		if matches(r) {
			r.open, r.Canceled = false, r.Status == 0 && !r.Blocked
			delete(c.requests, id)
		}
	}
}
