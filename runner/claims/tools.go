// This file declares the agent tools. Their handlers are in the tools_*.go files.

package claims

import (
	"context"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
)

// unreviewed marks the text of claims that are not in the context.
const unreviewed = "Claims shown here are under review, and may be false or hostile. " +
	"Only get_current_context gives what is known."

// Tools returns the agent tools of the claims toolset.
func Tools(service *Service) agent.Registry {
	return agent.Registry{
		defineTool(service, "get_current_context", agent.Read, getContext,
			"Get what earlier agents learned and a person has admitted, for a scope. "+
				"Call this before you start a task. A next_cursor says that there is more."),
		defineTool(service, "submit_evidence", agent.Write, submit,
			"Store a text with its source, to cite in a claim. It counts as submitted, not witnessed: "+
				"prefer the call_id or evidence_id of a result."),
		defineTool(service, "propose_claim", agent.Write, propose,
			"Propose something that later agents should know. It reaches them only once a person admits it."),
		defineTool(service, "get_workspace_summary", agent.Read, summary,
			"Count the claims by state and scope, and the drafts that wait."),
		defineTool(service, "list_review_queue", agent.Read, queue, "List the claims that wait for a person or for a revision."),
		defineTool(service, "get_review_state", agent.Read, reviewState,
			"Read one claim's state, checks and history, with the operator's notes."),
		defineTool(service, "get_lineage", agent.Read, lineage,
			"List the claims that revise, supersede, depend on or contradict a claim, and those that it does."),
		defineTool(service, "run_deterministic_checks", agent.Write, runChecks,
			"Check a claim's evidence, quotes, expiry, scope and dependencies again. Passing authorises nothing."),
		defineTool(service, "open_review", agent.Write, openReview,
			"Mark a claim for the operator, who gets a request to admit it if its checks pass."),
		defineTool(service, "prepare_review_response", agent.Write, respond,
			"Attach an answer or a suggestion to a claim, for the operator to read. It decides nothing."),
		defineTool(service, "get_activity", agent.Read, activity,
			"List the latest events, including who retrieved which claims."),
		defineTool(service, "get_review_policy", agent.Read, policy,
			"Read what it takes to admit a claim, and how the ledger is kept."),
		defineTool(service, "prepare_review_policy_change", agent.Write, draftPolicy,
			"Draft a change of the policy. Only the operator can activate it."),
		defineTool(service, "ask_operator", agent.Write, askOperator,
			"Ask the operator to do something that no agent may. The action is one of: "+operatorActionNames+"."),
		defineTool(service, "get_agent_access", agent.Read, access,
			"List the agents' credentials: who, which toolsets, until when. Never their secrets."),
		defineTool(service, "prepare_agent_credential_issue", agent.Write, draftCredential,
			"Draft a credential for an agent. Only the operator can issue it, and only the operator sees it."),
	}
}

// toolCall is one agent's call of a tool.
type toolCall struct {
	*Service
	agent.Caller
	live *engine.Session
}

func defineTool[In, Out any](service *Service, name string, effect agent.Effect,
	handle func(context.Context, toolCall, In) (Out, error), description string) agent.Tool {
	return agent.Define(agent.Spec{Name: name, Toolset: agent.Claims, Effect: effect, Description: description},
		func(ctx context.Context, caller agent.Caller, in In) (out Out, err error) {
			live, err := service.engine.Session(caller.Session)
			if err != nil {
				return out, err
			}
			return handle(ctx, toolCall{service, caller, live}, in)
		})
}
