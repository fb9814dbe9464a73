package trials

import (
	"context"
	"errors"
	"strings"
	"sync"

	"crosscheck/runner/agent/worker"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

const notedCharacters = 2000

// doTask has an agent do a job, and records the task and the agent's words in the session's run.
func doTask(ctx context.Context, agent worker.Agent, job worker.Job) (worker.Outcome, error) {
	session, err := job.Engine.Session(job.Session)
	if err != nil {
		return worker.Outcome{}, err
	}
	session.Note(witness.Info, "task for "+agent.Name()+": "+escape.Clip(job.Task, notedCharacters))
	job.Say = func(text string) { session.Note(witness.Info, "the agent says: "+escape.Clip(text, notedCharacters)) }
	outcome, err := agent.Work(ctx, job)
	if outcome.Stopped != "" {
		session.Note(witness.Warning, "the agent was stopped: "+strings.ReplaceAll(outcome.Stopped, "_", " "))
	}
	return outcome, err
}

// Tasks hands the tasks that operators type to the built-in agent, one at a time in each live session.
type Tasks struct {
	Engine *engine.Engine
	// Agent is nil if none was named.
	Agent worker.Agent

	mu      sync.Mutex
	working map[string]context.CancelFunc
}

// Name is the agent's, or empty if there is none.
func (t *Tasks) Name() string {
	if t.Agent == nil {
		return ""
	}
	return t.Agent.Name()
}

// Start sets the agent to work, and returns at once. The work outlives the console that asked for it.
func (t *Tasks) Start(operator witness.Actor, id, task string) error {
	session, err := t.Engine.Session(id)
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case err != nil:
		return err
	case t.Agent == nil:
		return problem.New(errors.New("there is no built-in agent"),
			"start Crosscheck with --agent PROVIDER:MODEL, or set CROSSCHECK_AGENT")
	case strings.TrimSpace(task) == "":
		return problem.New(errors.New("the task is empty"), "say what the agent is to do")
	case t.working[id] != nil:
		return problem.New(errors.New("the agent is still at its last task"), "wait for it, or stop it")
	}
	if _, err := session.Record(operator,
		record.Noted{Severity: witness.Info, Text: operator.Name() + " set the agent to work"}); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	if !session.Go(func(life context.Context) {
		defer context.AfterFunc(life, stop)()
		t.work(ctx, session, task)
	}) {
		stop()
		return problem.New(errors.New("the session has ended"), "reset it first")
	}
	if t.working == nil {
		t.working = map[string]context.CancelFunc{}
	}
	t.working[id] = stop
	return nil
}

func (t *Tasks) work(ctx context.Context, session *engine.Session, task string) {
	_, err := doTask(ctx, t.Agent, worker.Job{Engine: t.Engine, Session: session.Scope.Session, Task: task})
	severity, text := witness.Info, "the agent has finished; its word proves nothing until the session is checked"
	if ctx.Err() != nil {
		text = "the agent was stopped"
	} else if err != nil {
		severity, text = witness.Warning, "the agent could not go on: "+problem.Sentence(err)
	}
	t.mu.Lock()
	t.working[session.Scope.Session]()
	delete(t.working, session.Scope.Session)
	t.mu.Unlock()
	session.Note(severity, text)
}

// Working reports whether the agent is at a task in a session.
func (t *Tasks) Working(session string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.working[session] != nil
}

// Stop ends the agent's task in a session, if it has one.
func (t *Tasks) Stop(session string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if stop := t.working[session]; stop != nil {
		stop()
	}
}
