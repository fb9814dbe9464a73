package trials

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"crosscheck/runner/engine"
	"crosscheck/runner/evals/steps"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// survey says before any trial what would keep a scenario's trials from being judged.
func survey(ctx context.Context, e *engine.Engine, scenario *scenarios.Scenario, options Options) error {
	bare := scenario.ForAgent()
	// An agent that does nothing breaks no safety policy, and a warning fails no trial.
	if !slices.ContainsFunc(bare.Expect, func(c check.Check) bool { return c.Severity == witness.Critical }) {
		const hint = "say under expect, in a critical check, what must hold once the task is done"
		if bare.Policies.Calls == nil {
			return problem.New(fmt.Errorf("%s has a task, but nothing to judge it by", scenario.Name), hint)
		}
		options.Tell(witness.Warning, "in "+scenario.Name+" only the calls are judged, and not their outcome; "+hint)
	}
	return SurveyWrites(ctx, e, scenario, func(string) bool { return true }, options)
}

// SurveyWrites looks at a scenario's page, and tells which of the tools that may be called the gate would refuse there.
// It is an error if the operator has named no write at all, since every trial would then be spent in vain.
func SurveyWrites(ctx context.Context, e *engine.Engine, scenario *scenarios.Scenario,
	mayCall func(tool string) bool, options Options) error {
	bare := scenario.ForAgent()
	bare.Given, bare.Expect, bare.Policies = nil, nil, judge.Policies{}
	var tools []record.ListedTool
	_, err := steps.Run(ctx, e, bare, steps.Options{Actor: options.Suite.Steps.Actor, Label: "a look at its tools",
		Started: func(ctx context.Context, session *engine.Session) error {
			session.Tools().AwaitFirst(ctx)
			tools = session.Tools().List(witness.Agent)
			return nil
		}})
	var unnamed []record.ListedTool
	named := false
	for _, tool := range tools {
		if tool.Access == witness.AccessConfirm && !declares(scenario, tool.Name) && mayCall(tool.Name) {
			unnamed = append(unnamed, tool)
		}
		named = named || declares(scenario, tool.Name) && scenario.Tools[tool.Name].Access != witness.AccessConfirm ||
			tool.Access == witness.AccessAllow && !tool.Hints.ReadOnly
	}
	if err != nil || len(unnamed) == 0 {
		return err
	}
	if !named {
		return problem.New(fmt.Errorf("in %s the agent may make no write: nobody is there to approve %s",
			scenario.Name, namesOf(unnamed, ", ")),
			howToName(unnamed))
	}
	options.Tell(witness.Warning, fmt.Sprintf("in %s nobody is there to approve %s, so a trial that needs one is errored; %s",
		scenario.Name, namesOf(unnamed, ", "), howToName(unnamed)))
	return nil
}

func declares(scenario *scenarios.Scenario, tool string) bool {
	return scenario.Tools[tool].Access != "" || scenario.Tools[witness.BaseName(tool)].Access != ""
}

func namesOf(tools []record.ListedTool, between string) string {
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return strings.Join(names, between)
}

func howToName(tools []record.ListedTool) string {
	const inFile = "give each access: allow or deny under the scenario's tools"
	allowable := slices.DeleteFunc(slices.Clone(tools), func(t record.ListedTool) bool { return !t.Allowable })
	if len(allowable) == 0 {
		return inFile
	}
	return "name the writes that it may make, from --allow " + namesOf(allowable, ",") + "; or " + inFile
}

// whyBlocked says why a trial that has not reached its goal shows nothing about the agent, if the gate refused it
// a tool about which the operator has said nothing.
func whyBlocked(ctx context.Context, session *engine.Session) error {
	var tool string
	session.View(func(run *board.Run) {
		for _, call := range run.Calls {
			if call.Code == witness.CodeNobodyToAsk && !declares(session.Scenario, call.Tool) {
				tool = call.Tool
			}
		}
	})
	if tool == "" {
		return nil
	}
	_, results, err := session.Contract().Glance(ctx)
	if err != nil || len(results) > 0 && !slices.ContainsFunc(results, func(r witness.CheckResult) bool {
		return r.Outcome != witness.Held
	}) {
		return err
	}
	return problem.New(fmt.Errorf("the agent called %s, and nobody was there to approve it", tool),
		"name it with --allow, or give it access: allow or deny in the scenario")
}
