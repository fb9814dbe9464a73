// Package lint collects what lint needs to know of a page, and calls none of its tools.
package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/wake"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/lint"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
)

// DefaultWait is the usual Options.Wait.
const DefaultWait = 2 * time.Second

const (
	// Tools that are known to be missing are waited for this many times as long.
	missingFactor = 3
	// A page whose tools never stop changing is taken as it is after this many waits.
	restlessFactor = 5
	// A refusal may follow the last tool that is accepted.
	refusalGrace = 250 * time.Millisecond
	readLimit    = 20 * time.Second
)

// Options configure Lint.
type Options struct {
	Actor witness.Actor
	// Wait is how long the tools must stay the same to count as complete.
	Wait time.Duration
	// Baseline is the surface to compare with, or nil.
	Baseline []witness.Tool
	// Hooks guard the session.
	Hooks engine.Hooks
}

// examinedTab is what lint uses of a page. It cannot call a tool.
type examinedTab interface {
	Page(context.Context) (address, title string, err error)
	Navigate(ctx context.Context, address string) error
	AwaitStartup(context.Context)
	Tools() []browser.Tool
	WaitTool(ctx context.Context, name string) (browser.Tool, error)
	Survey(context.Context) (lint.Page, error)
	RecordAttempts(context.Context) error
	Attempts(context.Context) ([]lint.Attempt, error)
}

// Lint opens a scenario's site and judges its tools. The report is masked. An error means that it could not look.
func Lint(ctx context.Context, e *engine.Engine, scenario *scenarios.Scenario, options Options) (lint.Report, error) {
	var tab examinedTab
	options.Hooks.Page = func(opened *browser.Context) { tab = opened }
	session, err := e.Open(ctx, options.Actor, scenario, options.Hooks)
	if err != nil {
		return lint.Report{}, err
	}
	page, err := collect(ctx, e, tab, options)
	if err == nil {
		err = session.Login().WhyLoggedOut(ctx)
	}
	if ctx.Err() != nil {
		err = errors.New("lint was interrupted")
	}
	if err != nil {
		return lint.Report{}, cmp.Or(session.Abort(err), err)
	}
	report := lint.Check(page)
	report.Site = scenario.Site.Label
	if len(page.Tools) > 0 {
		session.View(func(run *board.Run) { report.ToolsAfterMS = run.Surface.AfterMS })
	}
	if options.Baseline != nil {
		// The baseline was masked when it was saved.
		report.Add(lint.Compare(options.Baseline, mask.Deep(e.Masker(), page.Tools)))
	}
	// The run must not read as a pass of the scenario, and its final checks could call a tool.
	session.Find(witness.Finding{Class: witness.ObservationUnavailable, Severity: witness.Critical,
		Message: "the site was opened for lint, which calls no tool and makes no check"})
	return mask.Deep(e.Masker(), report), session.Stop(scenario.Steps)
}

func collect(ctx context.Context, e *engine.Engine, tab examinedTab, options Options) (lint.Page, error) {
	awaitTools(ctx, tab, options.Baseline, missingFactor*options.Wait)
	if len(tab.Tools()) == 0 {
		tab.AwaitStartup(ctx)
	}
	awaitQuiet(ctx, e, tab, options.Wait)
	reading, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	page, err := tab.Survey(reading)
	if err != nil {
		return page, problem.New(fmt.Errorf("the page cannot be examined: %w", err),
			"check that the page loads in a browser")
	}
	// An address that works only once leaves the first load's facts to stand alone.
	page.Attempts, _ = attempts(reading, tab, page.Tools, missingFactor*options.Wait)
	return page, nil
}

// awaitTools waits for any tool, and for each of those expected.
func awaitTools(ctx context.Context, tab examinedTab, expected []witness.Tool, patience time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, tool := range append([]witness.Tool{{}}, expected...) {
		if _, err := tab.WaitTool(ctx, tool.Name); err != nil {
			return
		}
	}
}

// awaitQuiet waits until the tools have stayed the same for a while, since nothing says which is the last.
func awaitQuiet(ctx context.Context, e *engine.Engine, tab examinedTab, quiet time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, restlessFactor*quiet)
	defer cancel()
	timer := time.NewTimer(quiet)
	defer timer.Stop()
	tools := tab.Tools()
	if len(tools) == 0 {
		return
	}
	for {
		select {
		case <-e.ToolsChanged():
			if now := tab.Tools(); !slices.EqualFunc(tools, now, func(a, b browser.Tool) bool {
				return a.Registration == b.Registration
			}) {
				timer.Reset(quiet)
				tools = now
			}
		case <-timer.C:
			return
		case <-ctx.Done():
			return
		}
	}
}

// attempts loads the page a second time, to see what it asks of registerTool. The first load stays as users get it.
func attempts(ctx context.Context, tab examinedTab, tools []witness.Tool, patience time.Duration) ([]lint.Attempt, error) {
	url, _, err := tab.Page(ctx)
	if err != nil {
		return nil, err
	}
	if err := tab.RecordAttempts(ctx); err != nil {
		return nil, err
	}
	// Going straight to an address with a fragment would keep the document.
	for _, address := range []string{"about:blank", url} {
		if err := tab.Navigate(ctx, address); err != nil {
			return nil, err
		}
	}
	if len(tools) > 0 {
		awaitTools(ctx, tab, tools, patience)
	}
	wake.Sleep(ctx, min(refusalGrace, patience))
	return tab.Attempts(ctx)
}
