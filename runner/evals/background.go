package evals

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
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

const (
	mostRunning = 4
	keptRuns    = 100
)

// Background holds the runs that agents have started. A run goes on when its agent stops waiting.
type Background struct {
	service *Service
	hold    time.Duration

	mu  sync.Mutex
	all []*backgroundRun
}

// NewBackground returns a Background that keeps an agent waiting for at most hold.
func NewBackground(service *Service, hold time.Duration) *Background {
	return &Background{service: service, hold: hold}
}

// Agent returns the service as a caller may use it.
func (b *Background) Agent(caller agent.Caller) Agent {
	return Agent{Service: b.service, Actor: caller.Actor, Session: caller.Session}
}

type backgroundRun struct {
	id     witness.EvidenceID
	caller agent.Caller
	what   string
	cancel context.CancelFunc
	// result and err may be read once done has closed.
	done   chan struct{}
	result agent.Result
	err    error
}

func (run *backgroundRun) running() bool { return !wake.Closed(run.done) }

// RunFor starts work for an agent. It answers with the result if that comes in time, and else says that it is running.
// What names the work in the ledger, as in "run checkout".
func RunFor[Out any](ctx context.Context, b *Background, caller agent.Caller, what string,
	work func(context.Context) (Out, error)) (agent.Result, error) {
	started, err := b.start(caller, what, func(ctx context.Context) (agent.Result, error) {
		out, err := work(ctx)
		if err != nil {
			return agent.Result{}, err
		}
		return agent.ResultOf(out)
	})
	if err != nil {
		return agent.Result{}, err
	}
	result, err := b.await(ctx, started)
	if errors.Is(context.Cause(ctx), agent.ErrWithdrawn) {
		started.cancel()
	}
	return result, err
}

// start joins the agent's identical run, if that is still running, so that a retry runs nothing twice.
func (b *Background) start(caller agent.Caller, what string,
	work func(context.Context) (agent.Result, error)) (*backgroundRun, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	running := slices.DeleteFunc(slices.Clone(b.all), func(run *backgroundRun) bool { return !run.running() })
	if i := slices.IndexFunc(running, func(run *backgroundRun) bool {
		return run.caller.Actor == caller.Actor && run.caller.Session == caller.Session && run.what == what
	}); i >= 0 {
		return running[i], nil
	}
	if len(running) >= mostRunning {
		return nil, engine.Refuse(witness.CodeBusy, "%d runs are under way already; wait for them to end", mostRunning)
	}
	session, err := b.service.Engine().Session(caller.Session)
	if err != nil {
		return nil, err
	}
	entry, err := session.Record(caller.Actor,
		record.Noted{Severity: witness.Info, Text: string(caller.Actor) + " asked to " + what})
	if err != nil {
		return nil, err
	}
	// It outlives the request, but not the credential.
	ctx, cancel := context.WithCancel(cmp.Or(caller.Credential, context.Background()))
	run := &backgroundRun{id: entry.ID(), caller: caller, what: what, cancel: cancel, done: make(chan struct{})}
	if oldest := slices.IndexFunc(b.all, func(run *backgroundRun) bool {
		return !run.running()
	}); len(b.all) >= keptRuns && oldest >= 0 {
		b.all = slices.Delete(b.all, oldest, oldest+1)
	}
	b.all = append(b.all, run)
	go func() {
		defer close(run.done)
		defer cancel()
		run.result, run.err = work(ctx)
	}()
	return run, nil
}

func (b *Background) await(ctx context.Context, run *backgroundRun) (agent.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, b.hold)
	defer cancel()
	id := value.Text(string(run.id))
	select {
	case <-run.done:
		return agent.Result{Value: run.result.Value.With("call_id", id).With("status", value.Text("ok")),
			Failed: run.result.Failed}, run.err
	case <-ctx.Done():
		return agent.Result{Value: value.ObjectOf(value.Field("call_id", id),
			value.Field("status", value.Text(string(witness.StatusRunning))),
			value.Field("next",
				value.Text("agent: call wait_for_call with call_id "+string(run.id)+
					"; the run may be waiting for the operator")))}, nil
	}
}

// Wait is a pagetools.Waiter, which lets wait_for_call wait for a run.
func (b *Background) Wait(ctx context.Context, caller agent.Caller, id witness.EvidenceID) (value.Value, bool) {
	b.mu.Lock()
	all := slices.Clone(b.all)
	b.mu.Unlock()
	i := slices.IndexFunc(all, func(run *backgroundRun) bool { return run.id == id && run.caller.Session == caller.Session })
	if i < 0 {
		return value.Value{}, false
	}
	result, err := b.await(ctx, all[i])
	if err != nil {
		result = agent.Refused(err)
	}
	e := b.service.Engine()
	shown := e.Masker().Value(result.Value).With("call_id", value.Text(string(id)))
	return shown.With("next", shown.Get("next").Or(value.Text(e.Next(caller.Session).String()))), true
}
