package steps_test

import (
	"net/http"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine/enginetest"
)

func TestAnObserverThatAsksByPOSTDoesNotProlongWithin(t *testing.T) {
	late := enginetest.Routes{"/asked": func() http.HandlerFunc {
		const readings = 12 // these take more than twice the check's within
		asked := make(chan struct{}, readings)
		return func(w http.ResponseWriter, _ *http.Request) {
			select {
			case asked <- struct{}{}:
				enginetest.Answer(http.StatusOK, `{"n": 0}`)(w, nil)
			default:
				enginetest.Answer(http.StatusOK, `{"n": 1}`)(w, nil)
			}
		}
	}()}
	runAll(t, []runCase{{name: "it gives up in time", routes: late, want: "failed: ok", findings: found("false success like"),
		page: liking("") + browsertest.Tool("count", `async () => (await fetch('/asked', {method: 'POST'})).json()`,
			"annotations: {readOnlyHint: true}"),
		scenario: "observe: {it: {tool: count}}\nsteps: [{call: like, expect: {path: it.n, equals: 1, within: 300ms}}]"}})
}
