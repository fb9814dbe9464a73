package pagetools

import (
	"fmt"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/judge"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/reply"
	"crosscheck/witness/report"
	"crosscheck/witness/saw"
	"crosscheck/witness/value"
)

// Clients cut results at about 25,000 tokens, and would cut the findings with them.
const (
	replyCharacters = 24_000
	valueCharacters = 300
	mostListed      = 30
)

// CallResult is a call as an agent gets it.
type CallResult struct {
	CallID  witness.EvidenceID `json:"call_id"`
	Tool    string             `json:"tool"`
	Status  witness.Status     `json:"status"`
	Code    witness.Code       `json:"code,omitempty"`
	Message string             `json:"message,omitempty"`
	// Saw is all that was seen in one line. Changes holds only what the scenario's observers saw.
	Saw      string            `json:"saw,omitempty"`
	Findings []witness.Finding `json:"findings"`
	// EarlierFindings are about the agent's earlier calls, and came to light after their results.
	EarlierFindings []witness.Finding `json:"earlier_findings,omitempty"`
	Next            string            `json:"next"`
	Reply           value.Value       `json:"reply"`
	Changes         []value.Change    `json:"changes"`
	witness.Effects
	// Clipped says that the ledger has more than fits here.
	Clipped bool `json:"clipped,omitempty"`
}

// Failed implements agent.Failer.
func (r CallResult) Failed() bool {
	return r.Status == witness.StatusError || r.Status == witness.StatusRejected || r.Status == witness.StatusDenied
}

// Present masks a call's result and cuts it to what an agent can take. unrecorded says why the ledger lacks it.
func Present(e *engine.Engine, caller agent.Caller, result judge.Call, unrecorded error) CallResult {
	masker := e.Masker()
	var state witness.Observation
	if session, err := e.Session(caller.Session); err == nil {
		state, _ = session.State().Seen()
	}
	// Masking comes first, since a secret that has been cut is no longer recognised.
	call := board.CallOf(mask.Deep(masker, record.CallEnded{Status: result.Status, Message: result.Message,
		Findings: result.Findings, Changes: result.Changes, Effects: result.Effects}), state)
	replies, lists := saw.Limit{Characters: replyCharacters}, saw.Limit{Items: mostListed, Characters: valueCharacters}
	seen := lists.Seen(call.Seen())
	r := CallResult{CallID: result.CallID, Tool: result.Tool, Status: result.Status, Code: result.Code, Message: call.Message,
		Saw: call.Saw(), Changes: report.List(seen.Changes), Effects: seen.Effects,
		Reply: replies.Value(masker.Reply(reply.Of(result.Reply).Unwrapped()))}
	clipped := func(f witness.Finding) witness.Finding {
		f.Said, f.Expected, f.Seen = lists.Value(f.Said), lists.Value(f.Expected), lists.Value(f.Seen)
		return f
	}
	r.Findings = report.List(saw.First(&lists, call.Findings, clipped))
	r.EarlierFindings = saw.First(&lists, mask.Deep(masker, result.Overdue), clipped)
	r.Clipped = replies.Cut || lists.Cut
	r.Next = e.Next(caller.Session).String()
	if r.Status == witness.StatusPending || r.Status == witness.StatusRunning {
		r.Next += fmt.Sprintf("; agent: call wait_for_call with call_id %s", r.CallID)
	}
	if unrecorded != nil {
		r.Next = "operator: " + problem.Sentence(unrecorded)
	}
	return r
}
