package mcpserver

import (
	"testing"

	"crosscheck/runner/agent"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

func TestAFloodOfCallsIsRefused(t *testing.T) {
	source := &Local{Registry: agent.Registry{{Spec: agent.Spec{Name: "known"}}}}
	for n := range 100 * callsPerSecond {
		if code := source.Call(t.Context(), "other", value.Value{}).Value.Get("code").Str(); code == string(witness.CodeBusy) {
			if n < callsPerSecond {
				t.Errorf("call %d was refused", n)
			}
			return
		}
	}
	t.Error("no call was refused")
}
