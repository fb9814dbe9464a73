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

// MuteSockets keeps the messages of WebSockets from leaving. Call it before the site is opened.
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
