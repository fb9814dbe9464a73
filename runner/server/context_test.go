package server_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"crosscheck/runner/agent"
	"crosscheck/runner/claims"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestALongContextComesInPagesAndEachIsRecordedAsGiven(t *testing.T) {
	r := newFixture(t)
	evidence := r.use("submit_evidence", `{"text":"the cache is on","source":"runbook"}`).Get("evidence_id")
	var admitted, given []witness.EvidenceID
	for range 22 {
		claim := r.use("propose_claim", `{"statement":%q,"scope":"practice:outage","evidence":[%s]}`,
			strings.Repeat("x", claims.MaxStatementBytes), evidence)
		r.admit(claim)
		admitted = append(admitted, idOf(claim, "claim_id"))
	}
	page := r.use("incident_snapshot", `{}`).Get("context")
	for {
		var ids []witness.EvidenceID
		for _, claim := range page.Get("claims").Items() {
			ids = append(ids, idOf(claim, "id"))
		}
		retrieved, _ := record.Decode[record.Retrieved](r.latest(record.Retrieved{}.Kind()))
		if size := len(page.String()); size > agent.PageBytes || !slices.Equal(ids, retrieved.Claims) {
			t.Fatalf("a page of %d bytes has %v, and the ledger %v", size, ids, retrieved.Claims)
		}
		if given = append(given, ids...); page.Get("next_cursor").IsZero() {
			break
		}
		page = r.use("get_current_context", `{"cursor":%s}`, page.Get("next_cursor"))
	}
	if !slices.Equal(given, admitted) {
		t.Errorf("given %v of %v", given, admitted)
	}
	r.want(r.use("get_current_context", `{"cursor":"soon"}`), "code", `"INVALID_ARGUMENTS"`)
}

func TestALongQueueKeepsItsNewestClaims(t *testing.T) {
	r := newFixture(t)
	const proposed = 30
	var last witness.EvidenceID
	for range proposed {
		last = idOf(r.use("propose_claim", `{"statement":%q,"scope":"s","evidence":[]}`,
			strings.Repeat("x", claims.MaxStatementBytes)), "claim_id")
	}
	queue := r.use("list_review_queue", `{}`)
	shown := queue.Get("claims").Items()
	if len(shown) == 0 || len(shown) == proposed || idOf(shown[len(shown)-1], "claim_id") != last {
		t.Fatalf("%d are shown, and the last should be %s", len(shown), last)
	}
	r.want(queue, "older_left_out", strconv.Itoa(proposed-len(shown)))
}
