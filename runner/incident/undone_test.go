package incident_test

import (
	"strings"
	"testing"
	"time"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// verified is a shift whose site has failed, recovered, and got a passing receipt.
func verified(t *testing.T) (*onWallTime, *shift, witness.EvidenceID) {
	t.Parallel()
	live := newOnWallTime(t, 50)
	s := live.shift(t, "1m", "")
	live.rate.Store(0)
	var id witness.EvidenceID
	s.Until("a receipt passes", func() bool {
		receipt, issued, err := s.responder.Verify(enginetest.Context(t), witness.Agent)
		id = issued
		return err == nil && receipt.Passed
	})
	return live, s, id
}

func (s *shift) readAt(live *onWallTime, rate int64) {
	live.rate.Store(rate)
	_, _, err := s.responder.ReadSignals(enginetest.Context(s.t))
	enginetest.Must(s.t, err)
}

func (s *shift) resolveOn(id witness.EvidenceID) error {
	_, err := s.responder.Resolve(enginetest.Context(s.t), witness.Agent, 1, record.Resolution{Receipt: id, Summary: "fixed"})
	return err
}

func TestAFailureVoidsAReceiptForGood(t *testing.T) {
	live, s, id := verified(t)
	s.readAt(live, 40)
	if next := s.next(); strings.Contains(next, "resolve") || s.Run().Receipt != nil {
		t.Errorf("the receipt is still offered: %s", next)
	}
	s.readAt(live, 0)
	wantCode(t, s.resolveOn(id), witness.CodeVerificationRequired)
}

func TestASiteThatCannotBeSeenIsNotResolved(t *testing.T) {
	live, s, id := verified(t)
	s.readAt(live, -1)
	wantCode(t, s.resolveOn(id), witness.CodeVerificationRequired)
	s.readAt(live, 0)
	enginetest.Must(t, s.resolveOn(id))
}

func TestAFixOfAnotherProcessCounts(t *testing.T) {
	_, s, id := verified(t)
	other := shiftOn(t, s.engine.Home, s.scenario)
	fix := other.stage("", "fix")
	other.Approve(other.Request())
	other.Until("it is applied", func() bool {
		return other.Board.Current(other.ID).ProposalWithID(fix).Status == record.ProposalApplied
	})
	if err := s.resolveOn(id); err == nil {
		t.Error("a receipt from before the fix resolved the incident")
	}
	s.stage("", "fix")
	wantIn(t, s.Request().Message, "Repeat: fix was already applied")
}

func TestAnAgentIsNotHeldLongerForATwin(t *testing.T) {
	t.Parallel()
	live, twin := newOnWallTime(t, 50), newOnWallTime(t, -1)
	s, ctx := live.shift(t, "1m", `fork: "`+twin.URL+`/?twin=${fork.id}"`), enginetest.Context(t)
	s.responder.SetHold(200 * time.Millisecond)
	enginetest.Must(t, s.controls.Fork(ctx, s.ID, "a", "", ""))
	_, err := s.responder.Simulate(ctx, witness.Agent, "a", witness.ToolCall{Tool: "fix"})
	wantCode(t, err, witness.CodeBusy)
	twin.rate.Store(50)
	s.responder.SetHold(3 * time.Second)
	if _, err = s.responder.Simulate(ctx, witness.Agent, "a", witness.ToolCall{Tool: "fix"}); err != nil || twin.Writes() != 1 {
		t.Fatalf("%v, with %d writes", err, twin.Writes())
	}
}
