package server_test

import (
	"strings"
	"testing"
	"time"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// stored puts a credential in the ledger as an earlier process did.
func (r *fixture) stored(grant record.Grant, left time.Duration) witness.EvidenceID {
	entry, err := r.Engine.Record(record.Scope{}, witness.Operator, record.Issued{Grant: grant, Expires: time.Now().Add(left)})
	enginetest.Must(r.t, err)
	return entry.ID()
}

func TestANameHasOneValidCredential(t *testing.T) {
	r := newFixture(t)
	grant := record.Grant{Agent: "first", Toolsets: []string{"claims"}, LifetimeSeconds: 3600}
	issue := func() error {
		_, err := r.keys().Issue(enginetest.Context(t), "live", grant)
		return err
	}
	rotating := func(id witness.EvidenceID) func() error {
		return func() error {
			_, err := r.keys().Rotate(enginetest.Context(t), "live", id)
			return err
		}
	}
	refused := func(when string, err error) {
		t.Helper()
		if err == nil || !strings.Contains(problem.Hint(err), "another name") {
			t.Fatalf("%s: %v", when, err)
		}
	}
	expired := r.stored(grant, -time.Hour)
	var held witness.EvidenceID
	refused("taken while the request waited", r.meanwhile(issue, func() { held = r.issue(grant).ID }))
	refused("in use", issue())
	refused("rotating an expired one", rotating(expired)())
	r.wantCredentials(2)

	r.use("open_review", `{"claim_id":%s}`, r.propose("").Get("claim_id"))
	request := r.nextRequest()
	if enginetest.Must(t, r.keys().Revoke(expired)); !r.Engine.Waits(request) {
		t.Error("revoking an expired credential ended the work of the valid one")
	}
	enginetest.Must(t, r.keys().Revoke(held))
	enginetest.Must(t, r.typing(issue))
	// An older ledger may have two.
	enginetest.Must(t, r.typing(rotating(r.stored(grant, time.Hour))))
}
