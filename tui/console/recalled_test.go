package console_test

import (
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestAForkThatARestartDroppedIsNamedWithNoLetter(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.add(witness.System, record.Recalled{Proposals: []record.RecalledProposal{{
		Staged: record.ProposalStaged{Fork: "back", Calls: rollback}, Actor: alice, Forecast: new(outcome(6)),
		Ended: record.ProposalEnded{ProposalID: "e2", Status: record.ProposalApplied, At: siteNow}}}})
	u := onCall(t, s, 160, 45)
	u.sees("◆ back forecast", "Fork      back staged as")
	u.seesNo("? back")
}
