package browser

import (
	"context"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// session is the protocol's channel to the browser, a tab, a cross-site frame or a worker.
type session struct {
	conn   *conn
	id     target.SessionID
	target target.ID
	owner  *Context
	worker bool
	// parent is the session that this one was attached through, and tab the one at the top. A service worker has no tab.
	parent, tab *session
	// entries is what is known of a worker's code. The Context's lock guards it.
	entries entryPoints

	ending sync.Once
	gone   chan struct{}
	// why is set before gone is closed.
	why error
}

func (s *session) end(why error) {
	s.ending.Do(func() {
		s.why = why
		close(s.gone)
		s.conn.remove(s)
	})
}

// refusal is the browser's error response to a command.
type refusal struct {
	code    int64
	message string
}

func (r *refusal) Error() string { return r.message }

// The protocol's codes for a command that was turned away before it did anything.
const (
	codeNoSession     = -32001
	codeNoMethod      = -32601
	codeInvalidParams = -32602
)

// command sends a command and waits for its result.
func command[P, R any](ctx context.Context, s *session, cmd cdp.Command[P, R], params P) (R, error) {
	return commandThen(ctx, s, cmd, params, nil)
}

// commandThen is command with a step that takes the result in order with the session's events, under the
// Context's lock. The step runs even if ctx has ended by then.
func commandThen[P, R any](ctx context.Context, s *session, cmd cdp.Command[P, R], params P, then func(R)) (R, error) {
	var none R
	if err := ctx.Err(); err != nil {
		return none, err
	}
	awaited := &exchange{session: s, done: make(chan struct{})}
	if then != nil {
		awaited.inOrder = func(response *cdproto.Message) {
			if result, err := resultOf[R](response); err == nil {
				then(result)
			}
		}
	}
	if err := write(s, cmd, params, awaited); err != nil {
		return none, err
	}
	select {
	case <-awaited.done:
		return resultOf[R](awaited.response)
	case <-s.gone:
		return none, s.why
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// post sends a command whose result does not matter. Commands keep their order.
func post[P, R any](s *session, cmd cdp.Command[P, R], params P) { _ = write(s, cmd, params, nil) }

// postThen is post with a step that takes the result in order with the session's events, under the Context's lock.
func postThen[P, R any](s *session, cmd cdp.Command[P, R], params P, then func(R, error)) {
	_ = write(s, cmd, params, &exchange{session: s, done: make(chan struct{}), inOrder: func(response *cdproto.Message) {
		then(resultOf[R](response))
	}})
}

func write[P, R any](s *session, cmd cdp.Command[P, R], params P, awaited *exchange) error {
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if err != nil {
		return fmt.Errorf("encode %s: %w", cmd.Method, err)
	}
	s.conn.send(&cdproto.Message{SessionID: s.id, Method: cdproto.MethodType(cmd.Method), Params: encoded}, awaited)
	return nil
}

func resultOf[R any](response *cdproto.Message) (result R, err error) {
	if response.Error != nil {
		return result, &refusal{response.Error.Code, response.Error.Message}
	}
	return decode[R](response.Result)
}

func decode[T any](data jsonv2.Value) (decoded T, err error) {
	err = jsonv2.Unmarshal(data, &decoded, chromedp.DefaultUnmarshalOptions)
	return decoded, err
}

// returning gives a command a result type of our own, which an unknown enum value cannot break.
func returning[Ours, P, R any](cmd cdp.Command[P, R]) cdp.Command[P, Ours] {
	return cdp.Command[P, Ours](cmd)
}

// bare declares a command that is sent without its optional parameters.
func bare[R any](method string) cdp.Command[cdp.Empty, R] {
	return cdp.Command[cdp.Empty, R]{Method: method}
}
