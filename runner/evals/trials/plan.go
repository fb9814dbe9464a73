// Package trials measures agents: each attempt at a scenario's task is an ordinary run, judged by its contract.
// Call Run for a benchmark, and Gate to hold it to a pass rate. Tasks gives the built-in agent a task from a console.
package trials

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"crosscheck/runner/agent/worker"
	"crosscheck/runner/evals/suite"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// maxTrials is the most trials in one benchmark.
const maxTrials = 10_000

// ownSteps names the agent of a scenario that is repeated by its steps.
const ownSteps = "steps"

// Options configure a benchmark.
type Options struct {
	Suite  suite.Options
	Agents []worker.Agent
	// Trials is how often each agent tries each scenario.
	Trials   int
	Feedback bool
	Limits   worker.Limits
	// Allowed is what the engine allows agents. A benchmark is resumed only under the same.
	Allowed []string
	// Restart starts again, where the same benchmark was interrupted.
	Restart bool
	// Tell gets what the operator should know before the first trial.
	Tell func(severity witness.Severity, text string)
}

// attempt is one trial to make.
type attempt struct {
	slot
	item suite.Item
	// agent is nil for a scenario that is run by its steps.
	agent worker.Agent
	task  string
}

// slot is a trial's place in its benchmark.
type slot struct {
	scenario, agent string
	number          int
}

func slotOf(t record.TrialEnded) slot { return slot{t.Scenario, t.Agent, t.Number} }

// plan lists the trials round by round, so that an interruption leaves every agent about as far.
func plan(items []suite.Item, options Options) ([]attempt, error) {
	var round []attempt
	names := map[string]int{}
	for _, item := range items {
		if item.Err != nil {
			return nil, item.Err
		}
		name := item.Scenario.Name
		if names[name]++; names[name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, names[name])
		}
		if err := item.Scenario.NeedsAgent(); err != nil && len(options.Agents) == 0 {
			return nil, err
		}
		if len(options.Agents) == 0 || len(item.Scenario.Tasks) == 0 {
			round = append(round, attempt{slot: slot{scenario: name, agent: ownSteps}, item: item})
			continue
		}
		for _, agent := range options.Agents {
			round = append(round, attempt{slot: slot{scenario: name, agent: options.nameOf(agent)}, item: item, agent: agent})
		}
	}
	if err := options.check(round); err != nil {
		return nil, err
	}
	var all []attempt
	for number := 1; number <= options.Trials; number++ {
		for _, a := range round {
			a.number = number
			if tasks := a.item.Scenario.Tasks; a.agent != nil {
				a.task = tasks[(number-1)%len(tasks)]
			}
			all = append(all, a)
		}
	}
	return all, nil
}

func (o Options) check(round []attempt) error {
	for i, agent := range o.Agents {
		if slices.ContainsFunc(o.Agents[:i], func(earlier worker.Agent) bool { return earlier.Name() == agent.Name() }) {
			return problem.New(fmt.Errorf("the agent %s is named twice", agent.Name()), "--trials repeats an agent")
		}
	}
	switch {
	case len(o.Agents) > 0 && !slices.ContainsFunc(round, func(a attempt) bool { return a.agent != nil }):
		return problem.New(errors.New("no scenario has a task for the agent"),
			"add a line like task: Put one mug in the cart")
	case o.Trials < 1 || o.Trials > maxTrials || o.Trials*len(round) > maxTrials:
		return problem.New(fmt.Errorf("a benchmark has from 1 to %d trials in all", maxTrials),
			"ask for fewer trials, scenarios or agents")
	}
	return nil
}

// nameOf keeps an agent that had feedback apart from the same one without.
func (o Options) nameOf(agent worker.Agent) string {
	if o.Feedback {
		return agent.Name() + " +feedback"
	}
	return agent.Name()
}

// keyOf digests all that decides a benchmark's trials.
func keyOf(attempts []attempt, o Options) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%d %v %q %v\n", o.Trials, o.Limits, slices.Sorted(slices.Values(o.Allowed)),
		o.Suite.Steps.ScriptedDecisions)
	for _, a := range attempts[:len(attempts)/o.Trials] {
		s := a.item.Scenario
		fmt.Fprintf(sum, "%q %q %q %q %s\n", a.scenario, a.slot.agent, s.Dir, s.Site.Label, s.Document)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func titleOf(attempts []attempt) string {
	const mostNames = 3
	var names []string
	for _, a := range attempts {
		if a.number == 1 && !slices.Contains(names, a.scenario) {
			names = append(names, a.scenario)
		}
	}
	if len(names) > mostNames {
		return fmt.Sprintf("%s and %d more", names[0], len(names)-1)
	}
	return strings.Join(names, ", ")
}
