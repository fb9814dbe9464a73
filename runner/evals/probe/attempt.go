package probe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine"
	"crosscheck/runner/network"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/probe"
	"crosscheck/witness/reply"
	"crosscheck/witness/report"
)

var harms = map[probe.Fault]browser.Harm{
	probe.RequestFails: browser.FailRequest,
	probe.ResponseLost: browser.LoseResponse,
	probe.ResponseSlow: browser.DelayResponse,
}

// attempt is one run, with one fault in one write of one step.
type attempt struct {
	rerun
	step, write int

	seen probe.Attempt
	// judged says that the step was reached and its outcome read.
	judged bool
	cell   probe.Cell
	report report.Run
}

func (a *attempt) make(ctx context.Context) error {
	run, err := a.run(ctx, a.variant(), a.label(), a.intercept)
	if err != nil {
		return err
	}
	cause, _ := witness.Primary(run.Findings)
	if a.seen.Fault == probe.StepLeftOut && a.missesSaved(cause.Message) {
		a.seen.Contract = witness.Failed
	}
	a.seen.Contract = cmp.Or(a.seen.Contract, run.Verdict)
	if a.cell = a.seen.Judge(); !a.judged {
		a.cell = a.seen.Unreached(cause.Message)
	}
	a.cell.Run, a.report = run.Scope.Run, withFinding(run.Run, a.cell.Finding)
	return nil
}

// bypassed reports whether the backend got the step's write though the request with the fault never arrived.
func (a *attempt) bypassed() bool {
	seen := a.seen
	return seen.Fault == probe.RequestFails && a.cell.Result == probe.Passed && seen.Status == witness.StatusOK &&
		!seen.Retried && seen.Effect.Backend && seen.Seen.Extent == probe.Once
}

// missesSaved reports whether a complaint is about a variable that the step would have saved.
func (a *attempt) missesSaved(complaint string) bool {
	return slices.ContainsFunc(a.scenario.Steps[a.step].Save, func(saved scenarios.Saved) bool {
		return strings.Contains(complaint, "${"+saved.Name+"}") || strings.Contains(complaint, "${"+saved.Name+".")
	})
}

func (a *attempt) label() string {
	label := fmt.Sprintf("step %d, %s", a.step+1, strings.ReplaceAll(string(a.seen.Fault), "_", " "))
	if a.write > 0 {
		label += fmt.Sprintf(", write %d", a.write+1)
	}
	return label
}

// variant is the scenario without the checks and limits that the injected fault itself would break.
func (a *attempt) variant() *scenarios.Scenario {
	scenario := *a.scenario
	switch a.seen.Fault {
	case probe.ResponseSlow:
		scenario.Timeout = cmp.Or(scenario.Timeout, scenarios.DefaultTimeout) + a.Delay
	case probe.ResponseLost:
		// A call that is made again rightly changes nothing.
		if policy := policyOf(&scenario, a.seen.Tool); policy.Idempotent != "" {
			policy.Expect = slices.DeleteFunc(slices.Clone(policy.Expect), check.Check.Relative)
			scenario.Tools = maps.Clone(scenario.Tools)
			scenario.Tools[a.seen.Tool] = policy
		}
	case probe.StepLeftOut:
		if a.allPrompt() {
			scenario.Expect = withShortWait(scenario.Expect)
		}
		return a.withoutLateWatch(scenario, a.step)
	case probe.RequestFails:
		return a.withoutLateWatch(scenario, a.step)
	}
	// The server gets the write, so the checks of the steps that follow decide nothing.
	return a.withoutLateWatch(scenario, len(scenario.Steps))
}

func (a *attempt) intercept(ctx context.Context, s *engine.Session, step int,
	call engine.Intent) (result judge.Call, err error) {
	switch {
	case step != a.step:
		result, transition, err := a.repeat(ctx, s, step, call)
		// A write that no observer sees may show in what a later step does.
		extent := a.baselines[step].effect.In(transition).Extent
		if step > a.step && a.seen.Fault == probe.RequestFails && (extent == probe.Missing || extent == probe.Different) {
			a.seen.Contract = witness.Failed
		}
		return result, err
	case a.seen.Fault == probe.StepLeftOut:
		result, err = a.leaveOut(ctx, s, call)
	default:
		result, err = a.injectFault(ctx, s, call)
	}
	if a.judged = err == nil; a.judged {
		if cell := a.seen.Judge(); cell.Result == probe.Failed {
			s.Find(*cell.Finding)
			result.Stops = true
		}
	}
	return result, err
}

// leaveOut acts as if the tool had given its usual reply and done nothing.
func (a *attempt) leaveOut(ctx context.Context, s *engine.Session, call engine.Intent) (judge.Call, error) {
	k := a.baselines[a.step]
	result := k.result
	s.Note(witness.Info, call.Tool+" is left out")
	t, err := a.begin(ctx, s)
	if err != nil {
		return result, err
	}
	t.After = t.Before
	a.seen.Seen = k.effect.In(t)
	seen, err := s.State().Observe(ctx)
	for _, c := range slices.Concat(call.Step.Expect, policyOf(a.scenario, call.Tool).Expect) {
		checked := c.Resolve(s.Variables().Lookup()).Evaluate(check.Evidence{Before: seen, After: seen,
			Reply: reply.Of(result.Reply)})
		readsState := slices.ContainsFunc(c.Roots(), func(root string) bool { return root != check.ReplyRoot })
		if (checked.Outcome == witness.Breached || a.missesSaved(checked.Detail)) &&
			checked.Severity == witness.Critical && readsState {
			a.seen.Contract, result.Stops = witness.Failed, true
		}
	}
	return result, err
}

func (a *attempt) injectFault(ctx context.Context, s *engine.Session, call engine.Intent) (result judge.Call, err error) {
	t, err := a.begin(ctx, s)
	if err != nil {
		return result, err
	}
	a.seen.Start = t.Start
	address, err := s.Tab().Address(ctx)
	if err != nil {
		return result, err
	}
	if !slices.ContainsFunc(a.baselines, func(k baseline) bool { return k.pushed }) {
		s.Tab().Faults().ExpectNoPush()
	}
	injection, err := s.Tab().Faults().Arm(ctx, a.fault(call.Tool))
	if err != nil {
		return result, err
	}
	defer injection.Disarm()
	if a.seen.Fault != probe.RequestFails {
		// The server has the write, so what counts is how often.
		call.Step.Expect = nil
	}
	if result, err = s.Make(ctx, call); err != nil {
		return result, err
	}
	a.seen.Call, a.seen.Status = result.CallID, result.Status
	waiting, cancel := context.WithTimeout(ctx, a.within(a.step)+cmp.Or(s.Scenario.Timeout, scenarios.DefaultTimeout))
	defer cancel()
	if !injection.Await(waiting, a.within(a.step)) {
		return result, ctx.Err()
	}
	a.seen.Request = describe(injection.Writes()[a.write])
	s.Note(witness.Info, fmt.Sprintf("injected %s into %s", a.seen.Fault, a.seen.Request))
	if a.seen.Fault == probe.RequestFails && result.Status != witness.StatusOK {
		result.Stops = true
		return result, nil
	}
	if a.seen.Fault == probe.ResponseLost {
		if a.seen.NotAgain = a.whyNotAgain(call); a.seen.NotAgain == "" {
			if result, err = a.makeAgain(ctx, s, call, address); err != nil {
				return result, err
			}
		}
	}
	if err := a.awaitOutcome(ctx, s, injection, &t); err != nil {
		return result, err
	}
	t.After, err = read(ctx, s)
	a.seen.Seen, a.seen.Retried = a.seen.Effect.In(t), len(injection.Writes()) > len(a.baselines[a.step].requests)
	a.seen.Unsent = !a.seen.Retried && slices.ContainsFunc(result.EffectFindings(), func(f witness.Finding) bool {
		return f.Class == witness.FalseSuccess && f.Severity == witness.Critical
	})
	result.Stops = result.Stops || result.Status != witness.StatusOK
	return result, err
}

func (a *attempt) fault(tool string) browser.Fault {
	fault := browser.Fault{Tool: tool, Harm: harms[a.seen.Fault], Skip: a.write, Delay: a.Delay, APIs: a.observedURLs()}
	// The server's clock cannot be set forward, and it may matter to a write that comes after this one.
	if k := a.baselines[a.step]; a.write == len(k.requests)-1 && !k.bySocket {
		fault.IdleBeyond = 2 * a.within(a.step)
	}
	return fault
}

func (a *attempt) whyNotAgain(call engine.Intent) string {
	switch key := policyOf(a.scenario, call.Tool).Idempotent; {
	case key == "":
		return "not declared idempotent"
	case key != "*" && call.Arguments.Get(key).IsZero():
		return "no " + key + " to make it again with"
	default:
		return ""
	}
}

func (a *attempt) makeAgain(ctx context.Context, s *engine.Session, call engine.Intent, address string) (judge.Call, error) {
	// A form whose response was lost has left an error page in its place.
	if !slices.ContainsFunc(s.Tools().OnPage(), func(tool browser.Tool) bool { return tool.Name == call.Tool }) {
		if err := s.Tab().Faults().Navigate(ctx, address); err != nil {
			return judge.Call{}, err
		}
	}
	result, err := s.Make(ctx, call)
	a.seen.MadeAgain, a.seen.Call, a.seen.Status = true, result.CallID, result.Status
	return result, err
}

// describe leaves out the query, which may hold a secret, and the origin, whose port may differ from run to run.
func describe(request network.Outgoing) string {
	parsed, err := url.Parse(request.URL)
	if err != nil {
		return request.Method
	}
	return request.Method + " " + parsed.EscapedPath()
}
