package engine

import (
	"fmt"
	"testing"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func TestARetryIsFoundInARunOfAnyLength(t *testing.T) {
	var h history
	for n := range 2 * judgedCalls {
		id := witness.EvidenceID(fmt.Sprint("e", n))
		h.addCall(judge.Call{FromStep: true, CallEnded: record.CallEnded{CallID: id, Status: witness.StatusOK},
			ToolCall: witness.ToolCall{Tool: "add",
				Arguments: value.MustParse(fmt.Sprintf(`{"id": %d, "item": {"a": 1, "b": 2}}`, n))}})
		retry := witness.ToolCall{Tool: "add",
			Arguments: value.MustParse(fmt.Sprintf(`{"item": {"b": 2e0, "a": 1}, "id": %d.0}`, n/2))}
		for _, key := range []string{"id", scenarios.SameArguments} {
			if first, since := h.lastLike(retry, key); first.CallID != witness.EvidenceID(fmt.Sprint("e", n/2)) ||
				len(since) != n-n/2 {
				t.Fatalf("after %s, by %s: %q, and %d calls since", id, key, first.CallID, len(since))
			}
		}
		retry.Tool = "remove"
		if first, _ := h.lastLike(retry, "id"); first.CallID != "" {
			t.Fatalf("a call of another tool repeats %s", first.CallID)
		}
	}
}
