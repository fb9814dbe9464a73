package witness

import (
	"regexp"
	"slices"

	"crosscheck/witness/value"
)

// A longer message carries more than a heartbeat needs.
const maxHeartbeatBytes = 100

var heartbeatWord = regexp.MustCompile(`(?i)^\s*(p[io]ng|heartbeat|keep.?alive)\s*$`)

// IsHeartbeat reports whether a socket's message only keeps the socket open. The word must be the message's kind,
// and not its data, since a short heartbeat leaves unasked.
func IsHeartbeat(text string) bool {
	if len(text) > maxHeartbeatBytes {
		return false
	}
	// The digits are Engine.IO's ping and pong.
	if text == "" || text == "2" || text == "3" {
		return true
	}
	message := value.ParseOrText(text)
	// Phoenix sends a list that has the event in its fourth place.
	const phoenixEvent = 3
	if items := message.Items(); len(items) > phoenixEvent {
		return items[phoenixEvent].Str() == "heartbeat"
	}
	if keys := message.Keys(); len(keys) == 1 && heartbeatWord.MatchString(keys[0]) {
		return true
	}
	return heartbeatWord.MatchString(message.Str()) ||
		slices.ContainsFunc([]string{"type", "event", "action", "op", "method", "msg", "cmd"}, func(kind string) bool {
			return heartbeatWord.MatchString(message.Get(kind).Str())
		})
}
