package agent_test

import (
	"testing"

	"crosscheck/runner/agent"
)

func TestALifeReadsBackAsItIsWritten(t *testing.T) {
	for text, seconds := range map[string]int64{"7d": 604_800, "36h": 129_600, "90m": 5400, "61s": 61} {
		if got, err := agent.ParseLife(text); err != nil || got != seconds || agent.FormatLife(seconds) != text {
			t.Errorf("%s is %d seconds (%v), and %d seconds are %s", text, got, err, seconds, agent.FormatLife(seconds))
		}
	}
	// Zero would mean the default life, and an overflow any life at all.
	for _, text := range []string{"", "7", "d", "0d", "-1h", "1.5h", "a week", "213503982334602d"} {
		if got, err := agent.ParseLife(text); err == nil {
			t.Errorf("%q is read as %d seconds", text, got)
		}
	}
}
