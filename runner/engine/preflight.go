package engine

import (
	"context"

	"crosscheck/witness"
)

// Preflight checks a call ahead of its time, if its tool is registered already. A rejection is recorded as its result.
func (s *Session) Preflight(call Intent) (rejected bool, err error) {
	tool, registered := s.tools.find(call.Tool)
	if !registered {
		return false, nil
	}
	_, refusal := s.access.admit(call, tool)
	if refusal == nil || refusal.Code != witness.CodeInvalidArguments {
		return false, nil
	}
	s.tools.learnArguments(call.ToolCall)
	c, err := s.recordIntent(call, true)
	if err != nil {
		return true, err
	}
	c.refuse(refusal)
	c.cancel()
	_, err = c.Answer(context.Background())
	return true, err
}

// WouldWrite reports whether a call would be sent now, to a tool that is not hinted read-only.
func (s *Session) WouldWrite(call Intent) bool {
	tool, registered := s.tools.find(call.Tool)
	if !registered {
		return false
	}
	_, refusal := s.access.admit(call, tool)
	return refusal == nil && !tool.Hints.ReadOnly
}
