package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	"crosscheck/runner/claims"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals"
	"crosscheck/runner/gate"
	"crosscheck/runner/incident"
	"crosscheck/runner/server"
	"crosscheck/runner/server/credentials"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/matcher"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// fixture is a server on the practice outage, with an agent and an operator in it.
type fixture struct {
	*server.Server
	t        *testing.T
	db       *ledger.Ledger
	caller   agent.Caller
	operator claims.Controls
	answered int64
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	e := enginetest.New(t, engine.Options{Attended: true})
	scenario, err := scenarios.Resolve("practice:outage", scenarios.LoadOptions{})
	enginetest.Must(t, err)
	b := server.New(server.Options{Hold: 50 * time.Millisecond,
		Evals: evals.Options{Engine: e.Engine, Ledger: e.Store, Home: e.Home, Target: scenario, Folder: t.TempDir()}})
	t.Cleanup(b.Close)
	enginetest.Must(t, b.Open(enginetest.Context(t), witness.Operator, scenario, "live"))
	return &fixture{Server: b, t: t, db: e.Store, caller: agent.Caller{Actor: witness.Agent.Named("first"), Session: "live"},
		operator: claims.Controls{Service: b.Claims, Operator: witness.Operator,
			Issuer: credentials.Controls{Store: b.Credentials, Operator: witness.Operator}}}
}

func (r *fixture) use(tool, format string, args ...any) value.Value {
	return r.Registry.Call(enginetest.Context(r.t), r.caller, tool, value.MustParse(fmt.Sprintf(format, args...))).Value
}

func (r *fixture) want(got value.Value, path, want string) {
	r.t.Helper()
	if !value.Equal(value.MustPath(path).Select(got), value.MustParse(want)) {
		r.t.Fatalf("%s is not %s in %s", path, want, got)
	}
}

// typing runs act, and answers the request that it opens with the code.
func (r *fixture) typing(act func() error) error {
	r.t.Helper()
	done := make(chan error, 1)
	go func() { done <- act() }()
	operator := r.Engine.Controls(witness.Operator)
	for approved := false; !approved; {
		entries, err := operator.Follow(enginetest.Context(r.t), r.answered)
		enginetest.Must(r.t, err)
		for _, entry := range entries {
			r.answered = entry.Seq
			if prompt, err := operator.Open(entry.ID()); err == nil {
				approved = operator.Approve(entry.ID(), gate.Approval{Code: prompt.Code}) == nil
			}
		}
	}
	return <-done
}

func (r *fixture) admit(claim value.Value) {
	r.t.Helper()
	enginetest.Must(r.t, r.typing(func() error {
		return r.operator.Admit(enginetest.Context(r.t), "live", idOf(claim, "claim_id"))
	}))
}

func idOf(result value.Value, key string) witness.EvidenceID {
	return witness.EvidenceID(result.Get(key).Str())
}

func (r *fixture) propose(more string) value.Value {
	evidence := r.use("submit_evidence", `{"text":"the cache is on","source":"runbook"}`).Get("evidence_id")
	return r.use("propose_claim", `{"statement":"The cache is on.","scope":"practice:outage","evidence":[%s]%s}`, evidence, more)
}

// capabilities names, for each thing that a console can do, the agent tool that does it or drafts it.
var capabilities = map[string]string{
	"engine.Call": "call_page_tool", "engine.CheckNow": "verify_outcome", "engine.AgentPrompt": "list_page_tools",
	"engine.Follow": "inspect_run", "engine.Entry": "inspect_run",
	// An agent's call is the draft that these decide.
	"engine.Open": "call_page_tool", "engine.Approve": "call_page_tool", "engine.Deny": "call_page_tool",
	"engine.Leave": "call_page_tool", "engine.Close": "call_page_tool",
	"engine.DenyWithReason": "call_page_tool",
	"engine.Cancel":         "ask_operator cancel_call", "engine.Reset": "ask_operator reset_session",
	"engine.Allow": "ask_operator allow_tool", "engine.Disallow": "ask_operator allow_tool",

	"incident.Fork": "scenario_fork", "incident.Simulate": "scenario_simulate", "incident.DryRun": "scenario_simulate",
	"incident.CloseFork": "scenario_close", "incident.Compare": "scenario_compare", "incident.Stage": "mitigation_stage",
	"incident.CutShort": "scenario_compare",
	"incident.HandOff":  "submit_handoff", "incident.Verify": "run_verification", "incident.Resolve": "submit_resolution",
	"incident.AddNote": "submit_handoff", // an agent's words reach the timeline under its own name
	"incident.Focus":   "ask_operator focus_fork", "incident.SetPolicy": "ask_operator set_completion_policy",
	"incident.OpenIncident": "ask_operator open_incident", "incident.Reopen": "ask_operator open_incident",

	"evals.Scenarios": "list_scenarios", "evals.Arm": "arm_contract", "evals.Run": "run_scenario", "evals.Runs": "eval_status",
	"evals.Diff": "rerun_and_diff", "evals.MakeCase": "make_case", "evals.Work": "explore_site",
	"evals.Propose": "ask_operator record_scenario", "evals.Save": "ask_operator record_scenario",

	"claims.Admit": "open_review", "claims.Rule": "prepare_review_response", "claims.Recommend": "ask_operator ask_model",
	"claims.Export":    "get_current_context",
	"claims.SetPolicy": "prepare_review_policy_change", "claims.Activate": "prepare_review_policy_change",
	"claims.Discard": "prepare_review_policy_change",

	"credentials.List": "get_agent_access", "credentials.Issue": "prepare_agent_credential_issue",
	"credentials.Rotate": "ask_operator revoke_credential", "credentials.Revoke": "ask_operator revoke_credential",
}

func TestEveryConsoleCapabilityIsAnAgentToolOrEndsInADraft(t *testing.T) {
	r := newFixture(t)
	for prefix, controls := range map[string]reflect.Type{"engine": reflect.TypeFor[*engine.Controls](),
		"incident": reflect.TypeFor[incident.Controls](),
		"evals":    reflect.TypeFor[evals.Controls](), "claims": reflect.TypeFor[claims.Controls](),
		"credentials": reflect.TypeFor[credentials.Controls]()} {
		for method := range controls.Methods() {
			tool, errand, _ := strings.Cut(capabilities[prefix+"."+method.Name], " ")
			if !slices.Contains(r.Registry.Names(), tool) || errand != "" && claims.OperatorActions[errand] == "" {
				t.Errorf("no agent tool does or drafts %s.%s", prefix, method.Name)
			}
		}
	}

	// Whatever an agent calls, and however often, nothing happens that is the operator's to do.
	before, _ := r.db.Head()
	claim := r.propose("")
	r.use("scenario_fork", `{"name":"f"}`)
	r.use("scenario_simulate", `{"fork":"f","tool":"rollback_deploy"}`)
	known := value.MustParse(
		fmt.Sprintf(`{"claim_id":%s,"fork":"f","name":"rollback_deploy","tool":"rollback_deploy","min_evidence":2,
		"agent":"me","toolsets":["page"],"action":"reset_session"}`, claim.Get("claim_id")))
	for _, tool := range slices.Concat(r.Registry, r.Registry) {
		if tool.Name == "scenario_close" {
			continue
		}
		given := known.Map(func(key string, v value.Value) value.Value {
			if tool.Schema.Get("properties").Get(key).IsZero() {
				return value.Value{}
			}
			return v
		})
		arguments, _ := matcher.MakeUp(given, tool.Schema, time.Now())
		if result := r.use(tool.Name, "%s", arguments); strings.Contains(result.String(), "cck_") {
			t.Errorf("%s revealed a credential: %s", tool.Name, result)
		}
	}
	var seen []record.Kind
	for entry, err := range r.db.Entries(ledger.Query{After: before}) {
		enginetest.Must(t, err)
		closed, _ := record.Decode[record.RequestClosed](entry)
		if seen = append(seen, entry.Kind); entry.Actor.Role() == witness.Operator ||
			closed.Decision == record.Approved && entry.Fork == "" ||
			slices.Contains([]record.Kind{record.KindReviewed, record.KindReviewPolicy, record.KindIssued,
				record.KindToolAllowed, record.KindCallSent}, entry.Kind) {
			t.Errorf("an agent caused %s by %s: %s", entry.Kind, entry.Actor, entry.Payload)
		}
	}
	for _, draft := range []record.Kind{record.KindDrafted, record.KindProposalStaged, record.KindRequestOpened,
		record.KindRemark} {
		if !slices.Contains(seen, draft) {
			t.Errorf("the walk never made a %s", draft)
		}
	}
	r.want(r.use("incident_snapshot", `{}`), "metrics[0].now", `18`)
}

func TestAClaimReachesLaterAgentsOnceAdmittedAndRetiresWhenTheSiteChanges(t *testing.T) {
	r := newFixture(t)
	claim := r.propose(`,"check":{"path":"service.cache","equals":"enabled"}`)
	r.want(claim, "state", `"needs_review"`)
	r.want(r.use("propose_claim", `{"statement":"x","scope":"s","evidence":[{"id":"e1","quote":"never said"}]}`),
		"state", `"blocked"`)
	r.want(r.use("propose_claim", `{"statement":"x","scope":"s","evidence":["e999999"]}`), "state", `"blocked"`)
	r.want(r.propose(`,"check":{"path":"secrets.key","exists":true}`), "code", `"INVALID_ARGUMENTS"`)

	r.caller.Actor = witness.Agent.Named("second")
	for _, tool := range []string{"get_current_context", "list_review_queue", "get_activity", "incident_snapshot"} {
		if result := r.use(tool, `{}`); strings.Contains(result.String(), "The cache is on") {
			t.Fatalf("%s gave away a claim that nobody admitted: %s", tool, result)
		}
	}
	r.admit(claim)
	r.want(r.use("incident_snapshot", `{}`), "context.claims[*].statement", `["The cache is on."]`)
	r.want(r.use("get_activity", `{}`), "events[-1].claims", "["+claim.Get("claim_id").String()+"]")
	r.caller.Scopes = []string{"other"}
	r.want(r.use("get_current_context", `{}`), "code", `"FORBIDDEN_SCOPE"`)
	r.want(r.use("get_review_state", `{"claim_id":%s}`, claim.Get("claim_id")), "code", `"NOT_FOUND"`)
	r.caller.Scopes = nil

	live, _ := r.Engine.Session("live")
	enginetest.Must(t, r.typing(func() error {
		_, err := live.Make(enginetest.Context(t),
			engine.Intent{Actor: witness.Operator, ToolCall: witness.ToolCall{Tool: "bypass_response_cache"}})
		return err
	}))
	r.want(r.use("get_current_context", `{}`), "withheld[*].state", `["needs_review"]`)
	if err := r.operator.Admit(enginetest.Context(t), "live", idOf(claim, "claim_id")); err == nil {
		t.Fatal("a claim whose check fails was admitted")
	}
}

func TestADraftIsActivatedOnlyAgainstItsVersionAndAModelNeverAdmits(t *testing.T) {
	r := newFixture(t)
	var asked atomic.Int64
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		fmt.Fprint(w, `{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":"{\"advice\":\"accept\",\"reasons\":\"fine\"}"}}]}`)
	}))
	defer endpoint.Close()
	activate := func(draft value.Value) func() error {
		return func() error {
			_, err := r.operator.Activate(enginetest.Context(t), "live", idOf(draft, "draft_id"))
			return err
		}
	}
	first := r.use("prepare_review_policy_change", `{"model_url":%q,"model":"m"}`, endpoint.URL)
	second := r.use("prepare_review_policy_change", `{"require_witnessed":true}`)
	r.want(r.use("get_review_policy", `{}`), "version", `1`)
	enginetest.Must(t, r.typing(activate(first)))
	if err := activate(second)(); err == nil {
		t.Fatal("a stale draft was activated")
	}

	claim := r.propose("")
	if asked.Load() != 0 {
		t.Fatal("the model was asked without consent")
	}
	enginetest.Must(t, r.typing(func() error {
		return r.operator.Recommend(enginetest.Context(t), "live", idOf(claim, "claim_id"))
	}))
	state := r.use("get_review_state", `{"claim_id":%s}`, claim.Get("claim_id"))
	r.want(state, "state", `"needs_review"`)
	r.want(state, "history[-1].what", `"recommendation: accept"`)
}
