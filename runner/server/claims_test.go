package server_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	"crosscheck/runner/claims"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// reads is all that the caller can get from the tools that tell of claims.
func (r *fixture) reads(claims ...value.Value) string {
	var all strings.Builder
	for _, tool := range []string{"get_current_context", "get_workspace_summary", "list_review_queue",
		"get_activity", "incident_snapshot"} {
		all.WriteString(r.use(tool, `{}`).String())
	}
	for _, claim := range claims {
		for _, tool := range []string{"get_review_state", "get_lineage", "run_deterministic_checks"} {
			all.WriteString(r.use(tool, `{"claim_id":%s}`, claim.Get("claim_id")).String())
		}
	}
	return all.String()
}

func TestNoFieldCarriesUnadmittedWordsToAnotherAgent(t *testing.T) {
	r := newFixture(t)
	evidence := r.use("submit_evidence", `{"text":"POISON","source":"POISON"}`).Get("evidence_id")
	claim := r.use("propose_claim",
		`{"statement":"POISON","scope":"POISON in a scope","evidence":[{"id":%s,"quote":"POISON"}]}`, evidence)
	r.want(claim, "scope", `"POISON in a scope"`)
	r.use("prepare_review_response", `{"claim_id":%s,"response":"POISON"}`, claim.Get("claim_id"))
	r.use("get_current_context", `{"scope":"POISON in a retrieval","task":"POISON"}`)
	r.want(r.use("propose_claim", `{"statement":"x","scope":"s","evidence":["POISON in an id"]}`), "code", `"INVALID_EVIDENCE"`)

	r.caller.Actor = witness.Agent.Named("second")
	if got := r.reads(claim); strings.Contains(got, "POISON") {
		t.Fatalf("another agent reads %s", got)
	}
	r.want(r.use("list_review_queue", `{"scope":"POISON in a scope"}`), "claims[*].state", `["needs_review"]`)
	r.admit(claim)
	r.want(r.use("get_review_state", `{"claim_id":%s}`, claim.Get("claim_id")), "scope", `"POISON in a scope"`)
}

func TestOnlyTheContextServesAClaimThatHasLeftTheQueue(t *testing.T) {
	r := newFixture(t)
	// Agents of one client share a name, so a later one is its author too.
	expired := r.propose(fmt.Sprintf(`,"expires":%q`, time.Now().Add(-time.Hour).Format(time.RFC3339)))
	rejected := r.propose("")
	enginetest.Must(t, r.operator.Rule(idOf(rejected, "claim_id"), record.Reject, ""))
	if got := r.reads(expired, rejected); strings.Contains(got, "The cache is on") {
		t.Fatalf("a closed claim is read: %s", got)
	}

	checked := r.propose(`,"check":{"path":"service.cache","equals":"enabled"}`)
	r.admit(checked)
	r.open("practice:store", "store")
	r.caller = agent.Caller{Actor: witness.Agent.Named("second"), Session: "store"}
	r.want(r.use("get_current_context", `{"scope":"practice:outage"}`), "claims", `[]`)
	if got := r.reads(checked); strings.Contains(got, "The cache is on") {
		t.Fatalf("a claim that the context withholds is read: %s", got)
	}
}

func TestAQuoteCannotProbeWhatItsAgentMayNotRead(t *testing.T) {
	r := newFixture(t)
	r.open("practice:store", "store")
	proposing := r.propose("").Get("call_id")
	signals := r.use("incident_snapshot", `{}`).Get("evidence_id")
	r.issue(record.Grant{Agent: "clerk", Toolsets: []string{"claims"}, Sessions: []string{"store"}})
	quoting := func(id value.Value, quote string) value.Value {
		return r.use("propose_claim", `{"statement":"x","scope":"s","evidence":[{"id":%s,"quote":%q}]}`, id, quote)
	}
	r.caller = agent.Caller{Actor: witness.Agent.Named("second"), Session: "store"}
	r.want(quoting(signals, "metrics"), "state", `"needs_review"`)
	r.want(quoting(proposing, "The cache"), "code", `"INVALID_EVIDENCE"`)
	r.caller.Actor = witness.Agent.Named("clerk")
	r.want(quoting(signals, "metrics"), "code", `"INVALID_EVIDENCE"`)

	r.issue(record.Grant{Agent: "medic", Toolsets: []string{"claims", "incident"}, Sessions: []string{"live"}})
	r.caller = agent.Caller{Actor: witness.Agent.Named("medic"), Session: "live"}
	r.use("scenario_fork", `{"name":"f"}`)
	r.use("scenario_simulate", `{"fork":"f","tool":"purge_edge_cache"}`)
	inFork := r.latest(record.KindCallEnded)
	if inFork.Session == "live" {
		t.Fatal("the call was not made in a fork")
	}
	r.want(quoting(value.Text(string(inFork.ID())), "status"), "state", `"needs_review"`)
}

func (r *fixture) latest(kind record.Kind) record.Entry {
	for entry, err := range r.db.Entries(ledger.Query{Kinds: []record.Kind{kind}, Newest: true, Limit: 1}) {
		enginetest.Must(r.t, err)
		return entry
	}
	r.t.Fatalf("the ledger has no %s", kind)
	return record.Entry{}
}

func TestWhatAnAgentCanPileUpIsBounded(t *testing.T) {
	r := newFixture(t)
	long := strings.Repeat("x", claims.MaxStatementBytes)
	r.want(r.propose(fmt.Sprintf(`,"check":{"path":"service.cache","equals":%q}`, long)), "code", `"INVALID_ARGUMENTS"`)
	for _, names := range []string{`""`, `"` + long + `"`, strings.Repeat(`"s",`, 100) + `"s"`} {
		r.want(r.use("prepare_agent_credential_issue", `{"agent":"a","toolsets":["page"],"scopes":[%s]}`, names),
			"code", `"INVALID_ARGUMENTS"`)
	}

	// Requests to admit share the gate with calls, and must leave it room.
	var first value.Value
	for range claims.MaxAsked + 2 {
		claim := r.propose("")
		first = first.Or(claim)
		r.want(r.use("open_review", `{"claim_id":%s}`, claim.Get("claim_id")), "state", `"needs_review"`)
	}
	var requests []witness.EvidenceID
	for range claims.MaxAsked {
		requests = append(requests, r.nextRequest())
	}
	r.use("open_review", `{"claim_id":%s}`, first.Get("claim_id"))
	_, err := r.Engine.Controls(witness.Operator).Call("live", witness.ToolCall{Tool: "bypass_response_cache"})
	enginetest.Must(t, err)
	if entry, _ := r.Engine.Entry(r.nextRequest()); !strings.Contains(string(entry.Payload), "bypass_response_cache") {
		t.Fatalf("one more request to admit was opened: %s", entry.Payload)
	}
	for _, id := range requests {
		if !r.Engine.Waits(id) {
			t.Fatalf("marking a claim again took request %s from the operator", id)
		}
	}

	for range claims.MaxQueued {
		_, err := r.Engine.Record(record.Scope{}, r.caller.Actor,
			record.Claim{Statement: "x", Scope: "s", Expires: time.Now().Add(-time.Hour)})
		enginetest.Must(t, err)
	}
	r.want(r.propose(""), "code", `"BUSY"`)
}
