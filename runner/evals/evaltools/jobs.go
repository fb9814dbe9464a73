package evaltools

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/evals"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

const (
	mostRunning = 4
	keptJobs    = 100
)

// jobs are the runs that agents have started. A run goes on when its agent stops waiting.
type jobs struct {
	service *evals.Service
	hold    time.Duration

	mu  sync.Mutex
	all []*job
}

type job struct {
	id     witness.EvidenceID
	caller agent.Caller
	what   string
	cancel context.CancelFunc
	// result and err may be read once done has closed.
	done   chan struct{}
	result agent.Result
	err    error
}

func (j *job) running() bool { return !wake.Closed(j.done) }

// hold starts work, and answers with its result or else that it is running.
func hold[Out any](ctx context.Context, r request, what string, work func(context.Context) (Out, error)) (agent.Result, error) {
	started, err := r.jobs.start(r.caller, what, func(ctx context.Context) (agent.Result, error) {
		out, err := work(ctx)
		if err != nil {
			return agent.Result{}, err
		}
		return agent.ResultOf(out)
	})
	if err != nil {
		return agent.Result{}, err
	}
	result, err := r.jobs.await(ctx, started)
	if errors.Is(context.Cause(ctx), agent.ErrWithdrawn) {
		started.cancel()
	}
	return result, err
}

// start joins the agent's identical job, if that is still running, so that a retry runs nothing twice.
func (js *jobs) start(caller agent.Caller, what string, work func(context.Context) (agent.Result, error)) (*job, error) {
	js.mu.Lock()
	defer js.mu.Unlock()
	running := slices.DeleteFunc(slices.Clone(js.all), func(j *job) bool { return !j.running() })
	if i := slices.IndexFunc(running, func(j *job) bool {
		return j.caller.Actor == caller.Actor && j.caller.Session == caller.Session && j.what == what
	}); i >= 0 {
		return running[i], nil
	}
	if len(running) >= mostRunning {
		return nil, engine.Refuse(witness.CodeBusy, "%d runs are under way already; wait for them to end", mostRunning)
	}
	session, err := js.service.Engine().Session(caller.Session)
	if err != nil {
		return nil, err
	}
	entry, err := session.Record(caller.Actor, record.Noted{Severity: witness.Info, Text: string(caller.Actor) + " asked to " + what})
	if err != nil {
		return nil, err
	}
	// It outlives the request, but not the credential.
	ctx, cancel := context.WithCancel(cmp.Or(caller.Credential, context.Background()))
	j := &job{id: entry.ID(), caller: caller, what: what, cancel: cancel, done: make(chan struct{})}
	if oldest := slices.IndexFunc(js.all, func(j *job) bool { return !j.running() }); len(js.all) >= keptJobs && oldest >= 0 {
		js.all = slices.Delete(js.all, oldest, oldest+1)
	}
	js.all = append(js.all, j)
	go func() {
		defer close(j.done)
		defer cancel()
		j.result, j.err = work(ctx)
	}()
	return j, nil
}

func (js *jobs) await(ctx context.Context, j *job) (agent.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, js.hold)
	defer cancel()
	id := value.Text(string(j.id))
	select {
	case <-j.done:
		return agent.Result{Value: j.result.Value.With("call_id", id).With("status", value.Text("ok")), Failed: j.result.Failed}, j.err
	case <-ctx.Done():
		return agent.Result{Value: value.ObjectOf(value.Field("call_id", id), value.Field("status", value.Text(string(witness.StatusRunning))),
			value.Field("next", value.Text("agent: call wait_for_call with call_id "+string(j.id)+"; the run may be waiting for the operator")))}, nil
	}
}

func (js *jobs) wait(ctx context.Context, caller agent.Caller, id witness.EvidenceID) (value.Value, bool) {
	js.mu.Lock()
	all := slices.Clone(js.all)
	js.mu.Unlock()
	i := slices.IndexFunc(all, func(j *job) bool { return j.id == id && j.caller.Session == caller.Session })
	if i < 0 {
		return value.Value{}, false
	}
	result, err := js.await(ctx, all[i])
	if err != nil {
		result = agent.Refused(err)
	}
	e := js.service.Engine()
	shown := e.Masker().Value(result.Value).With("call_id", value.Text(string(id)))
	return shown.With("next", shown.Get("next").Or(value.Text(e.Next(caller.Session).String()))), true
}
