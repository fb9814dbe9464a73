// Package sshd gives each operator who logs in with a listed public key a console, and offers nothing else: no shell,
// command, forwarding, agent or subsystem. Start with Listen, and then call Server.Serve.
package sshd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"crosscheck/tui/console"
	"crosscheck/tui/sshd/authkeys"
	"crosscheck/witness"
	"crosscheck/witness/problem"
)

const (
	maxHandshakes        = 64
	maxConnections       = 128
	maxConnectionsPerKey = 32
	// maxSessions is for one connection, which an OpenSSH control master shares.
	maxSessions = 4

	// handshakeTime leaves a person time to compare the fingerprint and type a passphrase.
	handshakeTime = 2 * time.Minute
	// stallTime is how long a client may leave output unread or a keepalive unanswered.
	stallTime = 30 * time.Second
	// leavingTime is how long a console gets to tidy its terminal. The goodbye gets as long again.
	leavingTime    = time.Second
	rereadInterval = 250 * time.Millisecond
	acceptPause    = 100 * time.Millisecond
)

// Client is one operator's terminal.
type Client struct {
	// Operator names the key by its comment and fingerprint. The user name that the client chose plays no part.
	Operator witness.Actor
	Approver bool
	Input    io.Reader
	Output   io.Writer
	// Environ holds no more than TERM, COLORTERM, NO_COLOR, COLORFGBG and CROSSCHECK_THEME.
	Environ []string
	// Sizes gives the terminal's size, first and at each change.
	Sizes <-chan console.Size
}

// Options describe a server.
type Options struct {
	// Address is a host and a port.
	Address string
	// Home is the folder that keeps the host key.
	Home string
	// AuthorizedKeys is the path of a file in OpenSSH's format.
	AuthorizedKeys string
	// Console runs one client's console until ctx ends or the operator quits. The client is shown its error.
	Console func(ctx context.Context, c Client) error
	// Log, if set, is told of logins, refusals and reloads, from many goroutines. The text is safe to print.
	Log func(text string)
}

// Server is an SSH server whose only service is the console.
type Server struct {
	opts      Options
	keys      *authkeys.File
	hostKey   ssh.Signer
	listener  net.Listener
	stallTime time.Duration
	lifetime  context.Context
	stop      context.CancelCauseFunc
	running   sync.WaitGroup

	mu sync.Mutex
	// handshakes are the sockets that have not logged in yet, oldest first.
	handshakes  []net.Conn
	connections map[*connection]struct{}
}

var errStopping = errors.New("the server is stopping; goodbye")

// Listen opens the address. It fails unless the authorized keys admit somebody.
func Listen(opts Options) (*Server, error) {
	if opts.Log == nil {
		opts.Log = func(string) {}
	}
	s := &Server{opts: opts, stallTime: stallTime, connections: map[*connection]struct{}{}}
	var err error
	if s.keys, err = authkeys.Open(opts.AuthorizedKeys, opts.Log); err != nil {
		return nil, err
	}
	if s.hostKey, err = hostKey(opts.Home); err != nil {
		return nil, err
	}
	if s.listener, err = net.Listen("tcp", opts.Address); err != nil {
		return nil, problem.New(fmt.Errorf("serve SSH: %w", err), "choose another address with --ssh")
	}
	s.lifetime, s.stop = context.WithCancelCause(context.Background())
	return s, nil
}

// Address returns the host and port that the server listens on.
func (s *Server) Address() string { return s.listener.Addr().String() }

// Fingerprint returns the host key's fingerprint, as an OpenSSH client shows it.
func (s *Server) Fingerprint() string { return ssh.FingerprintSHA256(s.hostKey.PublicKey()) }

// Serve accepts clients, and returns once Close is called.
func (s *Server) Serve() {
	go s.watchKeys()
	for s.lifetime.Err() == nil {
		socket, err := s.listener.Accept()
		if err == nil {
			s.accept(socket)
		} else if s.lifetime.Err() == nil {
			s.logf("accept a connection: %v", err)
			time.Sleep(acceptPause)
		}
	}
}

// Close restores each terminal, says goodbye on it and ends its connection. Neither a stalled client
// nor a stuck console holds it for more than a few seconds.
func (s *Server) Close() {
	s.mu.Lock()
	s.stop(errStopping)
	_ = s.listener.Close()
	for _, socket := range s.handshakes {
		_ = socket.Close()
	}
	s.mu.Unlock()
	ended := make(chan struct{})
	go func() {
		s.running.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(4 * leavingTime):
	}
}

func (s *Server) accept(socket net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lifetime.Err() != nil {
		_ = socket.Close()
		return
	}
	if len(s.handshakes) == maxHandshakes {
		// The oldest makes room, so that idle sockets cannot lock operators out.
		_ = s.handshakes[0].Close()
		s.handshakes = s.handshakes[1:]
	}
	s.handshakes = append(s.handshakes, socket)
	s.running.Go(func() {
		defer socket.Close()
		if c := s.login(socket); c != nil {
			c.serve()
		}
	})
}

func (s *Server) logf(format string, args ...any) { s.opts.Log(fmt.Sprintf(format, args...)) }
