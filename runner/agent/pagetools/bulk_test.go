package pagetools_test

import (
	"fmt"
	"strings"
	"testing"

	"crosscheck/runner/agent"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

func TestABulkyReplyLeavesMemoryAndCanStillBeAskedFor(t *testing.T) {
	e := enginetest.New(t, engine.Options{})
	site := enginetest.NewSite(t,
		enginetest.Pages{"/": `<script>document.modelContext.registerTool({name: 'read', description: 'Reads.',
		annotations: {readOnlyHint: true}, execute: ({n}) => 'call ' + n + ' word'.repeat(100000)})</script>`}, nil)
	live, tools := e.Open(t, site.Scenario(t, "")), pagetools.Tools(e.Engine, pagetools.DefaultHold)
	use := func(tool, format string, argument any) value.Value {
		caller := agent.Caller{Actor: witness.Agent, Session: live.ID}
		return tools.Call(enginetest.Context(t), caller, tool, value.MustParse(fmt.Sprintf(format, argument))).Value
	}
	var ids []string
	for n := range 4 {
		ids = append(ids, use("call_page_tool", `{"name":"read","arguments":{"n":%d}}`, n).Get("call_id").Str())
	}
	if e.Call(witness.EvidenceID(ids[0])) != nil {
		t.Error("the first call is still held")
	}
	for n, id := range ids {
		if again := use("wait_for_call", `{"call_id":%q}`, id); !strings.HasPrefix(again.Get("reply").Str(),
			fmt.Sprintf("call %d word", n)) {
			t.Errorf("call %d is now %.200s", n, again)
		}
	}
}
