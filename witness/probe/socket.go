package probe

import (
	"slices"

	"crosscheck/witness"
)

// WritesBySocket reports whether a call sent a message. Its effects leave heartbeats out.
func WritesBySocket(effects witness.Effects) bool {
	return slices.ContainsFunc(effects.Messages, func(m witness.SocketMessage) bool { return m.Sent })
}
