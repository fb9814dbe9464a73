// Package audit tests one storefront's tools with a pack, and stays on its origin and away from checkout.
// Call Prepare, which checks the request and sends nothing, then Run. Sign makes a bundle of the report.
package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/runner/browser"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/steps"
	"crosscheck/runner/observe"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/audit"
	"crosscheck/witness/board"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// DefaultGap keeps an audit to a request a second.
const DefaultGap = time.Second

// Options configure an audit.
type Options struct {
	// Password opens a development store.
	Password string
	// Gap is the time between the audit's own requests and calls, on average.
	Gap time.Duration
	// Progress, if set, is told of each tool before it is called.
	Progress func(tool string)
}

// storePage is what an audit uses of the store's page, besides calling its tools.
type storePage interface {
	Document() uint64
	Tools() []browser.Tool
	WaitTool(ctx context.Context, name string) (browser.Tool, error)
	WhyNoTools(context.Context) error
	Navigate(ctx context.Context, address string) error
	Fill(ctx context.Context, selector, text string) error
	Eval(ctx context.Context, expression string) (value.Value, error)
}

type auditor struct {
	Options
	Plan
	// origin is the store's, once it is known.
	origin string
	// These count the session's stops that have been looked through.
	movesSeen, checkoutsSeen int
	pace                     *observe.Pace
	page                     storePage
	cart                     cart
	evidence                 audit.Evidence
	// unproven says why what the pack gives as its start could not be observed.
	unproven string
	// last is the latest attempt that was sent.
	last *audit.Attempt
}

// Run audits a store and records the report, which is masked. An error means that the ledger lacks part of it.
func Run(ctx context.Context, e *engine.Engine, db *ledger.Ledger, plan Plan, options Options) (audit.Report, error) {
	a := &auditor{Options: options, Plan: plan, pace: &observe.Pace{Gap: options.Gap}}
	a.cart.pace = a.pace
	for _, step := range plan.pack.Steps {
		changes := plan.pack.Tools[step.Call].Changes
		a.evidence.Attempts = append(a.evidence.Attempts, audit.Attempt{Tool: step.Call,
			Optional: step.Optional, Want: step.Status, Reads: changes != nil && len(changes) == 0})
	}
	id, err := steps.Run(ctx, e, a.scenario(),
		steps.Options{Actor: witness.System, Started: a.start, Intercept: a.call, Unfilled: a.unfilled,
			Hooks: engine.Hooks{Bounds: bounds, Pace: a.pace, Blank: a.checkRedirects, Loaded: a.enter, Closing: a.finish,
				Page: func(page *browser.Context) { a.page, a.cart.page = page, page }}})
	if err != nil {
		return audit.Report{}, err
	}
	run, err := history.Run(db, id)
	if err != nil {
		return audit.Report{}, err
	}
	report := mask.Deep(e.Masker(), a.judge(run))
	_, err = e.Record(run.Scope, witness.System, record.Audited{Report: report})
	return report, err
}

// scenario is the pack, changed so that a tool's error stops no other, and accuses nobody until the audit has judged it.
func (a *auditor) scenario() *scenarios.Scenario {
	s := *a.pack
	s.Steps, s.Given = slices.Clone(s.Steps), slices.Clone(s.Given)
	for i := range s.Steps {
		s.Steps[i].Optional = true
	}
	for i := range s.Given {
		s.Given[i].Severity = witness.Warning // start holds the store to the critical ones
	}
	if a.Password != "" {
		s.Secrets = append(slices.Clone(s.Secrets), a.Password)
	}
	return &s
}

func (a *auditor) judge(run *board.Run) audit.Report {
	e := a.evidence
	e.Subject = audit.Subject{RunID: run.Run, Origin: cmp.Or(a.origin, originOf(a.pack.Site)),
		Pack: a.pack.Name, Variant: a.variant, Started: run.Started}
	e.Attempts = slices.DeleteFunc(slices.Clone(e.Attempts), func(step audit.Attempt) bool { return step.Tool == "" })
	e.Findings = slices.DeleteFunc(slices.Clone(run.Findings), func(f witness.Finding) bool { return f.Hint == reportHint })
	return e.Judge()
}

// reportHint marks the finding that carries the audit's verdict into its run.
const reportHint = "the audit's report says more"

var findingClasses = map[audit.Class]witness.Class{audit.FailedOutright: witness.ToolExecutionError,
	audit.Absent: witness.MissingExpectedTool}

// finish empties the cart, and keeps the run from passing where the audit does not.
func (a *auditor) finish(s *engine.Session) {
	a.evidence.Cart = a.cart.empty(context.Background(), s)
	a.noteCheckout(s)
	if err := a.takeBlockedMove(s); err != nil {
		s.Find(witness.Finding{Class: witness.HarnessError, Severity: witness.Critical, Message: err.Error(),
			Hint: problem.Hint(err)})
	}
	var report audit.Report
	var verdict witness.Verdict
	s.View(func(run *board.Run) { report, verdict = a.judge(run), witness.VerdictOf(run.Findings) })
	if report.Verdict == witness.Passed || verdict == witness.Failed || verdict == report.Verdict {
		return
	}
	first := report.Problems[0]
	finding := witness.Finding{Class: witness.ObservationUnavailable, Severity: witness.Critical,
		Message: first.Detail, Hint: reportHint}
	if first.Verdict == witness.Failed {
		finding.Class = witness.AssertionMismatch
	}
	if len(first.Tools) > 0 {
		finding.Tool, finding.Message = first.Tools[0], first.Tools[0]+": "+first.Detail
		tool := report.Tools[slices.IndexFunc(report.Tools, func(t audit.Tool) bool { return t.Name == finding.Tool })]
		finding.Class = cmp.Or(findingClasses[tool.Class], finding.Class)
	}
	s.Find(finding)
}

// noteCheckout puts a blocked checkout down to the latest call, since a tool may navigate after it has answered.
func (a *auditor) noteCheckout(s *engine.Session) {
	path := a.takeCheckout(s)
	if path == "" {
		return
	}
	finding := witness.Finding{Class: witness.ForbiddenTool, Severity: witness.Critical,
		Message: "the page went for checkout at " + path + ", which was blocked"}
	if a.last != nil {
		a.last.Checkout, finding.Tool, finding.CallID = path, a.last.Tool, a.last.Call
	}
	s.Find(finding)
}
