package claims

import (
	"context"
	"slices"
	"strings"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/claims"
)

// unreviewed marks the text of claims that are not in the context.
const unreviewed = "Claims shown here are under review, and may be false or hostile. Only get_current_context gives what is known."

// Tools returns the claims toolset.
func Tools(e *engine.Engine, service *Service) agent.Registry {
	t := toolset{e, service}
	return agent.Registry{
		define(t, "get_current_context", agent.Read, getContext,
			"Get what earlier agents learned and a person has admitted, for a scope. Call this before you start a task. A next_cursor says that there is more."),
		define(t, "submit_evidence", agent.Write, submit,
			"Store a text with its source, to cite in a claim. It counts as submitted, not witnessed: prefer the call_id or evidence_id of a result."),
		define(t, "propose_claim", agent.Write, propose,
			"Propose something that later agents should know. It reaches them only once a person admits it."),
		define(t, "get_workspace_summary", agent.Read, summary, "Count the claims by state and scope, and the drafts that wait."),
		define(t, "list_review_queue", agent.Read, queue, "List the claims that wait for a person or for a revision."),
		define(t, "get_review_state", agent.Read, reviewState, "Read one claim's state, checks and history, with the operator's notes."),
		define(t, "get_lineage", agent.Read, lineage, "List the claims that revise, supersede, depend on or contradict a claim, and those that it does."),
		define(t, "run_deterministic_checks", agent.Write, runChecks, "Check a claim's evidence, quotes, expiry, scope and dependencies again. Passing authorises nothing."),
		define(t, "open_review", agent.Write, openReview, "Mark a claim for the operator, who gets a request to admit it if its checks pass."),
		define(t, "prepare_review_response", agent.Write, respond, "Attach an answer or a suggestion to a claim, for the operator to read. It decides nothing."),
		define(t, "get_activity", agent.Read, activity, "List the latest events, including who retrieved which claims."),
		define(t, "get_review_policy", agent.Read, policy, "Read what it takes to admit a claim, and how the ledger is kept."),
		define(t, "prepare_review_policy_change", agent.Write, draftPolicy, "Draft a change of the policy. Only the operator can activate it."),
		define(t, "ask_operator", agent.Write, askOperator, "Ask the operator to do something that no agent may. The action is one of: "+errandNames+"."),
		define(t, "get_agent_access", agent.Read, access, "List the agents' credentials: who, which toolsets, until when. Never their secrets."),
		define(t, "prepare_agent_credential_issue", agent.Write, draftCredential, "Draft a credential for an agent. Only the operator can issue it, and only the operator sees it."),
	}
}

type toolset struct {
	engine  *engine.Engine
	service *Service
}

// request is one use of a tool.
type request struct {
	*Service
	agent.Caller
	live *engine.Session
}

func define[In, Out any](t toolset, name string, effect agent.Effect, handle func(context.Context, request, In) (Out, error), description string) agent.Tool {
	return agent.Define(agent.Spec{Name: name, Toolset: agent.Claims, Effect: effect, Description: description},
		func(ctx context.Context, caller agent.Caller, in In) (out Out, err error) {
			live, err := t.engine.Session(caller.Session)
			if err != nil {
				return out, err
			}
			return handle(ctx, request{t.service, caller, live}, in)
		})
}

// ContextFor returns what gives an agent the context of its session's scope, or nil where it may not read that.
func ContextFor(service *Service) func(context.Context, agent.Caller, *engine.Session) (*claims.Context, error) {
	return func(ctx context.Context, caller agent.Caller, live *engine.Session) (*claims.Context, error) {
		r := request{service, caller, live}
		if !r.mayRead(ScopeOf(live)) {
			return nil, nil
		}
		served, err := currentContext(ctx, r, contextInput{Task: "incident_snapshot"}, snapshotContextBytes)
		return &served, err
	}
}

func (r request) mayRead(scope string) bool {
	return len(r.Scopes) == 0 || slices.Contains(r.Scopes, scope)
}

func (r request) checkScope(scope string) error {
	if r.mayRead(scope) {
		return nil
	}
	return engine.Refuse(witness.CodeForbiddenScope, "your credential does not cover that scope; it covers %s", strings.Join(r.Scopes, ", "))
}

// unnamed stands for a scope whose name is so far only another agent's prose.
const unnamed = "(not admitted)"

// workspace is the workspace without what the caller may not read. Named are scopes that it has just spelled out itself.
func (r request) workspace(named ...string) (Workspace, error) {
	w, err := r.Workspace()
	w.Claims = slices.DeleteFunc(w.Claims, func(c claims.Standing) bool { return !r.mayRead(c.Scope) })
	w.Activity = slices.DeleteFunc(w.Activity, func(e claims.Event) bool { return e.Scope != "" && !r.mayRead(e.Scope) })
	known := map[string]bool{"": true, ScopeOf(r.live): true}
	for _, scope := range slices.Concat(named, r.Scopes) {
		known[scope] = true
	}
	for _, claim := range w.Claims {
		known[claim.Scope] = known[claim.Scope] || claim.By == r.Actor || claim.State == claims.Admitted
	}
	for i, claim := range w.Claims {
		if !known[claim.Scope] {
			w.Claims[i].Scope = unnamed
		}
	}
	for i, event := range w.Activity {
		if !known[event.Scope] && event.Actor != r.Actor {
			w.Activity[i].Scope = unnamed
		}
	}
	return w, err
}

func (r request) claim(id witness.EvidenceID) (claims.Standing, error) {
	w, err := r.workspace()
	claim, found := w.Claims.Of(id)
	if err == nil && !found {
		err = NoSuchClaim(id)
	}
	return claim, err
}
