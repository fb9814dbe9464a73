// Package probe runs a passing scenario again and again, with a fault injected into one step each time. Call Run.
// It runs the scenario twice without faults to learn what each step does (baseline.go), makes one attempt for each
// write and fault (attempt.go), and sums them up (table.go). witness/probe judges each attempt.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/steps"
	"crosscheck/runner/network"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/judge"
	"crosscheck/witness/mask"
	"crosscheck/witness/origin"
	"crosscheck/witness/probe"
	"crosscheck/witness/problem"
	"crosscheck/witness/report"
)

const (
	// DefaultDelay outlasts the patience of most clients that retry by themselves.
	DefaultDelay = 3 * time.Second
	// MaxDelay keeps a slip of the keyboard from looking like a hang.
	MaxDelay = 5 * time.Minute
	// maxWrites is how many of a step's write requests get faults of their own.
	maxWrites = 8
	// Attempts mostly wait, so there can be more of them than cores.
	parallelAttempts = 6
)

// Options configure a probe.
type Options struct {
	// Steps says who runs the scenario, and how. The probe sets its hooks and label.
	Steps steps.Options
	// Authorize says why a URL must not be written to. With none, only loopback may be.
	Authorize func(address string) error
	// Delay is how long a slow response is held back.
	Delay time.Duration
	// Progress, if set, is told how many attempts have ended.
	Progress func(done, all int)
}

type prober struct {
	Options
	engine   *engine.Engine
	db       *ledger.Ledger
	scenario *scenarios.Scenario
	// baselines has what each step does without faults.
	baselines []baseline
	// first is the state in which the first run began.
	first *probe.State
	// finalHeldAtOnce says that the final checks held as soon as its last step had ended.
	finalHeldAtOnce bool
}

// Run probes a scenario. The document is masked. An error means that the probe was refused, interrupted or not recorded.
func Run(ctx context.Context, e *engine.Engine, db *ledger.Ledger, scenario *scenarios.Scenario,
	options Options) (probe.Document, error) {
	if options.Authorize == nil {
		options.Authorize = origin.Authorized{}.Check
	}
	options.Delay = cmp.Or(options.Delay, DefaultDelay)
	document := probe.Document{Table: []probe.Row{}}
	if scenario.Site.URL != "" {
		if err := options.Authorize(scenario.Site.URL); err != nil {
			return document, err
		}
	}
	p := &prober{Options: options, engine: e, db: db, scenario: scenario, baselines: make([]baseline, len(scenario.Steps))}
	err := p.fill(ctx, &document)
	if ctx.Err() != nil {
		err = errors.New("the probe was interrupted")
	}
	document.Verdict = witness.VerdictOf(document.Findings())
	return mask.Deep(e.Masker(), document), err
}

func (p *prober) fill(ctx context.Context, document *probe.Document) error {
	stop := func(hint, message string) error {
		document.Stopped = &witness.Finding{Class: witness.HarnessError, Severity: witness.Critical,
			Message: message, Hint: hint}
		return nil
	}
	first, err := p.run(ctx, p.scenario, "", p.watch)
	if err != nil {
		return err
	}
	if document.Runs = append(document.Runs, report.Of(first.Run)); first.Verdict != witness.Passed {
		const message = "the scenario does not pass without faults, so none was tried"
		if origin := first.stoppedWrite; origin != "" {
			return stop("if the page needs that write and the origin is yours to test, pass --authorized "+origin,
				message+"; a write to "+origin+" was kept from leaving")
		}
		return stop("make it pass under `crosscheck run` first", message)
	}
	if !slices.ContainsFunc(p.baselines, baseline.writes) {
		return stop("probe a scenario with a step that changes something",
			"no step was seen to send a write request or change state")
	}
	second, err := p.run(ctx, p.withoutLateWatch(*p.scenario, len(p.baselines)), "again",
		(&rerun{prober: p, second: true}).confirm)
	if err != nil {
		return err
	}
	if document.Runs = append(document.Runs, report.Of(second.Run)); second.Verdict != witness.Passed {
		// What went wrong follows from the first run's writes, and is no breach of the site's.
		cause, _ := witness.Primary(second.Findings)
		err := stop(probe.ResetHint, "the scenario passed once but not twice, so no fault was tried: "+cause.Message)
		document.Runs[1] = withFinding(second.Run, document.Stopped)
		return err
	}
	attempts := p.plan()
	if err := p.runAttempts(ctx, attempts); err != nil {
		return err
	}
	for _, a := range attempts {
		document.Runs = append(document.Runs, a.report)
	}
	document.Table = p.table(attempts)
	return nil
}

func (p *prober) plan() []*attempt {
	var attempts []*attempt
	for step, k := range p.baselines {
		for _, fault := range probe.Faults {
			count := min(len(k.requests), maxWrites)
			if fault == probe.StepLeftOut {
				count = 1
			}
			for write := 0; write < count && k.writes(); write++ {
				attempts = append(attempts, &attempt{rerun: rerun{prober: p}, step: step, write: write,
					seen: probe.Attempt{Fault: fault, Tool: p.scenario.Steps[step].Call, Effect: k.effect}})
			}
		}
	}
	return attempts
}

func (p *prober) runAttempts(ctx context.Context, attempts []*attempt) error {
	workers := 1
	if p.isolated() {
		workers = parallelAttempts
	}
	// A failure starts no further attempt, and lets those under way finish.
	group, starting := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	var mu sync.Mutex
	done := 0
	for _, a := range attempts {
		group.Go(func() error {
			if starting.Err() != nil {
				return nil //nolint:nilerr // the group has the failure, and Run reports an interruption
			}
			err := a.make(ctx)
			mu.Lock()
			defer mu.Unlock()
			if done++; p.Progress != nil {
				p.Progress(done, len(attempts))
			}
			return err
		})
	}
	return group.Wait()
}

// isolated reports whether each attempt gets a backend of its own.
func (p *prober) isolated() bool {
	s := p.scenario
	return s.Site.URL == "" && !s.Serial && len(s.Programs()) == 0 && len(p.observedURLs()) == 0 &&
		!slices.ContainsFunc(p.baselines, func(k baseline) bool { return k.writesElsewhere })
}

// observedURLs lists the full addresses that observers read.
func (p *prober) observedURLs() []string {
	var urls []string
	for _, o := range p.scenario.Observe {
		if o.Kind == scenarios.ObserveHTTP && origin.Of(o.Target) != "" {
			urls = append(urls, o.Target)
		}
	}
	return urls
}

// boundedRun is a run, with the origin of the first write that was kept from leaving.
type boundedRun struct {
	*board.Run
	stoppedWrite string
}

type interceptor = func(context.Context, *engine.Session, int, engine.Intent) (judge.Call, error)

// run runs the scenario once, within the origins that are authorized.
func (p *prober) run(ctx context.Context, scenario *scenarios.Scenario, label string,
	intercept interceptor) (*boundedRun, error) {
	var stops []network.Stop
	options := p.Steps
	options.Label, options.Intercept, options.Started = label, intercept, steps.InBounds
	options.Hooks = engine.Hooks{Bounds: options.Hooks.Bounds.And(network.WriteOnlyTo(p.Authorize)), Loaded: steps.InBounds,
		Closing: func(s *engine.Session) { stops = s.Tab().Stops() }}
	id, err := steps.Run(ctx, p.engine, scenario, options)
	refused := steps.WhyPageBlocked(stops)
	stoppedWrite := origin.Of(network.FirstStop(stops, func(stop network.Stop) bool { return stop.Writes }).URL)
	for _, k := range p.baselines {
		for _, request := range k.requests {
			refused = cmp.Or(refused, p.Authorize(request.URL))
		}
	}
	if err := cmp.Or(refused, err); err != nil {
		return nil, err
	}
	run, err := history.Run(p.db, id)
	if err != nil {
		return nil, problem.New(fmt.Errorf("read run %s back: %w", id, err),
			"check the ledger with `crosscheck verify`")
	}
	return &boundedRun{run, stoppedWrite}, nil
}

// withFinding reports a run with the probe's finding, if it has one, in place of the contract's.
func withFinding(run *board.Run, finding *witness.Finding) report.Run {
	if run.Findings = nil; finding != nil {
		run.Findings = []witness.Finding{*finding}
	}
	run.Verdict = witness.VerdictOf(run.Findings)
	return report.Of(run)
}
