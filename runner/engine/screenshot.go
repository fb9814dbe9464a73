package engine

import (
	"context"
	"slices"

	"crosscheck/runner/browser"
	"crosscheck/runner/observe"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// ScreenshotAtFailure has the page handed to take at the run's first critical finding. Call it before the first call.
func (s *Session) ScreenshotAtFailure(take func(png []byte)) { s.screenshot = take }

func (s *Session) shootIfFailed(findings []witness.Finding) {
	if s.screenshot == nil || witness.VerdictOf(findings) == witness.Passed {
		return
	}
	s.shoot.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*observe.ReadTimeout)
		defer cancel()
		primary, _ := witness.Primary(findings)
		if png, err := s.page.Screenshot(ctx, s.subjectsOf(primary)...); err == nil {
			s.screenshot(png)
		}
	})
}

// subjectsOf lists the parts of the page that a finding may be about, the likeliest first: what its check reads, what
// its call changed, text that shows the wrong value or names an argument, and what the calls before it changed.
func (s *Session) subjectsOf(f witness.Finding) (subjects []browser.Subject) {
	path, err := value.ParsePath(f.Path)
	for _, o := range s.Scenario.Observe {
		if err == nil && o.Name == path.Root() && (o.Kind == scenarios.ObserveDOM || o.Kind == scenarios.ObserveDOMAll) {
			if selector, err := vars.Text(o.Target, s.Lookup(), vars.InSelector); err == nil {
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
	calls, named := s.history.run().Calls, []value.Value{f.Seen}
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
