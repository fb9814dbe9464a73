package pagetools_test

import (
	"strings"
	"testing"

	"crosscheck/runner/agent"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

func TestAReplyIsLimitedInCharactersNotBytes(t *testing.T) {
	e := enginetest.New(t, engine.Options{})
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("read", `() => '\u65e5'.repeat(20000)`)}, nil)
	live := e.Open(t, site.Scenario(t, "tools: {read: {access: allow}}"))
	result := pagetools.Tools(e.Engine, pagetools.DefaultHold).Call(enginetest.Context(t),
		agent.Caller{Actor: witness.Agent, Session: live.ID}, pagetools.CallTool, value.MustParse(`{"name": "read"}`)).Value
	if reply := result.Get("reply").Str(); reply != strings.Repeat("日", 20000) {
		t.Errorf("the reply has %d bytes, and clipped is %s", len(reply), result.Get("clipped"))
	}
}
