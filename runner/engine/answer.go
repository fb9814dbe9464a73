package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
	"crosscheck/witness/reply"
)

const cancelTimeout = time.Second

func (s *Session) timeout() time.Duration {
	return cmp.Or(s.Scenario.Timeout, scenarios.DefaultTimeout)
}

// awaitAnswer waits for the tool. A call that gets no answer is cancelled in the page, and never sent again.
func (s *Session) awaitAnswer(c *Call) browser.Answer {
	if c.lost != nil {
		return browser.Answer{Ending: browser.NoAnswer, Message: c.lost.Error()}
	}
	for patience := s.timeout(); patience > 0 && c.ctx.Err() == nil; patience = c.timeLeftAfterDialog(s.timeout()) {
		waiting, cancel := context.WithTimeout(c.ctx, patience)
		answer, err := c.invocation.Wait(waiting)
		cancel()
		if err == nil {
			return answer
		}
	}
	why := fmt.Sprintf("none came within %s", s.timeout())
	if c.ctx.Err() != nil {
		why = "it was cancelled"
	}
	s.cancelInPage(c)
	return browser.Answer{Ending: browser.NoAnswer, Message: why}
}

func (s *Session) cancelInPage(c *Call) {
	cancelling, cancel := context.WithTimeout(context.Background(), cancelTimeout)
	defer cancel()
	_ = c.invocation.Cancel(cancelling) // the outcome is unknown either way
}

func (c *Call) timeLeftAfterDialog(timeout time.Duration) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dialogsOpen > 0 {
		return timeout
	}
	return time.Until(c.dialogClosed.Add(timeout))
}

// interpret reads a tool's answer as a result.
func (s *Session) interpret(tool witness.Tool, answer browser.Answer) record.CallEnded {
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
		if reason, failed := s.saysFailed(tool, reply.Of(answer.Reply)); failed {
			ended.Status, ended.Message = witness.StatusError, reason
		}
	}
	return ended
}

// saysFailed reports whether a reply is a refusal, by its shape or by the scenario's fails_when.
func (s *Session) saysFailed(tool witness.Tool, said reply.Reply) (reason string, failed bool) {
	failure := said.Failure
	if tool.Hints.ReadOnly {
		failure = said.ReadFailure
	}
	if reason, failed = failure(); failed {
		return reason, true
	}
	for _, refusal := range s.resolve(s.policyOf(tool.Name).FailsWhen) {
		if refusal.Describes(said) {
			return escape.Clip(said.Unwrapped().PlainStart(300), 300), true
		}
	}
	return "", false
}
