package console_test

import (
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestAFixWithNoForecastMissesNone(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	u := onCall(t, s, 120, 35)
	u.sees("Checkout is failing")
	id := s.add(helper, record.ProposalStaged{Calls: rollback})
	s.add(alice, record.ProposalEnded{ProposalID: id, Status: record.ProposalApplied, At: siteNow})
	s.add(witness.System,
		record.ProposalWatched{ProposalID: id, Observed: outcome(0), Finding: &witness.Finding{Message: "it is still failing"}})
	u.sees("NOT RECOVERED  it is still failing")
}
