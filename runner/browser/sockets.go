package browser

import (
	"context"
	"fmt"

	"github.com/chromedp/cdproto/network"
)

// Sockets are never paused as requests are, but the browser can hold their messages as if it were offline.
var socketsOffline = network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: []*network.Conditions{
	{URLPattern: "ws://*:*", Offline: true}, {URLPattern: "wss://*:*", Offline: true},
}}

// MuteSockets keeps the messages of WebSockets from leaving, and shared and service workers from running.
// Call it before the site is opened.
func (c *Context) MuteSockets(ctx context.Context) error {
	c.update(func() { c.meddling.socketsMuted = true })
	if _, err := command(ctx, c.main, network.EmulateNetworkConditionsByRule, socketsOffline); err != nil {
		return fmt.Errorf("hold the page's sockets: %w", err)
	}
	return nil
}

func (c *Context) muteSockets(s *session) {
	if c.meddling.socketsMuted {
		post(s, network.EmulateNetworkConditionsByRule, socketsOffline)
	}
}

// holdsBack tells of a new target whose sockets cannot be muted, and reports whether it must stay paused for that.
func (c *Context) holdsBack(targetType string) bool {
	if targetType != "shared_worker" && targetType != "service_worker" {
		return false
	}
	c.tellOnce(SharedWorkerStarted{})
	return c.meddling.socketsMuted
}
