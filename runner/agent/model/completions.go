package model

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"crosscheck/witness/value"
)

// completionsChat speaks chat completions, as Gemini, Ollama, llama.cpp and most gateways do.
type completionsChat struct {
	client   *Client
	messages []value.Value
	usedIDs  map[string]bool
}

func newCompletionsChat(c *Client, system string) *completionsChat {
	chat := &completionsChat{client: c, usedIDs: map[string]bool{}}
	if system != "" {
		chat.messages = append(chat.messages, message("system", system))
	}
	return chat
}

func (c *completionsChat) Tell(content string) {
	c.messages = append(c.messages, message("user", content))
}

func (c *completionsChat) Answer(results []Result) {
	for _, result := range results {
		c.messages = append(c.messages, message("tool", result.Text).With("tool_call_id", value.Text(result.ID)))
	}
}

func (c *completionsChat) Next(ctx context.Context, tools []Tool, maxTokens int) (Reply, error) {
	request := value.ObjectOf(text("model", c.client.model), list("messages", c.messages), list("tools", c.declare(tools)))
	response, err := c.send(ctx, request, value.Int(maxTokens))
	if err != nil {
		return Reply{}, err
	}
	choices := response.Get("choices").Items()
	if len(choices) == 0 {
		return Reply{}, c.client.failure(checkBaseURL, errors.New("its answer is no chat completion"))
	}
	said, usage := choices[0].Get("message"), response.Get("usage")
	input := count(usage.Get("prompt_tokens"))
	// Gemini counts its thinking in the total alone.
	output := max(count(usage.Get("completion_tokens")), count(usage.Get("total_tokens"))-input)
	refusal := said.Get("refusal").Str()
	reply := Reply{Text: cmp.Or(prose(said.Get("content")), refusal), Usage: Usage{input, output}}
	switch reason := strings.ToLower(choices[0].Get("finish_reason").Str()); {
	case reason == "length":
		reply.Ending = CutOff
	case refusal != "" || strings.HasPrefix(reason, "content_filter"):
		reply.Ending = Refused
	case strings.Contains(reason, "malformed_function_call"):
		reply.Ending = Garbled
	case reason == "error" || said.Kind() != value.Object:
		return reply, c.client.failure(tryLater, errors.New("it failed while answering"))
	default:
		// Some servers say "stop" beside tool calls, so the calls decide.
		reply.Calls = c.keep(said)
	}
	return reply, nil
}

// send posts a request under the name for the token limit that the endpoint takes, and learns it from a refusal.
func (c *completionsChat) send(ctx context.Context, request, limit value.Value) (value.Value, error) {
	const path, newField = "/chat/completions", "max_completion_tokens"
	if !c.client.newTokenField.Load() {
		response, err := c.client.post(ctx, path, request.With("max_tokens", limit))
		if !refusedWith(err, newField) {
			return response, err
		}
		c.client.newTokenField.Store(true)
	}
	return c.client.post(ctx, path, request.With(newField, limit))
}

func (c *completionsChat) declare(tools []Tool) []value.Value {
	declared := make([]value.Value, len(tools))
	for i, tool := range tools {
		if c.client.provider == gemini && tool.Schema.Get("properties").Len() == 0 {
			tool.Schema = value.Value{} // Gemini may refuse an object with no properties
		}
		declared[i] = value.ObjectOf(text("type", "function"), value.Field("function",
			value.ObjectOf(text("name", tool.Name), optional("description", tool.Description),
				value.Field("parameters", tool.Schema))))
	}
	return declared
}

// keep adds the model's message to the conversation, and returns its calls.
func (c *completionsChat) keep(said value.Value) []Call {
	var calls []Call
	var echoes []value.Value
	for _, asked := range said.Get("tool_calls").Items() {
		function := asked.Get("function")
		call := callOf(c.uniqueID(asked.Get("id").Str()), cmp.Or(function.Get("name").Str(), "unnamed"),
			function.Get("arguments"))
		calls = append(calls, call)
		// Local servers parse the history's arguments, so malformed ones go back as none.
		function = value.ObjectOf(text("name", call.Name), text("arguments", call.Arguments.Or(value.ObjectOf()).String()))
		echoes = append(echoes,
			withReasoning(value.ObjectOf(text("id", call.ID), text("type", "function"),
				value.Field("function", function)), asked))
	}
	// Ollama refuses null content, and Gemini has no use for an empty part.
	content := text("content", prose(said.Get("content")))
	if c.client.provider == gemini && len(calls) > 0 {
		content = optional("content", content.Value.Str())
	}
	c.messages = append(c.messages,
		withReasoning(value.ObjectOf(text("role", "assistant"), content, list("tool_calls", echoes)), said))
	return calls
}

// withReasoning copies what a server needs back to go on thinking. Gemini's thought signatures are in extra_content.
func withReasoning(echo, original value.Value) value.Value {
	for _, key := range []string{"extra_content", "reasoning", "reasoning_content", "reasoning_details"} {
		if kept := original.Get(key); kept.Kind() != value.Null {
			echo = echo.With(key, kept)
		}
	}
	return echo
}

// uniqueID replaces an id that a local server left out or repeated.
func (c *completionsChat) uniqueID(id string) string {
	for n := len(c.usedIDs); id == "" || c.usedIDs[id]; n++ {
		id = "call_" + strconv.Itoa(n)
	}
	c.usedIDs[id] = true
	return id
}
