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

func watch(t *testing.T, s *site) *user {
	player := replay.New(s.entries)
	player.Paused = true
	return sitAt(t, newSite(t.Context()), 100, 30, func(ctx context.Context, opts console.Options) error {
		return console.Replay(ctx, opts, player)
	})
}

func TestAReplayShowsThePromptWhileItWasOpenAndNoKeyDecides(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.shop()
	pay := witness.ToolCall{Tool: "pay", Arguments: json(`{"card":"[masked]"}`)}
	request := s.add(helper, record.RequestOpened{About: record.RequestCall, Calls: []witness.ToolCall{pay},
		Reason: "it spends", Expires: time.Now().Add(time.Hour)})
	s.add(alice, record.RequestViewed{RequestID: request, Open: true})
	s.add(alice, record.RequestClosed{RequestID: request, Decision: record.Approved})
	u := watch(t, s)
	u.press("$", ",", ",")
	u.sees("1 waiting")
	u.seesNo("APPROVE?")
	u.press(".")
	u.sees("APPROVE?", `{"card":"[masked]"}`, "it spends", "Observed state", "alice has it open", "codes are not recorded")
	u.press(ctrlX, ctrlR, enter, escape)
	u.seesNo("APPROVE?")
	u.sees("1 waiting")
	u.press("0")
	u.sees("0 calls")
	u.press("$", ",")
	u.sees("APPROVE?")
	u.press("p")
	u.sees("end: no verdict")
	u.seesNo("APPROVE?")
}

func TestAReplaysOtherTabsFollowThePlayhead(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.shop()
	benchmark := s.add(witness.System, record.BenchmarkStarted{Name: "nightly shop", Planned: 1})
	s.add(witness.System, record.TrialEnded{Benchmark: benchmark, Verdict: witness.Passed})
	s.add(alice, record.Issued{Grant: record.Grant{Agent: "night-shift"}, Expires: time.Now().Add(time.Hour)})
	s.add(helper, record.Claim{Statement: "Discounts are never stored.", Scope: "shop"})
	u := watch(t, s)
	u.press("$", "3")
	u.sees("[3 Runs]", "running", "No scenario files to show")
	u.press("0", " ")
	u.sees("▶ 1×")
	u.press("$")
	u.press("4")
	u.sees("nightly shop")
	u.press("6")
	u.sees("night-shift", "✓ valid")
	u.press("n", "e", "5")
	u.sees("Discounts are never stored.")
	u.press("x", "A", "r", ",")
	u.seesNo("Discounts are never stored.")
	u.sees("[5 Review]")
}

func TestADryRunsBlockedRequestReadsAsHeldBack(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.checkout()
	u := onCall(t, s, 100, 30)
	u.review()
	u.press(ctrlR)
	u.sees("✓ Held back", "nothing was sent")
	if screen := u.screen(); strings.Contains(screen, "Failed to fetch") || strings.Contains(screen, "error") {
		t.Errorf("it looks like a crash:\n%s", screen)
	}
}
