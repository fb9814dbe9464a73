package modeltest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// messages is Anthropic's POST /v1/messages.
type messages struct{}

func (messages) key(header http.Header) string { return header.Get("X-Api-Key") }

func (m messages) read(header http.Header, body []byte) (Turn, error) {
	var request struct {
		Model     string
		MaxTokens int `json:"max_tokens"`
		System    content
		Messages  []struct {
			Role    string
			Content content
		}
		Tools []struct {
			Name   string
			Schema schema `json:"input_schema"`
		}
	}
	err := json.Unmarshal(body, &request)
	turn := Turn{Model: request.Model, System: request.System.text(), MaxTokens: request.MaxTokens}
	switch {
	case err != nil:
		return turn, err
	case header.Get("Anthropic-Version") != "2023-06-01":
		return turn, errors.New("the anthropic-version header is required")
	case request.MaxTokens < 1 || len(request.Messages) == 0:
		return turn, errors.New("max_tokens and messages are required")
	}
	for _, tool := range request.Tools {
		if err := tool.Schema.check(tool.Name, anthropicRule); err != nil {
			return turn, err
		}
		turn.Tools = append(turn.Tools, tool.Name)
	}
	signatures := signaturesOf(body)
	turn.signature = signatures[len(request.Messages)]
	var open unanswered
	for i, message := range request.Messages {
		switch {
		case len(message.Content) == 0:
			err = fmt.Errorf("the content of a %s message is empty", message.Role)
		case message.Role == "user":
			err = m.readUser(message.Content, &turn, &open)
		case message.Role == "assistant":
			err = cmp.Or(open.check(), m.readAssistant(message.Content, &turn, &open))
		default:
			err = fmt.Errorf("there is no role %q", message.Role)
		}
		for _, b := range message.Content {
			if b.Type == "text" && strings.TrimSpace(b.Text) == "" {
				err = errors.New("a text block is blank")
			}
			if b.Type == "thinking" && b.Signature != signatures[i] {
				err = errors.New("the thinking block is bound to a different conversation")
			}
		}
		if err != nil {
			return turn, fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	return turn, open.check()
}

// signaturesOf returns the signature that thinking has in each message, and in the next. It binds the thinking to the
// system prompt, the tools and the earlier messages.
func signaturesOf(body []byte) []string {
	var request struct {
		System, Tools json.RawMessage
		Messages      []json.RawMessage
	}
	_ = json.Unmarshal(body, &request) // read has checked it
	signatures := []string{fmt.Sprintf("%x", sha256.Sum256(slices.Concat(request.System, request.Tools)))}
	for i, message := range request.Messages {
		signatures = append(signatures, fmt.Sprintf("%x", sha256.Sum256(append([]byte(signatures[i]), message...))))
	}
	return signatures
}

// readUser wants a result for every call, before any other block.
func (messages) readUser(blocks content, turn *Turn, open *unanswered) error {
	turn.Task = cmp.Or(turn.Task, blocks.text())
	for _, b := range blocks {
		if b.Type != "tool_result" {
			if err := open.check(); err != nil {
				return err
			}
			continue
		}
		if err := open.answer(b.ToolUseID); err != nil {
			return err
		}
		turn.Results = append(turn.Results, b.Content.text())
	}
	return open.check()
}

func (messages) readAssistant(blocks content, turn *Turn, open *unanswered) error {
	for _, b := range blocks {
		if b.Type != "tool_use" {
			continue
		}
		if b.ID != callID("toolu", turn.Number, len(*open)) || b.Name == "" || !bytes.HasPrefix(b.Input, []byte("{")) {
			return fmt.Errorf("call %q is not as the model made it, or its input is no object", b.ID)
		}
		*open = append(*open, b.ID)
	}
	turn.Number++
	return nil
}

func (messages) said(turn Turn, a Answer) (blocks []object, reason string) {
	blocks, reason = []object{}, "end_turn"
	if a.Thinks {
		blocks = append(blocks, object{"type": "thinking", "thinking": "", "signature": turn.signature})
	}
	if a.Text != "" {
		blocks = append(blocks, object{"type": "text", "text": a.Text})
	}
	for i, call := range a.Calls {
		use := object{"type": "tool_use", "id": callID("toolu", turn.Number, i), "name": call.Name, "input": call.Arguments}
		if input := []byte(cmp.Or(call.Arguments, "{}")); json.Valid(input) {
			use["input"] = json.RawMessage(input)
		}
		blocks, reason = append(blocks, use), "tool_use"
	}
	switch {
	case a.CutOff:
		reason = "max_tokens"
	case a.Refused:
		reason = "refusal"
	}
	return blocks, reason
}

func (m messages) reply(turn Turn, a Answer) object {
	blocks, reason := m.said(turn, a)
	return object{"id": callID("msg", turn.Number, 0), "type": "message", "role": "assistant",
		"model": turn.Model, "content": blocks,
		"stop_reason": reason, "stop_sequence": nil,
		"usage": object{"input_tokens": a.InputTokens, "output_tokens": a.OutputTokens}}
}

func (m messages) events(turn Turn, a Answer) string {
	var stream strings.Builder
	emit := func(kind string, data object) { stream.WriteString(event(kind, data)) }
	start := m.reply(turn, Answer{InputTokens: a.InputTokens})
	start["stop_reason"] = nil
	emit("message_start", object{"message": start})
	blocks, reason := m.said(turn, a)
	for i, b := range blocks {
		delta := object{"type": "text_delta", "text": a.Text}
		switch b["type"] {
		case "text":
			b["text"] = ""
		case "thinking":
			b["signature"], delta = "", object{"type": "signature_delta", "signature": turn.signature}
		default:
			call := a.Calls[i-len(blocks)+len(a.Calls)]
			b["input"], delta = object{}, object{"type": "input_json_delta", "partial_json": call.Arguments}
		}
		emit("content_block_start", object{"index": i, "content_block": b})
		emit("content_block_delta", object{"index": i, "delta": delta})
		emit("content_block_stop", object{"index": i})
	}
	emit("message_delta",
		object{"delta": object{"stop_reason": reason, "stop_sequence": nil}, "usage": object{"output_tokens": a.OutputTokens}})
	emit("message_stop", object{})
	return stream.String()
}

var errorTypes = map[int]string{400: "invalid_request_error", 401: "authentication_error",
	402: "billing_error", 403: "permission_error",
	404: "not_found_error", 413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error"}

func (messages) failure(status int, message string) object {
	return object{"type": "error", "error": object{"type": cmp.Or(errorTypes[status], "api_error"), "message": message}}
}
