package browser

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

var errBrowserGone = errors.New("the browser has gone")

// conn routes protocol messages between the pipe and the sessions. It never waits for a Context.
type conn struct {
	pipe     *chromedp.PipeConn
	source   *bufio.Reader
	outgoing *queue[*cdproto.Message]
	// root is the browser's own session.
	root *session

	mu       sync.Mutex
	lastID   int64
	pending  map[int64]*exchange
	sessions map[target.SessionID]*session
}

// exchange is a command that awaits its response.
type exchange struct {
	session *session
	done    chan struct{}
	// response is set before done is closed.
	response *cdproto.Message
	// inOrder, if set, runs under the Context's lock before any event that follows the response.
	inOrder func(*cdproto.Message)
}

func (e *exchange) finish(response *cdproto.Message) {
	e.response = response
	if e.inOrder != nil {
		e.inOrder(response)
	}
	close(e.done)
}

func newConn(responses io.ReadCloser, commands io.WriteCloser) *conn {
	c := &conn{
		source:   bufio.NewReaderSize(responses, pipeBufferBytes),
		outgoing: newQueue[*cdproto.Message](),
		pending:  map[int64]*exchange{},
		sessions: map[target.SessionID]*session{},
	}
	c.pipe = chromedp.NewPipeConn(responses, commands)
	c.root = &session{conn: c, gone: make(chan struct{})}
	go func() {
		for message := range c.outgoing.all() {
			// A broken pipe is the reader's to report.
			_ = c.pipe.Write(context.Background(), message)
		}
	}()
	return c
}

// read delivers messages until the pipe ends. onRoot gets the events of the browser's own session.
func (c *conn) read(onRoot func(*cdproto.Message)) {
	for {
		message, err := readMessage(c.source)
		if err != nil {
			break
		}
		c.route(message, onRoot)
	}
	c.root.end(errBrowserGone)
	c.outgoing.close()
	_ = c.pipe.Close()
}

func (c *conn) route(message *cdproto.Message, onRoot func(*cdproto.Message)) {
	c.mu.Lock()
	from, awaited := c.sessions[message.SessionID], c.pending[message.ID]
	delete(c.pending, message.ID)
	c.mu.Unlock()
	switch {
	case awaited != nil && awaited.session.owner == nil:
		awaited.finish(message)
	case awaited != nil:
		// A response queues behind the session's events, which makes any command a barrier.
		awaited.session.owner.receive(delivery{awaited.session, message, awaited})
	case message.ID != 0:
	case message.SessionID == "":
		onRoot(message)
	case from != nil:
		from.owner.receive(delivery{from: from, message: message})
	}
}

// send queues a command. A nil exchange ignores the response.
func (c *conn) send(message *cdproto.Message, awaited *exchange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	message.ID = c.lastID
	if awaited != nil {
		c.pending[message.ID] = awaited
	}
	c.outgoing.push(message)
}

func (c *conn) add(s *session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sessions[s.id] = s
}

func (c *conn) remove(s *session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.sessions, s.id)
	for id, awaited := range c.pending {
		if awaited.session == s {
			delete(c.pending, id)
		}
	}
}

// ownerOf returns the Context that has a matching session, or nil.
func (c *conn) ownerOf(matches func(*session) bool) *Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.sessions {
		if matches(s) {
			return s.owner
		}
	}
	return nil
}
