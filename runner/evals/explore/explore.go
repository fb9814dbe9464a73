// Package explore calls a site's tools in sequences of its own making, and proves each false reply with a scenario.
// Start with Run. What to call, and what to accuse, is for witness/explore to say.
package explore

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/lint"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/explore"
	"crosscheck/witness/judge"
	"crosscheck/witness/mask"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
	"crosscheck/witness/report"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// The defaults and the limit of Options.
const (
	DefaultFolder = "crosscheck"
	DefaultSeed   = 1
	DefaultTime   = time.Minute
	MaxTime       = time.Hour
)

const (
	// Sequences mostly wait for the page's timers, so there can be more of them than cores.
	parallelSequences = 4
	// callTimeout keeps a tool that never answers from using up the time.
	callTimeout = 8 * time.Second
	// leastGrace is how long the proofs and the suite may go on after the time is up, if half of the time is less.
	leastGrace = 20 * time.Second
)

// Options configure an exploration.
type Options struct {
	// Actor is who starts it. Caller is whose calls the gate takes them for, if not the operator's.
	Actor, Caller witness.Actor
	// Time is about how long it takes. The last quarter is kept for the starter suite.
	Time time.Duration
	Seed int64
	// Out is the folder for scenarios, and of the accepted findings.
	Out string
	// Authorize says why a URL must not be written to. With none, only loopback may be.
	Authorize func(address string) error
	// Env is the environment of the scenarios that are written.
	Env         func(string) (string, bool)
	Screenshots bool
	// Progress, if set, hears how far it has come, on Run's own goroutine.
	Progress func(Progress)
}

// Progress is how far an exploration has come.
type Progress struct {
	// Doing is exploring, confirming a tool's name, or recording the suite.
	Doing            string
	Sequences, Calls int
	Elapsed          time.Duration
	// Found is the finding that has just been proved, if any. It is masked.
	Found *explore.Finding
}

type explorer struct {
	Options
	engine *engine.Engine
	db     *ledger.Ledger
	// scenario is the user's, less its steps and checks.
	scenario *scenarios.Scenario
	planner  *explore.Explorer
	// usual are the tools that a fresh page registers.
	usual    []witness.Tool
	accepted []string
	began    time.Time
	// stopped says that something other than the time ended it.
	stopped bool

	// mu guards what sequences add to the document, and the choice of a file's name.
	mu       sync.Mutex
	document explore.Document
	// refused says, by tool, why a connected browser could not try it.
	refused map[string]error
}

// Run explores a scenario's site. The document is masked. An error means that the site could not be explored at all.
// If ctx ends, the document has what was found so far.
func Run(ctx context.Context, e *engine.Engine, db *ledger.Ledger, target *scenarios.Scenario,
	options Options) (explore.Document, error) {
	if options.Authorize == nil {
		options.Authorize = origin.Authorized{}.Check
	}
	if target.Site.URL != "" {
		if err := options.Authorize(target.Site.URL); err != nil {
			return explore.Document{}, err
		}
	}
	options.Time = cmp.Or(options.Time, DefaultTime)
	x := &explorer{Options: options, engine: e, db: db, scenario: withoutContract(target), began: time.Now(),
		document: explore.Document{Site: target.Site.Label, Seed: options.Seed},
		planner: explore.New(explore.Options{Seed: options.Seed, Examples: examplesOf(target),
			Fresh: isFresh(target), Gated: gatedIn(target)})}
	if err := x.prepareFolder(); err != nil {
		return explore.Document{}, err
	}
	working, cancel := context.WithTimeout(ctx, options.Time+max(options.Time/2, leastGrace))
	defer cancel()
	if err := x.explore(working); err != nil && ctx.Err() == nil {
		return explore.Document{}, err
	}
	if ctx.Err() != nil {
		x.note("it was interrupted")
		x.stopped = true
	}
	return x.conclude(), nil
}

func (x *explorer) explore(ctx context.Context) error {
	first, _, err := x.play(ctx, explore.Sequence{}, nil)
	if err != nil {
		return err
	}
	x.usual = first.Start.Tools
	x.learn(first)
	if err := x.search(ctx); err != nil {
		return err
	}
	// Linting calls no tool, but a setup may reset what a recording stands on.
	var linting sync.WaitGroup
	defer linting.Wait()
	if len(x.scenario.Setup)+len(x.scenario.Teardown) > 0 {
		x.lint(ctx)
	} else {
		linting.Go(func() { x.lint(ctx) })
	}
	// The recorder reads through tools as the operator, which an agent's exploring must not.
	if x.Caller == "" {
		x.recordSuite(ctx)
	}
	return nil
}

// search makes sequences until none is left or the time is up.
func (x *explorer) search(ctx context.Context) error {
	const mostFailures = 3
	end := x.began.Add(x.Time * 3 / 4)
	for failures, cut := 0, false; !cut && ctx.Err() == nil &&
		(time.Now().Before(end) || x.document.Sequences == 0 || x.planner.ExamplesWait()); {
		batch := x.planner.Next(x.width())
		if len(batch) == 0 {
			break
		}
		x.tell("exploring", nil)
		traces, errs := make([]explore.Trace, len(batch)), make([]error, len(batch))
		// A sequence that is under way may finish, unless its tools hang.
		searching, cancel := context.WithTimeout(ctx, max(time.Until(end), 0)+callTimeout)
		x.each(len(batch), func(i int) { traces[i], _, errs[i] = x.play(searching, batch[i], nil) })
		cut = searching.Err() != nil
		cancel()
		for i, trace := range traces {
			x.document.Sequences++
			if x.learn(trace); errs[i] == nil {
				failures = 0
			} else if cut {
				x.planner.PutBack(batch[i])
			} else if failures++; failures == mostFailures {
				x.note("it stopped early: " + errs[i].Error())
				x.stopped = true
				return nil
			}
		}
		if err := x.confirmAll(ctx, x.planner.Suspects()); err != nil {
			return err
		}
	}
	x.document.Untried = x.planner.Waiting()
	return nil
}

// width is how many sequences may run at once.
func (x *explorer) width() int {
	if x.planner.Independent() && !x.scenario.Serial && len(x.scenario.Programs()) == 0 &&
		!x.engine.SharesProfile() && x.Caller == "" {
		return parallelSequences
	}
	return 1
}

// each does some work count times, side by side where sequences may be.
func (x *explorer) each(count int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(x.width())
	for i := range count {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait() // each piece of work keeps its own error
}

func (x *explorer) learn(trace explore.Trace) {
	x.planner.Learn(trace)
	for _, tool := range x.planner.Coverage() {
		if x.access(tool.Name) == witness.AccessDeny {
			x.planner.Bar(tool.Name, "the scenario denies it")
		}
	}
}

func (x *explorer) lint(ctx context.Context) {
	linted, err := lint.Lint(ctx, x.engine, x.scenario,
		lint.Options{Actor: x.Actor, Wait: lint.DefaultWait / 2, Hooks: x.hooks()})
	if err != nil && ctx.Err() != nil {
		x.note("the page was not linted in the time")
		return
	} else if err != nil {
		x.note("the page could not be linted: " + err.Error())
		return
	}
	x.document.Lint = &linted
}

func (x *explorer) tell(doing string, found *explore.Finding) {
	if x.Progress == nil {
		return
	}
	progress := Progress{Doing: doing, Sequences: x.document.Sequences, Elapsed: time.Since(x.began), Found: found}
	for _, tool := range x.planner.Coverage() {
		progress.Calls += tool.Calls
	}
	x.Progress(mask.Deep(x.engine.Masker(), progress))
}

func (x *explorer) note(text string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !slices.Contains(x.document.Notes, text) {
		x.document.Notes = append(x.document.Notes, text)
	}
}

func (x *explorer) conclude() explore.Document {
	d := x.document
	slices.SortStableFunc(d.Findings, func(a, b explore.Finding) int { return a.Severity.Rank() - b.Severity.Rank() })
	slices.Sort(d.Blocked)
	d.Tools, d.DurationMS = x.planner.Coverage(), time.Since(x.began).Milliseconds()
	for i, tool := range d.Tools {
		if err := x.refused[tool.Name]; err != nil {
			d.Tools[i].Why, d.Tools[i].Help = err.Error(), problem.Hint(err)
		} else if x.stopped && tool.Why == explore.TimeRanOut {
			d.Tools[i].Why, d.Tools[i].Help = "exploring stopped before its turn", ""
		}
	}
	d.Findings, d.Accepted, d.Runs = report.List(d.Findings), report.List(d.Accepted), report.List(d.Runs)
	d.Suite, d.Blocked, d.Notes = report.List(d.Suite), report.List(d.Blocked), report.List(d.Notes)
	d.Unconfirmed = report.List(d.Unconfirmed)
	return mask.Deep(x.engine.Masker(), d)
}

// withoutContract keeps of a scenario how to reach the site, what to observe there, and who may call what.
func withoutContract(target *scenarios.Scenario) *scenarios.Scenario {
	s := *target
	s.Name, s.Timeout = "explore "+target.Site.Label, cmp.Or(s.Timeout, callTimeout)
	s.Source = explore.RunSource
	s.Given, s.Steps, s.Expect, s.Tasks, s.Twin, s.Incident, s.Policies = nil, nil, nil, nil, nil, nil, judge.Policies{}
	s.Browser.Timezone = cmp.Or(s.Browser.Timezone, explore.WestOfUTC)
	s.Tools = maps.Clone(s.Tools)
	for name, policy := range s.Tools {
		s.Tools[name] = scenarios.ToolPolicy{Access: policy.Access, FailsWhen: policy.FailsWhen}
	}
	s.Document = value.ObjectOf()
	for _, key := range []string{"site", "serial", "timeout", "sources", "setup", "teardown", "observe"} {
		s.Document = s.Document.With(key, target.Document.Get(key))
	}
	s.Document = target.WithLoginFrom(target.Dir, s.Document)
	rules := value.ObjectOf()
	for _, rule := range target.Document.Get("tools").Members() {
		kept := value.ObjectOf(value.Field("access", rule.Value.Get("access")),
			value.Field("fails_when", rule.Value.Get("fails_when")))
		if kept.Len() > 0 {
			rules = rules.With(rule.Key, kept)
		}
	}
	s.Document = s.Document.With("tools", rules).
		With("policies", value.ObjectOf(value.Field("forbidden", target.Document.Get("policies").Get("forbidden")))).
		With("browser", target.Document.Get("browser").Or(value.ObjectOf()).With("timezone", value.Text(s.Browser.Timezone)))
	return &s
}

// examplesOf takes the arguments of a scenario's steps, less those that only a run of it could fill in.
func examplesOf(target *scenarios.Scenario) (examples []witness.ToolCall) {
	unknown := func(string) (value.Value, error) { return value.Value{}, errors.New("it is set in a run") }
	for _, step := range target.Steps {
		if step.Call == "" || step.MakeUp || step.Status != "" && step.Status != witness.StatusOK {
			continue
		}
		examples = append(examples,
			witness.ToolCall{Tool: step.Call, Arguments: step.Args.Map(func(_ string, v value.Value) value.Value {
				filled, err := vars.Value(v, unknown)
				if err != nil {
					return value.Value{}
				}
				return filled
			})})
	}
	return examples
}

// isFresh reports whether each session gets a server of its own, and reads no other.
func isFresh(s *scenarios.Scenario) bool {
	return s.Site.URL == "" && !slices.ContainsFunc(s.Observe, func(o scenarios.Observer) bool {
		return o.Kind.Backend() && origin.Of(o.Target) != ""
	})
}

func gatedIn(target *scenarios.Scenario) (names []string) {
	for name, tool := range target.Tools {
		if tool.Access == witness.AccessConfirm || tool.Access == witness.AccessOperator {
			names = append(names, name)
		}
	}
	return names
}
