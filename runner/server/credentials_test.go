package server_test

import (
	"slices"
	"testing"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/gate"
	"crosscheck/runner/server/credentials"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func (r *fixture) open(target, session string) {
	scenario, err := scenarios.Resolve(target, scenarios.LoadOptions{})
	enginetest.Must(r.t, err)
	enginetest.Must(r.t, r.Open(enginetest.Context(r.t), witness.Operator, scenario, session))
}

func (r *fixture) keys() credentials.Controls {
	return credentials.Controls{Store: r.Credentials, Operator: witness.Operator}
}

func (r *fixture) issue(grant record.Grant) agent.Credential {
	var secret string
	enginetest.Must(r.t, r.typing(func() (err error) {
		secret, err = r.keys().Issue(enginetest.Context(r.t), "live", grant)
		return err
	}))
	credential, _, err := r.Credentials.Authenticate(secret)
	enginetest.Must(r.t, err)
	return credential
}

// nextRequest waits for a request that has not been answered or returned before.
func (r *fixture) nextRequest() witness.EvidenceID {
	for {
		entries, err := r.Engine.Follow(enginetest.Context(r.t), r.answered)
		enginetest.Must(r.t, err)
		for _, entry := range entries {
			if r.answered = entry.Seq; entry.Kind == record.KindRequestOpened {
				return entry.ID()
			}
		}
	}
}

// meanwhile runs act, and types its code only after between has run. The request may have gone by then.
func (r *fixture) meanwhile(act func() error, between func()) error {
	done := make(chan error, 1)
	go func() { done <- act() }()
	controls, request := r.Engine.Controls(witness.Operator), r.nextRequest()
	prompt, err := controls.Open(request)
	enginetest.Must(r.t, err)
	between()
	_ = controls.Approve(request, gate.Approval{Code: prompt.Code})
	return <-done
}

func (r *fixture) wantCredentials(want int) {
	r.t.Helper()
	if all, err := r.Credentials.List(); err != nil || len(all) != want {
		r.t.Fatalf("the credentials are %+v, want %d: %v", all, want, err)
	}
}

func TestARevokedCredentialCannotBeRotatedBackToLife(t *testing.T) {
	r := newFixture(t)
	old := r.issue(record.Grant{Agent: "night", Toolsets: []string{"page"}})
	rotate := func() error {
		_, err := r.keys().Rotate(enginetest.Context(t), "live", old.ID)
		return err
	}
	if r.meanwhile(rotate, func() { enginetest.Must(t, r.keys().Revoke(old.ID)) }) == nil {
		t.Fatal("it was rotated, though revoked while the request waited")
	}
	asked := r.latest(record.KindRequestOpened).Seq
	if rotate() == nil || r.latest(record.KindRequestOpened).Seq != asked {
		t.Fatal("the operator was asked to rotate a revoked credential")
	}
	r.wantCredentials(1)
}

func TestADraftIssuesOneCredentialAndOnlyWhileItStands(t *testing.T) {
	r := newFixture(t)
	var draft witness.EvidenceID
	prepare := func() {
		draft = idOf(r.use("prepare_agent_credential_issue", `{"agent":"day","toolsets":["page"]}`), "draft_id")
	}
	activate := func() error {
		_, err := r.operator.Activate(enginetest.Context(t), "live", draft)
		return err
	}
	for _, c := range []struct {
		name    string
		between func() error
		issued  int
	}{
		{"discarded", func() error { return r.operator.Discard(draft) }, 0},
		{"overtaken by a new policy", func() error {
			return r.typing(func() error {
				return r.operator.SetPolicy(enginetest.Context(t), "live", record.ReviewPolicy{Version: 1, MinEvidence: 2})
			})
		}, 0},
		{"activated by another approver", func() error { return r.typing(activate) }, 1},
	} {
		prepare()
		if r.meanwhile(activate, func() { enginetest.Must(t, c.between()) }) == nil {
			t.Errorf("a draft was activated after it was %s", c.name)
		}
		r.wantCredentials(c.issued)
	}
}

func TestRevokingDeniesWhatTheAgentHasPutToTheOperator(t *testing.T) {
	r := newFixture(t)
	credential := r.issue(record.Grant{Agent: "first", Toolsets: []string{"incident", "claims"}})
	r.use("scenario_fork", `{"name":"f"}`)
	r.use("scenario_simulate", `{"fork":"f","tool":"rollback_deploy"}`)
	if staged := r.use("mitigation_stage",
		`{"fork":"f","rationale":"it recovers","evidence":["e1"]}`); staged.Get("status").Str() == "refused" {
		t.Fatal(staged)
	}
	proposal := r.nextRequest()
	r.use("open_review", `{"claim_id":%s}`, r.propose("").Get("claim_id"))
	admission := r.nextRequest()
	r.caller.Actor = witness.Agent.Named("second")
	r.use("open_review", `{"claim_id":%s}`, r.propose("").Get("claim_id"))
	others := r.nextRequest()

	enginetest.Must(t, r.keys().Revoke(credential.ID))
	if waits := r.Engine.Waits; waits(proposal) || waits(admission) || !waits(others) {
		t.Fatalf("still waiting: its proposal %t, its admission %t, another agent's %t", waits(proposal),
			waits(admission), waits(others))
	}
}

func TestACredentialForOneSessionReadsNoRunOfAnother(t *testing.T) {
	r := newFixture(t)
	r.open("practice:store", "store")
	live, err := r.Engine.Session("live")
	enginetest.Must(t, err)
	reads := func(sessions ...string) bool {
		source, err := r.SourceFor(agent.Credential{Grant: record.Grant{Agent: "clerk",
			Toolsets: []string{"page", "eval"}, Sessions: sessions}}, "store", nil)
		enginetest.Must(t, err)
		if !slices.Contains(source.Registry.Names(), "call_page_tool") {
			t.Fatal("it has lost its page toolset")
		}
		return !source.Call(enginetest.Context(t), "inspect_run",
			value.ObjectOf(value.Field("run_id", value.Text(live.Scope.Run)))).Failed
	}
	if reads("store") || !reads("store", "live") || !reads() {
		t.Fatalf("the other session's run is read: with one session %t, with both %t, with all %t",
			reads("store"), reads("store", "live"), reads())
	}
}
