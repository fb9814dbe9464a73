package engine

import (
	"crosscheck/runner/browser"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
	"crosscheck/witness/reply"
)

// replyReader tells a tool's success from its failure.
type replyReader struct {
	scenario  *scenarios.Scenario
	variables *Variables
}

// interpret reads a tool's answer as a result.
func (r *replyReader) interpret(tool witness.Tool, answer browser.Answer) record.CallEnded {
	ended := record.CallEnded{Status: witness.StatusOK, Reply: answer.Reply, Message: answer.Message, Route: tool.Route,
		LatencyMS: float64(answer.Latency.Microseconds()) / 1000}
	switch answer.Ending {
	case browser.Threw:
		ended.Status = witness.StatusError
	case browser.Refused:
		ended.Status, ended.Code = witness.StatusRejected, witness.CodeInvalidArguments
		ended.Message = "the browser refused the arguments of " + tool.Name + ": " + answer.Message
	case browser.NoAnswer:
		ended.Status = witness.StatusUnknown
	case browser.AwaitingSubmit:
		ended.Status, ended.Message = witness.StatusAwaitingSubmit, "the form is filled in and waits for a person to submit it"
	case browser.Navigated:
		// The reply is the next page's JSON-LD, which says nothing of success.
		if answer.Message != "" {
			ended.Status = witness.StatusError
		}
	case browser.Replied:
		if reason, failed := r.saysFailed(tool, reply.Of(answer.Reply)); failed {
			ended.Status, ended.Message = witness.StatusError, reason
		}
	}
	return ended
}

// saysFailed reports whether a reply is a refusal, by its shape or by the scenario's fails_when.
func (r *replyReader) saysFailed(tool witness.Tool, said reply.Reply) (reason string, failed bool) {
	failure := said.Failure
	if tool.Hints.ReadOnly {
		failure = said.ReadFailure
	}
	if reason, failed = failure(); failed {
		return reason, true
	}
	for _, refusal := range r.variables.resolve(policyOf(r.scenario, tool.Name).FailsWhen) {
		if refusal.Describes(said) {
			return escape.Clip(said.Unwrapped().PlainStart(300), 300), true
		}
	}
	return "", false
}
