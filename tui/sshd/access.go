package sshd

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"crosscheck/tui/sshd/authkeys"
)

// An agent offers every key that it holds, and each counts as a try.
const maxAuthTries = 16

var (
	errNotAdmitted = errors.New("your key is no longer authorized")
	errLowered     = errors.New("your key may now only view; connect again")
	errCrowded     = errors.New("there are too many connections; close one and try again")
)

// login returns nil unless the client proves that it holds a key that is admitted.
func (s *Server) login(socket net.Conn) *connection {
	attempt := &attempt{server: s}
	_ = socket.SetDeadline(time.Now().Add(handshakeTime))
	conn, channels, requests, err := ssh.NewServerConn(socket, attempt.config())
	s.mu.Lock()
	s.handshakes = slices.DeleteFunc(s.handshakes, func(other net.Conn) bool { return other == socket })
	s.mu.Unlock()
	if err != nil {
		if len(attempt.refused) > 0 {
			s.logf("refused %s: %s", socket.RemoteAddr(), strings.Join(attempt.refused, "; "))
		}
		return nil
	}
	_ = socket.SetDeadline(time.Time{})
	// Who this is follows from the key that signed and the file as it is now, never from a key that was only offered.
	key, _ := s.keys.Read().Find(attempt.signer)
	c := &connection{server: s, conn: conn, channels: channels, requests: requests, public: attempt.signer, key: key}
	c.lifetime, c.end = context.WithCancelCause(s.lifetime)
	return c
}

// attempt is one socket's authentication.
type attempt struct {
	server  *Server
	signer  ssh.PublicKey
	refused []string
}

func (a *attempt) config() *ssh.ServerConfig {
	sound := ssh.SupportedAlgorithms()
	config := &ssh.ServerConfig{
		Config:                    ssh.Config{KeyExchanges: sound.KeyExchanges, Ciphers: sound.Ciphers, MACs: sound.MACs},
		PublicKeyAuthAlgorithms:   sound.PublicKeyAuths,
		ServerVersion:             "SSH-2.0-Crosscheck",
		MaxAuthTries:              maxAuthTries,
		PublicKeyCallback:         a.offered,
		VerifiedPublicKeyCallback: a.signed,
	}
	config.AddHostKey(a.server.hostKey)
	return config
}

// offered lets a listed key that is refused go on to sign, so that only its holder learns why.
func (a *attempt) offered(_ ssh.ConnMetadata, public ssh.PublicKey) (*ssh.Permissions, error) {
	if _, listed := a.server.keys.Read().Find(public); !listed {
		a.refused = append(a.refused, "the key "+ssh.FingerprintSHA256(public)+" is not listed")
		return nil, errNotAdmitted
	}
	return &ssh.Permissions{}, nil
}

func (a *attempt) signed(_ ssh.ConnMetadata, public ssh.PublicKey, permissions *ssh.Permissions,
	_ string) (*ssh.Permissions, error) {
	key, listed := a.server.keys.Read().Find(public)
	if !listed {
		return nil, errNotAdmitted
	}
	if key.Role == authkeys.Refused {
		refusal := "the key " + key.Operator.Name() + " is refused: " + key.Refusal
		a.refused = append(a.refused, refusal)
		return nil, &ssh.BannerError{Err: errNotAdmitted, Message: sentence(refusal)}
	}
	a.signer = public
	return permissions, nil
}

// admit counts a connection in, or says why not.
func (s *Server) admit(c *connection) error {
	if c.key.Role == authkeys.Refused {
		return errNotAdmitted
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	sameKey := 0
	for other := range s.connections {
		if slices.Equal(other.public.Marshal(), c.public.Marshal()) {
			sameKey++
		}
	}
	if len(s.connections) >= maxConnections || sameKey >= maxConnectionsPerKey {
		return errCrowded
	}
	s.connections[c] = struct{}{}
	return nil
}

func (s *Server) release(c *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.connections, c)
}

func (s *Server) watchKeys() {
	ticker := time.NewTicker(rereadInterval)
	defer ticker.Stop()
	for {
		select {
		case <-s.lifetime.Done():
			return
		case <-ticker.C:
			s.enforce(s.keys.Read())
		}
	}
}

// enforce ends a connection when two readings in a row give its key less: an editor empties the file
// for a moment as it saves.
func (s *Server) enforce(list authkeys.List) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.connections {
		now, _ := list.Find(c.public)
		switch {
		case now.Role >= c.key.Role:
			c.doubted = false
		case !c.doubted:
			c.doubted = true
		case now.Role == authkeys.Viewer:
			c.end(errLowered)
		default:
			c.end(errNotAdmitted)
		}
	}
}
