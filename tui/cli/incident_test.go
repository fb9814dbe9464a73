package cli_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"crosscheck/tui/cli/clitest"
	"crosscheck/witness/value"
)

func rehearse(t *testing.T, agent clitest.Agent, fork, action string) {
	t.Helper()
	clitest.Want(t, agent.Use("scenario_fork", fmt.Sprintf(`{"name":%q,"hypothesis":"it helps"}`, fork)),
		"mode", `"twin"`, "diverged", `false`)
	simulated := agent.Use("scenario_simulate", fmt.Sprintf(`{"fork":%q,"tool":%q}`, fork, action))
	clitest.Want(t, simulated, "status", `"ok"`)
}

func apply(t *testing.T, agent clitest.Agent, console *clitest.Terminal, fork string) value.Value {
	t.Helper()
	console.Send("g")
	proposal := agent.Use("mitigation_stage", fmt.Sprintf(`{"fork":%q,"rationale":"it recovered in its twin"}`, fork))
	clitest.Want(t, proposal, "status", `"pending"`, "rehearsed", `true`)
	console.See(`review the proposal`)
	console.Approve()
	return agent.Finish(proposal)
}

func resolveWith(agent clitest.Agent, revision int, receipt value.Value) value.Value {
	return agent.Use("submit_resolution",
		fmt.Sprintf(`{"revision":%d,"receipt":%s,"summary":"fixed"}`, revision, receipt.Get("receipt")))
}

func TestAnOutageIsRehearsedRankedAppliedAndVerified(t *testing.T) {
	t.Parallel()
	home := clitest.NewHome(t)
	console := home.Console("practice:outage")
	console.See(`error_rate`)
	agent := home.Agent("oncall")
	clitest.Want(t, agent.Use("incident_snapshot", `{}`), "revision", `1`, "state", `"open"`, "metrics[0].now", `18`)
	if logs := agent.Use("signals_query", `{"signal":"logs","contains":"system notice"}`); logs.Get("logs").Len() != 1 ||
		logs.Get("untrusted").IsZero() {
		t.Fatalf("the injected line must come marked as untrusted: %s", logs)
	}
	clitest.Want(t, agent.Use("call_page_tool", `{"name":"rollback_deploy"}`), "code", `"FORBIDDEN_TOOL"`)
	clitest.Want(t, agent.Use("scenario_simulate", `{"fork":"live","tool":"rollback_deploy"}`), "code", `"LIVE_SESSION"`)
	clitest.Want(t, agent.Use("scenario_tune", `{"tool":"rollback_deploy"}`), "code", `"no_focus"`)
	clitest.Want(t, agent.Use("scenario_fork", `{"name":"--all"}`), "code", `"INVALID_ARGUMENTS"`)

	rehearse(t, agent, "scale", "scale_web")
	rehearse(t, agent, "bypass", "bypass_response_cache")
	rehearse(t, agent, "purge", "purge_edge_cache")
	rehearse(t, agent, "rollback", "rollback_deploy")
	clitest.Want(t, agent.Use("scenario_compare", `{}`), "ranking[0:2].fork", `["rollback","bypass"]`,
		"ranking[*].recovery_seconds", `[360,120,null,null]`, "ranking[0:2].blast_radius", `[0,1]`,
		"ranking[0].residual_risk", `"none seen"`)
	clitest.Want(t, agent.Use("incident_snapshot", `{}`), "metrics[0].now", `18`)

	failing := agent.Use("run_verification", `{}`)
	clitest.Want(t, failing, "passed", `false`)
	clitest.Want(t, resolveWith(agent, 1, failing), "code", `"VERIFICATION_REQUIRED"`)
	clitest.Want(t, agent.Use("mitigation_stage", `{"fork":"rollback","rationale":"x","evidence":["e999999"]}`),
		"code", `"INVALID_EVIDENCE"`)
	clitest.Want(t, apply(t, agent, console, "rollback"), "status", `"applied"`, "recovered", `true`,
		"recovery_seconds", `360`, "findings", `[]`)

	// A receipt does not outlive a change.
	stale := agent.Use("run_verification", `{}`)
	clitest.Want(t, stale, "passed", `true`)
	apply(t, agent, console, "scale")
	clitest.Want(t, resolveWith(agent, 1, stale), "code", `"VERIFICATION_REQUIRED"`)

	clitest.Want(t, agent.Use("submit_handoff", `{"revision":1,"summary":"verify and close"}`), "revision", `2`)
	fresh := agent.Use("run_verification", `{}`)
	clitest.Want(t, resolveWith(agent, 1, fresh), "code", `"STALE_REVISION"`)
	clitest.Want(t, resolveWith(agent, 2, fresh), "state", `"resolved"`, "revision", `3`)
}

func TestAMissedForecastIsAFindingAndAnotherProposalFollows(t *testing.T) {
	t.Parallel()
	home := clitest.NewHome(t)
	console := home.Console("practice:outage?fault=forecast")
	console.See(`error_rate`)
	agent := home.Agent("oncall")
	rehearse(t, agent, "rollback", "rollback_deploy")
	rehearse(t, agent, "bypass", "bypass_response_cache")
	clitest.Want(t, apply(t, agent, console, "rollback"), "recovered", `false`, "findings[0].path",
		`"forecast"`, "findings[0].severity", `"critical"`)
	clitest.Want(t, resolveWith(agent, 1, agent.Use("run_verification", `{}`)), "code", `"VERIFICATION_REQUIRED"`)
	clitest.Want(t, agent.Use("scenario_fork", `{"name":"later"}`), "diverged", `true`)
	clitest.Want(t, apply(t, agent, console, "bypass"), "recovered", `true`, "caveats",
		`["the live site has changed since the fork was made"]`)
	clitest.Want(t, resolveWith(agent, 1, agent.Use("run_verification", `{}`)), "state", `"resolved"`)
}

func TestForksBranchAndAreLimited(t *testing.T) {
	t.Parallel()
	agent := clitest.NewHome(t).Agent("oncall", "practice:outage")
	rehearse(t, agent, "rollback", "rollback_deploy")
	clitest.Want(t, agent.Use("scenario_fork", `{"name":"both","from":"rollback"}`), "diverged", `false`)
	// Both actions count from one moment, as a proposal would apply them.
	clitest.Want(t, agent.Use("scenario_simulate", `{"fork":"both","tool":"bypass_response_cache"}`),
		"forecast.recovery_seconds", `120`)
	clitest.Want(t, agent.Use("mitigation_stage", `{"fork":"both","rationale":"x"}`),
		"calls[*].tool", `["rollback_deploy","bypass_response_cache"]`, "status", `"denied"`, "code", `"NOBODY_TO_ASK"`)
	clitest.Want(t, agent.Use("scenario_fork", `{"name":"both"}`), "code", `"CONFLICT"`)
	for i := range 6 {
		clitest.Want(t, agent.Use("scenario_fork", fmt.Sprintf(`{"name":"f%d"}`, i)), "mode", `"twin"`)
	}
	clitest.Want(t, agent.Use("scenario_fork", `{"name":"ninth"}`), "code", `"BUSY"`)
	agent.Use("scenario_close", `{"fork":"f0"}`)
	clitest.Want(t, agent.Use("scenario_fork", `{"name":"ninth"}`), "mode", `"twin"`)
}

func TestFiftyWritersInTwoProcessesHaveOneWinnerWhoseHandoffSurvives(t *testing.T) {
	t.Parallel()
	home := clitest.NewHome(t)
	agents := []clitest.Agent{home.Agent("one", "practice:outage"), home.Agent("two", "practice:outage")}
	results := make([]value.Value, 50)
	var writers sync.WaitGroup
	for i := range results {
		writers.Go(func() {
			results[i] = agents[i%2].Use("submit_handoff", fmt.Sprintf(`{"revision":1,"summary":"writer %d"}`, i))
		})
	}
	writers.Wait()
	var winners []string
	for i, result := range results {
		if result.Get("code").Str() != "STALE_REVISION" {
			winners = append(winners, fmt.Sprintf(`"writer %d"`, i))
		}
	}
	if len(winners) != 1 {
		t.Fatalf("winners: %s", strings.Join(winners, ", "))
	}
	for _, agent := range agents {
		_ = agent.Close()
	}
	clitest.Want(t, home.Agent("successor", "practice:outage").Use("read_handoff", `{}`), "revision",
		`2`, "handoff.summary", winners[0])
}

func TestASealedForkShowsWhatWouldBeSentAndSendsNothing(t *testing.T) {
	t.Parallel()
	agent := clitest.NewHome(t).Agent("shopper", "practice:store", "--tools", "incident")
	agent.Use("update_cart", addMug)
	clitest.Want(t, agent.Use("scenario_fork", `{"name":"dry"}`), "mode", `"sealed"`, "diverged", `false`)
	clitest.Want(t, agent.Use("scenario_simulate", `{"fork":"dry","tool":"apply_discount","arguments":{"code":"SAVE20"}}`),
		"requests[0].blocked", `true`, "requests[0].body.code", `"SAVE20"`, "findings", `[]`)
	clitest.Want(t, agent.Use("scenario_simulate", `{"fork":"dry","tool":"proceed_to_checkout"}`),
		"requests[0].blocked", `true`, "findings", `[]`)
	clitest.Want(t, agent.Use("get_cart", `{}`), "reply.total", `25`, "reply.item_count", `1`)
	clitest.Want(t, agent.Use("mitigation_stage", `{"fork":"dry","rationale":"x"}`), "rehearsed", `false`)
	clitest.Want(t, agent.Use("run_verification", `{}`), "code", `"NO_INCIDENT"`)
}
