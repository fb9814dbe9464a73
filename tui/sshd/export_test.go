package sshd

import "time"

// Limits that tests reach.
const (
	MaxHandshakes        = maxHandshakes
	MaxConnectionsPerKey = maxConnectionsPerKey
	MaxSessions          = maxSessions
)

// SetStallTime shortens the wait for a stalled client. Call it before Serve.
func (s *Server) SetStallTime(d time.Duration) { s.stallTime = d }
