// Package worker has the agents that Crosscheck starts to do a task: a built-in loop around a model, and any
// command-line agent. Start with Parse, which turns --agent into an Agent, and give that a Job with Agent.Work.
// Both kinds see only the page's tools and replies, and their calls pass the gate like any other.
package worker

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"crosscheck/runner/agent/model"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/problem"
)

// Agent does tasks. It may work on several jobs at once.
type Agent interface {
	Name() string
	// Work returns once the agent has stopped. Reaching a limit is no error. An error is the failure of the provider,
	// the command or the session, or the end of ctx, and comes with the outcome so far.
	Work(ctx context.Context, job Job) (Outcome, error)
}

// Job is a task to be done in an open session.
type Job struct {
	Engine  *engine.Engine
	Session string
	Task    string
	// Feedback gives the agent each call's findings.
	Feedback bool
	Limits   Limits
	// Say, if set, gets the agent's prose as it comes: masked, but not escaped.
	Say func(text string)
}

// Limits cap one job. A zero stands for the default. Of a command, only the time can be capped.
type Limits struct {
	// Turns counts the model's replies, and Tokens its input and output over all of them.
	Turns, Tokens int
	Time          time.Duration
}

// DefaultLimits are the limits of a job that sets none.
var DefaultLimits = Limits{Turns: 20, Tokens: 200_000, Time: 5 * time.Minute}

// Outcome is what a job took, and how the agent ended it. Whether it did the task is for the contract to say.
type Outcome struct {
	Turns, InputTokens, OutputTokens int
	// Final is the agent's last words.
	Final string
	// Stopped is empty when the agent ended by itself.
	Stopped string
}

// The reasons why an agent was stopped.
const (
	StoppedTurns   = "turns"
	StoppedTokens  = "tokens"
	StoppedTime    = "time"
	StoppedCutOff  = "cut_off"
	StoppedRefusal = "refusal"
)

// Parse reads a model's spec, or "cmd:PROGRAM ARGS…". A nil env is the process's environment.
func Parse(spec string, env func(string) (string, bool)) (Agent, error) {
	if line, isCommand := strings.CutPrefix(spec, commandPrefix); isCommand {
		return parseCommand(line)
	}
	client, err := model.Parse(spec, env)
	if err != nil {
		return nil, err
	}
	return Loop(client), nil
}

var errTimeLimit = errors.New("the time limit was reached")

// run runs an agent's work within the job's time, once the page has tools.
func (j Job) run(ctx context.Context, name string, work func(context.Context, *view) (Outcome, error)) (Outcome, error) {
	j.Limits = Limits{cmp.Or(j.Limits.Turns, DefaultLimits.Turns), cmp.Or(j.Limits.Tokens, DefaultLimits.Tokens),
		cmp.Or(j.Limits.Time, DefaultLimits.Time)}
	session, err := j.Engine.Session(j.Session)
	switch {
	case err != nil:
		return Outcome{}, err
	case strings.TrimSpace(j.Task) == "":
		return Outcome{}, problem.New(errors.New("the task is empty"), "say what the agent should do")
	case j.Limits.Turns < 0 || j.Limits.Tokens < 0 || j.Limits.Time < 0:
		return Outcome{}, problem.New(errors.New("a limit is negative"), "give a number above zero")
	}
	session.Tools().AwaitFirst(ctx)
	v := &view{Job: j, actor: witness.Agent.Named(name)}
	if len(v.offered(ctx)) == 0 {
		return Outcome{}, cmp.Or(ctx.Err(), errors.New("the agent has no tools: "+session.Tools().WhyNone(ctx)))
	}
	defer j.Engine.Attend(v.actor)()
	limited, cancel := context.WithTimeoutCause(ctx, j.Limits.Time, errTimeLimit)
	defer cancel()
	outcome, err := work(limited, v)
	outcome.Final = j.Engine.Masker().Text(outcome.Final)
	if errors.Is(context.Cause(limited), errTimeLimit) && errors.Is(err, context.DeadlineExceeded) {
		outcome.Stopped, err = StoppedTime, nil
	}
	return outcome, cmp.Or(ctx.Err(), err)
}

func (j Job) say(text string) {
	if j.Say != nil && strings.TrimSpace(text) != "" {
		j.Say(j.Engine.Masker().Text(text))
	}
}

// A shorter key is a local server's placeholder, and would mask ordinary words.
const shortestKey = 8

// hide keeps a key out of the ledger.
func (j Job) hide(key string) {
	if len(key) >= shortestKey {
		j.Engine.Masker().AddSecret(key)
	}
}

func (j Job) note(severity witness.Severity, text string) {
	if session, err := j.Engine.Session(j.Session); err == nil {
		session.Note(severity, text)
	}
}
