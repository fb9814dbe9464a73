package engine

import (
	"context"
	"slices"
	"sync"

	"crosscheck/runner/browser"
	"crosscheck/runner/observe"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// screenshots takes one picture of the page, at the run's first critical finding.
type screenshots struct {
	scenario  *scenarios.Scenario
	history   *history
	tab       *Tab
	variables *Variables

	// deliver is nil if no picture is wanted.
	deliver func(png []byte)
	once    sync.Once
}

// ScreenshotAtFailure has the page handed to take at the run's first critical finding. Call it before the first call.
func (s *Session) ScreenshotAtFailure(take func(png []byte)) { s.screenshots.deliver = take }

func (sc *screenshots) takeIfFailed(findings []witness.Finding) {
	if sc.deliver == nil || witness.VerdictOf(findings) == witness.Passed {
		return
	}
	sc.once.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*observe.ReadTimeout)
		defer cancel()
		primary, _ := witness.Primary(findings)
		if png, err := sc.tab.page.Screenshot(ctx, sc.subjectsOf(primary)...); err == nil {
			sc.deliver(png)
		}
	})
}

// subjectsOf lists the parts of the page that a finding may be about, the likeliest first: what its check reads, what
// its call changed, text that shows the wrong value or names an argument, and what the calls before it changed.
func (sc *screenshots) subjectsOf(f witness.Finding) (subjects []browser.Subject) {
	path, err := value.ParsePath(f.Path)
	for _, o := range sc.scenario.Observe {
		if err == nil && o.Name == path.Root() && (o.Kind == scenarios.ObserveDOM || o.Kind == scenarios.ObserveDOMAll) {
			if selector, err := vars.Text(o.Target, sc.variables.Lookup(), vars.InSelector); err == nil {
				subjects = append(subjects, browser.Subject{Selector: selector, All: o.Kind == scenarios.ObserveDOMAll})
			}
		}
	}
	changedBy := func(call judge.Call) {
		for _, change := range call.Effects.Page {
			if change.Selector != "" && change.Frame == "" {
				subjects = append(subjects, browser.Subject{Selector: change.Selector})
			}
		}
	}
	calls, named := sc.history.run().Calls, []value.Value{f.Seen}
	if i := slices.IndexFunc(calls, func(c judge.Call) bool { return c.CallID == f.CallID }); i >= 0 {
		changedBy(calls[i])
		for _, argument := range calls[i].Arguments.Members() {
			named = append(named, argument.Value)
		}
	}
	for _, v := range named {
		if v.Kind() == value.String || v.Kind() == value.Number {
			subjects = append(subjects, browser.Subject{Text: v.Plain()})
		}
	}
	for _, call := range slices.Backward(calls) {
		changedBy(call)
	}
	return subjects
}
