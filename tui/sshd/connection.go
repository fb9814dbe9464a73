package sshd

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"crosscheck/tui/sshd/authkeys"
)

const noForwarding = "Crosscheck offers no forwarding"

var (
	errLeft    = errors.New("the client left")
	errStalled = errors.New("the client stopped answering")
)

// connection is a client that has logged in.
type connection struct {
	server   *Server
	conn     *ssh.ServerConn
	channels <-chan ssh.NewChannel
	requests <-chan *ssh.Request
	public   ssh.PublicKey
	// key is what the file said at login. A wider role takes a new login.
	key authkeys.Key
	// end stops its consoles, whose operators are told the cause.
	end      context.CancelCauseFunc
	lifetime context.Context
	// doubted is set when the last reading of the file gave the key less. The server's lock guards it.
	doubted bool
	// logged holds the refusals that have been logged, so that a client cannot fill the log.
	logged sync.Map
}

func (c *connection) serve() {
	if err := c.server.admit(c); err != nil {
		c.end(err)
	} else {
		c.server.logf("logged in: %s", c)
	}
	go c.refuseRequests()
	go c.watch()
	var sessions sync.WaitGroup
	places := make(chan struct{}, maxSessions)
	for offer := range c.channels {
		switch {
		case c.lifetime.Err() != nil:
			_ = offer.Reject(ssh.Prohibited, context.Cause(c.lifetime).Error())
		case offer.ChannelType() != "session":
			c.logRefusal("forwarding")
			_ = offer.Reject(ssh.Prohibited, noForwarding)
		case len(places) == maxSessions:
			c.logRefusal("one more console on the same connection")
			_ = offer.Reject(ssh.ResourceShortage, "this connection has too many consoles")
		default:
			places <- struct{}{}
			sessions.Go(func() {
				c.serveSession(offer)
				<-places
			})
		}
	}
	c.end(errLeft)
	sessions.Wait()
	c.server.release(c)
	if cause := context.Cause(c.lifetime); errors.Is(cause, errLeft) {
		c.server.logf("logged out: %s", c)
	} else if !errors.Is(cause, errStopping) {
		c.server.logf("disconnected %s: %v", c, cause)
	}
}

func (c *connection) refuseRequests() {
	for request := range c.requests {
		if request.Type == "tcpip-forward" || request.Type == "streamlocal-forward@openssh.com" {
			c.logRefusal("forwarding")
		}
		_ = request.Reply(false, nil)
	}
}

// watch sends keepalives, and hangs up on a client that stays after its goodbye.
func (c *connection) watch() {
	context.AfterFunc(c.lifetime, func() {
		time.AfterFunc(2*leavingTime, func() { _ = c.conn.Close() })
	})
	ticker := time.NewTicker(c.server.stallTime / 2)
	defer ticker.Stop()
	for {
		select {
		case <-c.lifetime.Done():
			return
		case <-ticker.C:
			deadline := c.deadline()
			_, _, _ = c.conn.SendRequest("keepalive@openssh.com", true, nil) // any answer will do
			deadline.Stop()
		}
	}
}

// deadline drops the connection unless it is stopped in time. A socket's own deadline would not do:
// a write also waits for the client to open its SSH window.
func (c *connection) deadline() *time.Timer {
	return time.AfterFunc(c.server.stallTime, func() {
		c.end(errStalled)
		_ = c.conn.Close()
	})
}

func (c *connection) logRefusal(what string) {
	if _, again := c.logged.LoadOrStore(what, true); !again {
		c.server.logf("refused %s to %s", what, c)
	}
}

func (c *connection) String() string {
	return c.key.Operator.Name() + " at " + c.conn.RemoteAddr().String()
}
