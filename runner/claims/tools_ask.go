// The agent tool ask_operator.

package claims

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/escape"
)

// OperatorActions are the things that only an operator does and that need no draft of their own, each with its words.
var OperatorActions = map[string]string{
	"reset_session":         "reset the session",
	"allow_tool":            "allow or disallow a tool for the session",
	"cancel_call":           "cancel a call",
	"record_scenario":       "record the session as a scenario",
	"focus_fork":            "focus a fork",
	"open_incident":         "open or reopen an incident",
	"set_completion_policy": "change the incident's completion policy",
	"ask_model":             "ask the policy's model about a claim",
	"revoke_credential":     "rotate or revoke a credential",
	"start_agent":           "give the built-in agent a task",
}

var operatorActionNames = strings.Join(slices.Sorted(maps.Keys(OperatorActions)), ", ")

type askInput struct {
	Action string `json:"action"`
	Reason string `json:"reason" jsonschema:"what exactly, and why"`
}

type askResult struct {
	Status string `json:"status"`
	Next   string `json:"next"`
}

func askOperator(_ context.Context, r toolCall, in askInput) (askResult, error) {
	words, known := OperatorActions[in.Action]
	if !known {
		return askResult{}, engine.Refuse(witness.CodeInvalidArguments, "action is one of %s", operatorActionNames)
	}
	r.live.Note(witness.Warning,
		fmt.Sprintf("%s asks you to %s. In its words: %s", r.Actor, words, escape.Clip(in.Reason, MaxStatementBytes)))
	return askResult{"draft", "operator: decide whether to " + words}, nil
}
