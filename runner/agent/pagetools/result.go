package pagetools

import (
	"fmt"
	"slices"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/judge"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
	"crosscheck/witness/report"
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
	CallID   witness.EvidenceID `json:"call_id"`
	Tool     string             `json:"tool"`
	Status   witness.Status     `json:"status"`
	Code     witness.Code       `json:"code,omitempty"`
	Message  string             `json:"message,omitempty"`
	Findings []witness.Finding  `json:"findings"`
	Next     string             `json:"next"`
	Reply    value.Value        `json:"reply"`
	Changes  []value.Change     `json:"changes"`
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
	r := mask.Deep(masker, CallResult{CallID: result.CallID, Tool: result.Tool, Status: result.Status, Code: result.Code,
		Message: result.Message, Findings: result.Findings, Changes: result.Changes, Effects: result.Effects})
	r.Reply = r.clip(masker.Reply(result.Reply), replyCharacters)
	r.Changes, r.Storage = report.List(r.clipChanges(r.Changes)), r.clipChanges(r.Storage)
	r.Requests, r.ConsoleErrors = first(&r, r.Requests), first(&r, r.ConsoleErrors)
	r.Findings = report.List(first(&r, r.Findings))
	for i, f := range r.Findings {
		r.Findings[i].Said, r.Findings[i].Expected, r.Findings[i].Seen =
			r.clip(f.Said, valueCharacters), r.clip(f.Expected, valueCharacters), r.clip(f.Seen, valueCharacters)
	}
	r.Next = e.Next(caller.Session).String()
	if r.Status == witness.StatusPending || r.Status == witness.StatusRunning {
		r.Next += fmt.Sprintf("; agent: call wait_for_call with call_id %s", r.CallID)
	}
	if unrecorded != nil {
		r.Next = "operator: " + problem.Sentence(unrecorded)
	}
	return r
}

func (r *CallResult) clip(v value.Value, characters int) value.Value {
	text := v.Plain()
	if short := escape.Clip(text, characters); len(short) != len(text) {
		r.Clipped = true
		return value.Text(short)
	}
	return v
}

func (r *CallResult) clipChanges(changes []value.Change) []value.Change {
	changes = first(r, changes)
	for i, change := range changes {
		changes[i].Before, changes[i].After = r.clip(change.Before, valueCharacters), r.clip(change.After, valueCharacters)
	}
	return changes
}

func first[T any](r *CallResult, items []T) []T {
	r.Clipped = r.Clipped || len(items) > mostListed
	return slices.Clone(items[:min(len(items), mostListed)])
}
