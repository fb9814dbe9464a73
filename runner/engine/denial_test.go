package engine_test

import (
	"strings"
	"testing"

	"crosscheck/runner/agent"
	"crosscheck/runner/agent/pagetools"
)

func TestTheReasonForADenialIsRecordedAndReachesTheAgent(t *testing.T) {
	const reason = "ask the customer first"
	denying := func(tool, arguments, ends string) func(shop) {
		return func(s shop) {
			call, request := s.Start(tool, arguments), s.Request()
			s.must(s.Controls.DenyWithReason(request.ID, reason))
			result := pagetools.Present(s.engine.Engine, agent.Caller{Session: s.ID}, s.ends(call, ends, 0), nil)
			if !strings.HasSuffix(result.Message, "; their reason: "+reason) {
				s.t.Errorf("the agent is told %q", result.Message)
			}
			s.Until("the request has ended", func() bool { return request.End != nil })
			if request.End.Reason != reason {
				s.t.Errorf("the ledger has %+v", request.End)
			}
		}
	}
	inShops(t, map[string]func(shop){
		"a call":       denying("pay", "{}", "denied DENIED"),
		"a held write": denying("peek", "{}", "denied DENIED"),
		"a dialog":     denying("ask", "{}", "error"),
		"a form":       denying("book", `{"guest": "Ann"}`, "denied DENIED"),
	})
}
