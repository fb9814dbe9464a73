package console_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"crosscheck/tui/console"
	"crosscheck/tui/console/replay"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// recorded is a shop from years ago, in which checkout waits for eight minutes and is then approved.
func recorded(t *testing.T) *replay.Player {
	began := time.Date(2020, 3, 1, 9, 0, 0, 0, time.Local)
	s := newSite(t.Context())
	s.shop()
	checkout := witness.ToolCall{Tool: "proceed_to_checkout"}
	call := s.add(helper, record.CallStarted{ToolCall: checkout, Held: true})
	request := s.add(helper, record.RequestOpened{About: record.RequestCall, CallID: call,
		Calls: []witness.ToolCall{checkout}, Expires: began.Add(10 * time.Minute)})
	waited := len(s.entries)
	s.add(alice, record.RequestClosed{RequestID: request, Decision: record.Approved})
	s.add(witness.System, record.RunEnded{Verdict: witness.Failed})
	for i := range s.entries {
		if s.entries[i].Time = began; i >= waited {
			s.entries[i].Time = began.Add(8 * time.Minute)
		}
	}
	return replay.New(s.entries)
}

func TestAViewerStepsThroughAReplayAndCanApproveNothing(t *testing.T) {
	t.Parallel()
	player, live := recorded(t), newSite(t.Context())
	player.Paused = true
	// Even a caller that hands over its controls gets a console without them.
	u := sitAt(t, live, 80, 24, func(ctx context.Context, opts console.Options) error {
		return console.Replay(ctx, opts, player)
	})
	u.sees("REPLAY", "paused", "0 calls", "2020-03-01 09:00:00")
	u.press("$")
	u.sees("end: failed", "3 calls", "FALSE SUCCESS", "09:08:00")
	u.press(",", ",")
	u.sees("1 waiting", "10:00 left")
	u.press("a", "?")
	u.sees("step back, forward")
	if screen := u.screen(); codeLine.MatchString(screen) || strings.Contains(screen, "oldest waiting") ||
		strings.Contains(screen, "call a tool") {
		t.Errorf("a replay offers to act:\n%s", screen)
	}
	u.press("q", "0")
	u.sees("0 calls")
	u.seesNo("FALSE SUCCESS")
	u.press("+", "+", "+", "+")
	u.sees("16×")
	u.press(" ")
	u.sees("end: failed", "FALSE SUCCESS")
	const startOfBar = "\x1b[<0;22;23M"
	u.press(startOfBar)
	u.sees("0 calls")
	if raw := u.bytes(); strings.Contains(raw, "\a") || strings.Contains(raw, "\x1b]2;") {
		t.Error("a recorded request rang the bell or set the title")
	}
}

func TestAnIdleGapIsShortAndItsClockRunsFast(t *testing.T) {
	t.Parallel()
	player := recorded(t)
	player.Seek(player.Length())
	player.Step(-1)
	decided := player.At()
	player.Step(-1)
	if gap := decided - player.At(); gap != 3*time.Second {
		t.Errorf("eight idle minutes play for %s", gap)
	}
	asked := player.Now()
	player.Advance(time.Second)
	player.Toggle()
	player.Shift(1)
	player.Advance(750 * time.Millisecond)
	if passed := player.Now().Sub(asked); passed != 4*time.Minute {
		t.Errorf("half way through the gap, %s have passed", passed)
	}
	if player.Step(1); player.At() != decided {
		t.Errorf("a step from within the gap leads to %s, not %s", player.At(), decided)
	}
}
