package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// responses is OpenAI's POST /v1/responses. It stores nothing. Keys and failures are those of chat completions.
type responses struct{ completions }

type responsesItem struct {
	Type, ID, Role, Name string
	Content, Output      content
	CallID               string `json:"call_id"`
	Arguments            *string
	Encrypted            string `json:"encrypted_content"`
}

type responsesTool struct {
	Type, Name string
	Parameters *schema
	// Tools are those of a namespace. A Turn and a Call name one as NAMESPACE__NAME.
	Tools []responsesTool
}

func (r responses) read(_ http.Header, body []byte) (Turn, error) {
	var request struct {
		Model, Instructions string
		Limit               *int `json:"max_output_tokens"`
		Input               []responsesItem
		Tools               []responsesTool
		Messages            json.RawMessage
		OldLimit            json.RawMessage `json:"max_tokens"`
	}
	err := json.Unmarshal(body, &request)
	turn := Turn{Model: request.Model, System: request.Instructions, namespaces: map[string]string{}}
	if request.Limit != nil {
		turn.MaxTokens = *request.Limit
	}
	switch {
	case err != nil:
		return turn, err
	case len(request.Input) == 0 || request.Messages != nil || request.OldLimit != nil:
		return turn, errors.New("input is missing, or a parameter of chat completions is given")
	case request.Limit != nil && *request.Limit < 16:
		return turn, errors.New("max_output_tokens is below 16")
	}
	if err := r.readTools(request.Tools, "", &turn); err != nil {
		return turn, err
	}
	var open unanswered
	speaking := false
	for i, item := range request.Input {
		own := item.Type == "reasoning" || item.Type == "function_call" || item.Role == "assistant"
		if own && !speaking {
			err = open.check()
			turn.Number++
		}
		speaking = own
		if err := cmp.Or(err, r.readItem(item, &turn, &open)); err != nil {
			return turn, fmt.Errorf("input[%d]: %w", i, err)
		}
	}
	return turn, open.check()
}

func (r responses) readTools(tools []responsesTool, namespace string, turn *Turn) error {
	for _, tool := range tools {
		var err error
		switch name := strings.TrimPrefix(namespace+"__"+tool.Name, "__"); tool.Type {
		case "namespace":
			err = r.readTools(tool.Tools, tool.Name, turn)
		case "function":
			turn.Tools, turn.namespaces[name] = append(turn.Tools, name), namespace
			if tool.Parameters != nil {
				err = tool.Parameters.check(name, openAIRule)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (responses) readItem(item responsesItem, turn *Turn, open *unanswered) error {
	switch cmp.Or(item.Type, "message") {
	case "reasoning":
		if item.Encrypted != "sealed_"+item.ID {
			return fmt.Errorf("item %q is not stored, and its encrypted content cannot be verified", item.ID)
		}
	case "function_call":
		if item.CallID != callID("call", turn.Number-1, len(*open)) || item.Name == "" || item.Arguments == nil {
			return fmt.Errorf("call %q is not as the model made it", item.CallID)
		}
		*open = append(*open, item.CallID)
	case "function_call_output":
		turn.Results = append(turn.Results, item.Output.text())
		return open.answer(item.CallID)
	case "message":
		switch item.Role {
		case "user":
			turn.Task = cmp.Or(turn.Task, item.Content.text())
		case "system", "developer":
			turn.System += item.Content.text()
		case "assistant":
		default:
			return fmt.Errorf("there is no role %q", item.Role)
		}
	default:
		return fmt.Errorf("there is no item of type %q", item.Type)
	}
	return nil
}

func (responses) output(turn Turn, a Answer) []object {
	output := []object{}
	if id := callID("rs", turn.Number, 0); a.Thinks {
		output = append(output,
			object{"type": "reasoning", "id": id, "summary": []object{}, "encrypted_content": "sealed_" + id})
	}
	part := object{"type": "output_text", "text": a.Text, "annotations": []object{}}
	if a.Refused {
		part = object{"type": "refusal", "refusal": cmp.Or(a.Text, "I cannot help with that.")}
	}
	if a.Text != "" || a.Refused {
		output = append(output,
			object{"type": "message", "id": callID("msg", turn.Number, 0), "role": "assistant", "status": "completed",
				"content": []object{part}})
	}
	for i, call := range a.Calls {
		item := object{"type": "function_call", "id": callID("fc", turn.Number, i), "call_id": callID("call", turn.Number, i),
			"name": call.Name, "arguments": cmp.Or(call.Arguments, "{}"), "status": "completed"}
		if namespace := turn.namespaces[call.Name]; namespace != "" {
			item["namespace"], item["name"] = namespace, strings.TrimPrefix(call.Name, namespace+"__")
		}
		output = append(output, item)
	}
	return output
}

func (r responses) reply(turn Turn, a Answer) object {
	response := object{"id": callID("resp", turn.Number, 0), "object": "response", "model": turn.Model,
		"status": "completed", "error": nil,
		"output": r.output(turn, a),
		"usage": object{"input_tokens": a.InputTokens, "output_tokens": a.OutputTokens,
			"total_tokens": a.InputTokens + a.OutputTokens}}
	if a.CutOff {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	return response
}

func (r responses) events(turn Turn, a Answer) string {
	response := r.reply(turn, a)
	stream := event("response.created", object{"response": object{"id": response["id"], "status": "in_progress"}})
	for i, item := range r.output(turn, a) {
		stream += event("response.output_item.done", object{"output_index": i, "item": item})
	}
	return stream + event(fmt.Sprint("response.", response["status"]), object{"response": response})
}
