package agent

import (
	"cmp"
	"context"

	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Arguments past this size are refused by every tool, and are not worth keeping.
const loggedArgumentBytes = 64 << 10

// Logged returns the registry with each use entered in the ledger, reads and refusals too. Each result is masked, and
// gets that entry's id as its call_id and the session's guidance as its next, unless it has its own. Claims are
// no step of a session, so their tools do not get its guidance.
func (r Registry) Logged(e *engine.Engine) Registry {
	logged := make(Registry, len(r))
	for i, tool := range r {
		logged[i] = tool
		logged[i].handle = func(ctx context.Context, caller Caller, arguments value.Value) (Result, error) {
			session, err := e.Session(caller.Session)
			// The use is entered afterwards, when it could no longer be refused.
			if err = cmp.Or(err, e.RoomFor(caller.Actor)); err != nil {
				return Result{}, err
			}
			result, err := tool.handle(ctx, caller, arguments)
			acted := record.AgentActed{ToolCall: witness.ToolCall{Tool: tool.Name}}
			if len(arguments.String()) <= loggedArgumentBytes {
				acted.Arguments = arguments
			}
			if err != nil {
				result = Refused(err)
				acted.Code, acted.Message = witness.Code(result.Value.Get("code").Str()), err.Error()
			}
			entry, err := session.Record(caller.Actor, acted)
			if err != nil {
				return Result{}, err
			}
			shown := e.Masker().Value(result.Value)
			next := "agent: go on with your task"
			if tool.Toolset != Claims {
				next = e.Next(caller.Session).String()
			}
			result.Value = shown.With("call_id", shown.Get("call_id").Or(value.Text(string(entry.ID())))).
				With("next", shown.Get("next").Or(value.Text(next)))
			return result, nil
		}
	}
	return logged
}
