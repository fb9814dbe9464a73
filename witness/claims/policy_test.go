package claims_test

import (
	"slices"
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/claims"
	"crosscheck/witness/record"
)

func TestAPolicysEffectIsForetoldAndItsReasonKeptTrue(t *testing.T) {
	h := newHistory()
	two := []record.Citation{{ID: "e1", Digest: "a"}, {ID: "e2", Digest: "b"}}
	thin := h.propose(record.Claim{})
	resting := h.propose(record.Claim{Evidence: two, DependsOn: []id{thin}})
	for _, claim := range []id{thin, resting, h.propose(record.Claim{Evidence: two})} {
		h.write(witness.Operator, record.Reviewed{ClaimID: claim, Ruling: record.Admit})
	}
	strict := record.ReviewPolicy{Version: 2, MinEvidence: 2}
	if leaving := h.At(h.now).LeavingUnder(strict); !slices.Equal(leaving, []id{thin, resting}) {
		t.Errorf("%v would leave", leaving)
	}
	h.write(witness.Operator, strict)
	if left := h.At(h.now).Context("shop").Claims; len(left) != 1 {
		t.Errorf("the context holds %v", left)
	}
	h.write(witness.Operator, record.ReviewPolicy{Version: 3, MinEvidence: 1})
	if claim, _ := h.At(h.now).Of(thin); claim.State != claims.NeedsReview ||
		!strings.HasPrefix(claim.Reason, "it meets the policy again") {
		t.Errorf("it is %s: %s", claim.State, claim.Reason)
	}
}
