package probe

import (
	"regexp"
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// The digits are Socket.IO's ping and pong.
var heartbeat = regexp.MustCompile(`(?i)^(p[io]ng|heartbeat|keep[-_]?alive|2|3|\s*)$`)

// WritesBySocket reports whether a call sent a message that does more than keep its socket open.
func WritesBySocket(effects witness.Effects) bool {
	return slices.ContainsFunc(effects.Messages, func(m witness.SocketMessage) bool { return m.Sent && !isHeartbeat(m.Data) })
}

func isHeartbeat(data value.Value) bool {
	// Phoenix sends a list that has the event in its fourth place.
	const phoenixEvent = 3
	if items := data.Items(); len(items) > phoenixEvent {
		return items[phoenixEvent].Str() == "heartbeat"
	}
	named := data.Get("type").Or(data.Get("event")).Or(data.Get("action")).Or(data.Get("op"))
	if named.Str() != "" {
		return heartbeat.MatchString(named.Str())
	}
	return !data.IsZero() && heartbeat.MatchString(data.Plain())
}
