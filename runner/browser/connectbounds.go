package browser

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"crosscheck/witness/problem"
)

const (
	proofLimit = 10 * time.Second
	ownBrowser = "leave out --connect, and log in with --state if you need to"

	askForMarkers = `Promise.all([fetch('http://%s/', {mode: 'no-cors'}).catch(() => {}),
		new Promise((resolve) => { new WebSocket('ws://%s/').onclose = () => resolve() })]).then(() => {})`
	// It gives whether WebRTC has a way out: an address of its own to send from, or a server that it is still trying.
	gatherCandidates = `(async () => {
		const peer = new RTCPeerConnection({iceServers: [{urls: 'stun:%s'}]});
		const found = new Promise((resolve) => {
			peer.onicecandidate = ({candidate}) => resolve(!!candidate?.candidate);
			setTimeout(resolve, 3000, true);
		});
		peer.createDataChannel('');
		await peer.setLocalDescription();
		return found.finally(() => peer.close());
	})()`
)

// ErrConnected is wrapped by the errors for what would work in a browser that Crosscheck had started.
var ErrConnected = errors.New("a connected browser")

var errBorrowedBounds = problem.New(errors.New("a connected browser's own context cannot be held to bounds"),
	ownBrowser)

func errOutOfBounds(kind string) error {
	what := map[string]string{"page": "a popup", "shared_worker": "a shared worker", "service_worker": "a service worker"}[kind]
	return problem.New(fmt.Errorf("the page started %s, which %w cannot hold to this command's bounds", what, ErrConnected),
		ownBrowser)
}

// checkpointed reports whether the Context's requests pass the guard's checkpoint. In a connected browser a popup
// runs before it can be attached to, so interception alone would not keep the bounds.
func (c *Context) checkpointed() bool {
	return c.browser.connected() && !c.opts.Bounds.Open() && c.opts.Bounds.Isolation() == nil
}

// allFollowed reports whether all that the Context has sent so far was judged. The browser announces a target before
// that can send anything, and so before it answers this.
func (c *Context) allFollowed() bool {
	var root *session
	c.update(func() {
		if c.main != nil {
			root = c.orderedRoot()
		}
	})
	if root == nil {
		return false
	}
	if _, err := command(context.Background(), root, cdpbrowser.GetVersion, cdp.Empty{}); err != nil {
		return false
	}
	var unpaused int
	if c.update(func() { unpaused = len(c.unpaused) }); unpaused > 0 {
		c.crash(errOutOfBounds("service_worker"))
	}
	return c.Err() == nil
}

// proveBounds tries, from the Context's blank tab, what its bounds rest on. In a browser that we did not start, the
// proxy may be out of reach or overruled, and WebRTC may go around it.
func (c *Context) proveBounds(ctx context.Context, tab *session) error {
	if c.guard == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, proofLimit)
	defer cancel()
	cannot := "this command cannot be held to its bounds"
	if c.opts.Bounds.Isolation() != nil {
		cannot = "a fork cannot be sealed"
	}
	request, requestCame := c.guard.Marker()
	socket, socketCame := c.guard.Marker()
	_, err := awaitScript(ctx, tab, fmt.Sprintf(askForMarkers, request, socket))
	if err != nil || !requestCame() || !socketCame() {
		return problem.New(fmt.Errorf("%s in %w that does not use Crosscheck's proxy on 127.0.0.1", cannot, ErrConnected),
			"connect to a browser on this machine, or "+ownBrowser)
	}
	if c.opts.Bounds.Isolation() != nil && !keepsWebRTCIn(ctx, tab) {
		return problem.New(fmt.Errorf("%s in %w whose WebRTC can go around Crosscheck's proxy", cannot, ErrConnected),
			"start the browser with --webrtc-ip-handling-policy=disable_non_proxied_udp, or "+ownBrowser)
	}
	return nil
}

// keepsWebRTCIn reports whether a peer connection was seen to find no way out, and to send nothing to a server of ours.
func keepsWebRTCIn(ctx context.Context, tab *session) bool {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return false
	}
	defer server.Close()
	var reached atomic.Bool
	go func() {
		_, _, err := server.ReadFrom(make([]byte, 1500))
		reached.Store(err == nil)
	}()
	wayOut, err := awaitScript(ctx, tab, fmt.Sprintf(gatherCandidates, server.LocalAddr()))
	return err == nil && wayOut == "false" && !reached.Load()
}

// awaitScript returns the JSON of what a promise gives.
func awaitScript(ctx context.Context, tab *session, script string) (string, error) {
	result, err := command(ctx, tab, returning[evaluation](runtime.Evaluate),
		runtime.EvaluateParams{Expression: script, AwaitPromise: new(true), ReturnByValue: new(true)})
	return string(result.Result.Value), err
}
