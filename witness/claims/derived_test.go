package claims_test

import (
	"testing"
	"time"

	"crosscheck/witness/claims"
	"crosscheck/witness/record"
)

func TestAClaimExpiresWithNoEntryAndNoReaderChangesItForAnother(t *testing.T) {
	h := newHistory()
	expires := h.now.Add(24 * time.Hour)
	h.rule(h.propose(record.Claim{Expires: expires}), record.Admit)
	h.At(h.now).Withhold(func(claims.Standing) string { return "not in this session" })
	h.want(t, "admitted")
	h.now = expires
	h.want(t, "expired")
	h.now = expires.Add(-time.Nanosecond)
	h.want(t, "admitted")
}
