package network

import (
	"context"
	"net"
	"sync"
)

// connections is a set that can be cut for good.
type connections struct {
	// ctx ends at the cut.
	ctx    context.Context
	cancel context.CancelFunc

	mu   sync.Mutex
	open map[net.Conn]bool
}

func newConnections() *connections {
	s := &connections{open: map[net.Conn]bool{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// add takes charge of a connection. After the cut it closes it instead.
func (s *connections) add(conn net.Conn) (net.Conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		_ = conn.Close()
		return nil, ErrBlocked
	}
	s.open[conn] = true
	return member{conn, s}, nil
}

// cut returns once nothing more can be written to any of them.
func (s *connections) cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel()
	for conn := range s.open {
		_ = conn.Close()
	}
	clear(s.open)
}

type member struct {
	net.Conn
	set *connections
}

func (m member) Close() error {
	m.set.mu.Lock()
	defer m.set.mu.Unlock()
	delete(m.set.open, m.Conn)
	return m.Conn.Close()
}
