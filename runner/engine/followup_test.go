package engine_test

import (
	"slices"
	"strings"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
)

func TestAConsoleSeesWhatAPageDoesAfterItsReply(t *testing.T) {
	site := enginetest.NewSite(t, enginetest.Pages{
		"/": browsertest.Tool("go", `() => { setTimeout(() => history.pushState(0, '', '/later'), 150); return 'ok' }`),
	}, nil)
	live := enginetest.New(t, engine.Options{Attended: true}).Open(t, site.Scenario(t, "tools: {go: {access: allow}}"))
	live.Result(live.Start("go", "{}"))
	live.Until("the new address", func() bool {
		return strings.HasSuffix(live.Run().State.Reading("page").Value.Get("url").Str(), "/later")
	})
}

func TestAnAgentHearsOfALateFailureWithItsNextResult(t *testing.T) {
	site := enginetest.NewSite(t, enginetest.Pages{"/": "<p id=p></p>" + browsertest.Tool("look", enginetest.Lie) +
		browsertest.Tool("save",
			`() => { p.textContent = 'Saved'; setTimeout(() => fetch('/fail', {method: 'POST'}), 1000); return 'ok' }`),
	}, nil)
	live := enginetest.New(t, engine.Options{Allow: []string{"save", "look"}}).Open(t, site.Scenario(t, ""))
	saved := live.Result(live.Start("save", "{}"))
	live.Until("the call has its request and its finding", func() bool {
		call := live.Run().Call(saved.CallID)
		return call != nil && len(call.Effects.Requests) == 1 && len(call.Findings) == 1
	})
	for _, want := range []int{1, 0} {
		if overdue := live.Result(live.Start("look", "{}")).Overdue; len(overdue) != want ||
			want == 1 && overdue[0].CallID != saved.CallID {
			t.Errorf("the agent hears of %+v, want %d about the first call", overdue, want)
		}
	}
}

func TestAConsoleWithNoObserverIsShownThePage(t *testing.T) {
	site := enginetest.NewSite(t,
		enginetest.Pages{"/": "<h1 id=h>Cart</h1>" + browsertest.Tool("go", `() => { h.textContent = 'Paid' }`)}, nil)
	live := enginetest.New(t, engine.Options{Attended: true}).Open(t, site.Scenario(t, "tools: {go: {access: allow}}"))
	live.Until("the page", func() bool { return live.Run() != nil && slices.Contains(live.Run().Page.Lines, `heading "Cart"`) })
	live.Result(live.Start("go", "{}"))
	live.Until("its new heading", func() bool { return slices.Contains(live.Run().Page.Lines, `heading "Paid"`) })
}
