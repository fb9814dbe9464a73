package engine_test

import (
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
