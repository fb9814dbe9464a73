package sshd

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"crosscheck/tui/sshd/authkeys"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

var (
	errNoTerminal = errors.New("the console needs a terminal; connect with ssh -t")
	errNoCommands = errors.New("this server runs no commands; connect with ssh -t and no command to open the console")
	errCrashed    = errors.New("your console failed, and the server goes on; connect again")
)

// session is one SSH channel, which runs one console at most.
type session struct {
	conn     *connection
	channel  ssh.Channel
	terminal *terminal
	started  bool
	running  sync.WaitGroup
}

func (c *connection) serveSession(offer ssh.NewChannel) {
	channel, requests, err := offer.Accept()
	if err != nil {
		return
	}
	ctx, end := context.WithCancelCause(c.lifetime)
	s := &session{conn: c, channel: channel, terminal: newTerminal(ctx, c, channel)}
	for request := range requests {
		granted, start := s.answer(ctx, request)
		_ = request.Reply(granted, nil)
		if start != nil {
			s.started = true
			s.running.Go(start)
		}
	}
	end(errLeft)
	s.running.Wait()
}

// answer decides a request. start, if any, is to run once the client has the answer.
func (s *session) answer(ctx context.Context, request *ssh.Request) (granted bool, start func()) {
	if request.Type == "window-change" {
		return s.terminal.resize(request.Payload), nil
	}
	if s.started {
		return false, nil
	}
	switch request.Type {
	case "pty-req":
		return s.terminal.open(request.Payload), nil
	case "env":
		return s.terminal.setenv(request.Payload), nil
	case "shell":
		if !s.terminal.opened {
			return true, func() { s.finish(errNoTerminal) }
		}
		return true, func() { s.finish(s.attend(ctx)) }
	case "exec":
		// A client prints nothing of ours after a plain refusal, so it gets a sentence and a failing status.
		s.conn.logRefusal("a command")
		return true, func() { s.finish(errNoCommands) }
	case "subsystem":
		s.conn.logRefusal("a subsystem")
	case "x11-req", "auth-agent-req@openssh.com":
		s.conn.logRefusal("forwarding")
	}
	return false, nil
}

// attend runs the console, and returns what its operator should be told.
func (s *session) attend(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	ended := make(chan error, 1)
	s.running.Go(func() { ended <- s.runConsole(ctx) })
	select {
	case err := <-ended:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
		select {
		case <-ended:
		case <-time.After(leavingTime):
		}
	}
	return context.Cause(ctx)
}

func (s *session) runConsole(ctx context.Context) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server, key := s.conn.server, s.conn.key
	defer func() {
		if cause := recover(); cause != nil {
			// The panic's value could quote a payload.
			server.logf("the console of %s panicked with a %T\n%s", s.conn, cause, debug.Stack())
			err = errCrashed
		}
	}()
	err = server.opts.Console(ctx, Client{Operator: key.Operator, Approver: key.Role == authkeys.Approver,
		Input: s.terminal, Output: s.terminal, Environ: s.terminal.environ(), Sizes: s.terminal.sizes})
	if err != nil && ctx.Err() == nil {
		server.logf("the console of %s failed: %s", s.conn, escape.Line(err.Error()))
	}
	return err
}

// finish leaves the terminal as it was found, says why if there is a reason, and closes the channel.
func (s *session) finish(reason error) {
	defer s.conn.deadline().Stop()
	s.terminal.restore()
	var exit struct{ Status uint32 }
	if reason != nil {
		// A terminal's text takes one stream, or the sentence could overtake the last frame and vanish with it.
		var out io.Writer = s.channel
		if !s.terminal.opened {
			out = s.channel.Stderr()
		}
		_, _ = io.WriteString(out, sentence(escape.Line(problem.Sentence(reason))))
		if !errors.Is(reason, errStopping) {
			exit.Status = 1
		}
	}
	_, _ = s.channel.SendRequest("exit-status", false, ssh.Marshal(exit))
	_ = s.channel.Close()
}

func sentence(text string) string { return "crosscheck: " + text + "\r\n" }
