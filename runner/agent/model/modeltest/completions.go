package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// completions is OpenAI's POST /v1/chat/completions.
type completions struct{}

// errUseResponses fails no test, since a client cannot know what stands behind a gateway.
var errUseResponses = errors.New("function tools are not supported for this model in /v1/chat/completions; use /v1/responses")

type completionsMessage struct {
	Role      string
	Content   content
	CallID    string `json:"tool_call_id"`
	ToolCalls []struct {
		ID, Type string
		Function struct {
			Name      string
			Arguments *string
		}
	} `json:"tool_calls"`
}

func (completions) key(header http.Header) string {
	if key, bearer := strings.CutPrefix(header.Get("Authorization"), "Bearer "); bearer {
		return key
	}
	return ""
}

func (c completions) read(_ http.Header, body []byte) (Turn, error) {
	var request struct {
		Model    string
		OldLimit *int `json:"max_tokens"`
		NewLimit *int `json:"max_completion_tokens"`
		Messages []completionsMessage
		Tools    []struct {
			Type     string
			Function struct {
				Name       string
				Parameters *schema
			}
		}
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return Turn{}, err
	}
	turn := Turn{Model: request.Model}
	if limit := cmp.Or(request.OldLimit, request.NewLimit); limit != nil {
		if turn.MaxTokens = *limit; *limit < 1 || request.OldLimit != nil && request.NewLimit != nil {
			return turn, errors.New("the token limit is below 1, or is given twice")
		}
	}
	if len(request.Messages) == 0 || request.Tools != nil && len(request.Tools) == 0 {
		return turn, errors.New("messages or tools is an empty array")
	}
	for _, tool := range request.Tools {
		if tool.Type != "function" {
			return turn, fmt.Errorf("tool %q is no function", tool.Function.Name)
		}
		if parameters := tool.Function.Parameters; parameters != nil {
			if err := parameters.check(tool.Function.Name, openAIRule); err != nil {
				return turn, err
			}
		}
		turn.Tools = append(turn.Tools, tool.Function.Name)
	}
	if len(request.Tools) > 0 && (strings.HasPrefix(request.Model, "gpt-5.6") || strings.HasPrefix(request.Model, "gpt-6")) {
		return turn, errUseResponses
	}
	var open unanswered
	for i, m := range request.Messages {
		if err := c.readMessage(m, &turn, &open); err != nil {
			return turn, fmt.Errorf("messages[%d]: %w", i, err)
		}
	}
	return turn, open.check()
}

func (completions) readMessage(m completionsMessage, turn *Turn, open *unanswered) error {
	if m.Content == nil && len(m.ToolCalls) == 0 || m.ToolCalls != nil && len(m.ToolCalls) == 0 {
		return errors.New("content is missing, or tool_calls is an empty array")
	}
	if m.Role == "tool" {
		turn.Results = append(turn.Results, m.Content.text())
		return open.answer(m.CallID)
	}
	if err := open.check(); err != nil {
		return err
	}
	switch m.Role {
	case "system", "developer":
		turn.System += m.Content.text()
	case "user":
		turn.Task = cmp.Or(turn.Task, m.Content.text())
	case "assistant":
		for i, call := range m.ToolCalls {
			if call.ID != callID("call", turn.Number, i) || call.Type != "function" || call.Function.Name == "" ||
				call.Function.Arguments == nil {
				return fmt.Errorf("call %q is not as the model made it", call.ID)
			}
			*open = append(*open, call.ID)
		}
		turn.Number++
	default:
		return fmt.Errorf("there is no role %q", m.Role)
	}
	return nil
}

func (completions) said(turn Turn, a Answer) (message object, reason string) {
	message, reason = object{"role": "assistant", "content": nil, "refusal": nil}, "stop"
	if a.Refused {
		message["refusal"] = cmp.Or(a.Text, "I cannot help with that.")
	} else if a.Text != "" {
		message["content"] = a.Text
	}
	var calls []object
	for i, call := range a.Calls {
		calls = append(calls, object{"index": i, "id": callID("call", turn.Number, i), "type": "function",
			"function": object{"name": call.Name, "arguments": cmp.Or(call.Arguments, "{}")}})
		message["tool_calls"], reason = calls, "tool_calls"
	}
	if a.CutOff {
		reason = "length"
	}
	return message, reason
}

func (completions) wrap(kind string, turn Turn, a Answer, choice object) object {
	return object{"id": callID("chatcmpl", turn.Number, 0), "object": kind, "created": 1,
		"model": turn.Model, "choices": []object{choice},
		"usage": object{"prompt_tokens": a.InputTokens, "completion_tokens": a.OutputTokens,
			"total_tokens": a.InputTokens + a.OutputTokens}}
}

func (c completions) reply(turn Turn, a Answer) object {
	message, reason := c.said(turn, a)
	return c.wrap("chat.completion", turn, a, object{"index": 0, "message": message, "finish_reason": reason})
}

func (c completions) events(turn Turn, a Answer) string {
	message, reason := c.said(turn, a)
	chunk := c.wrap("chat.completion.chunk", turn, a, object{"index": 0, "delta": message, "finish_reason": reason})
	return "data: " + encode(chunk) + "\n\ndata: [DONE]\n\n"
}

func (completions) failure(status int, message string) object {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return object{"error": object{"message": message, "type": kind, "param": nil, "code": nil}}
}
