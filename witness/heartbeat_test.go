package witness_test

import (
	"testing"

	"crosscheck/witness"
)

func TestAHeartbeatIsKnownByItsKind(t *testing.T) {
	for text, want := range map[string]bool{
		`ping`: true, `"pong"`: true, `2`: true, `{"type": "ping", "at": 1767225600000}`: true, `{"ping": 7}`: true,
		`[null, "4", "phoenix", "heartbeat", {}]`: true, `{"topic": "phoenix", "event": "heartbeat"}`: true,
		`add`: false, `7`: false, `42["add"]`: false, `{"type": "add", "text": "ping"}`: false, `{"n": 2}`: false,
		`ping pong ball`: false, `{"ping": 1, "add": 1}`: false,
	} {
		if got := witness.IsHeartbeat(text); got != want {
			t.Errorf("IsHeartbeat(%s) = %t", text, got)
		}
	}
}
