package model

import (
	"context"
	"errors"
	"slices"

	"crosscheck/witness/value"
)

// messagesChat speaks Anthropic's messages.
type messagesChat struct {
	client   *Client
	system   string
	messages []value.Value
	// tools are those of the last request.
	tools string
}

func (c *messagesChat) Tell(content string) {
	c.messages = append(c.messages, message("user", content))
}

// Answer puts all results in one message, as the API requires.
func (c *messagesChat) Answer(results []Result) {
	blocks := make([]value.Value, len(results))
	for i, result := range results {
		blocks[i] = value.ObjectOf(text("type", "tool_result"), text("tool_use_id", result.ID), text("content", result.Text),
			value.Field("is_error", value.Boolean(result.Failed)))
	}
	c.add("user", blocks)
}

func (c *messagesChat) add(role string, blocks []value.Value) {
	if len(blocks) > 0 {
		c.messages = append(c.messages, value.ObjectOf(text("role", role), list("content", blocks)))
	}
}

func (c *messagesChat) Next(ctx context.Context, tools []Tool, maxTokens int) (Reply, error) {
	declared := make([]value.Value, len(tools))
	for i, tool := range tools {
		declared[i] = value.ObjectOf(text("name", tool.Name), optional("description", tool.Description),
			value.Field("input_schema", tool.Schema))
	}
	if now := value.ListOf(declared...).String(); now != c.tools {
		c.tools = now
		c.dropThinking()
	}
	response, err := c.client.post(ctx, "/v1/messages", value.ObjectOf(text("model", c.client.model),
		value.Field("max_tokens", value.Int(maxTokens)), optional("system", c.system),
		list("messages", c.messages), list("tools", declared)))
	if err != nil {
		return Reply{}, err
	}
	content, usage := response.Get("content"), response.Get("usage")
	if content.Kind() != value.List {
		return Reply{}, c.client.failure(checkBaseURL, errors.New("its answer is no message"))
	}
	input := count(usage.Get("input_tokens")) + count(usage.Get("cache_creation_input_tokens")) +
		count(usage.Get("cache_read_input_tokens"))
	reply := Reply{Text: prose(content), Usage: Usage{input, count(usage.Get("output_tokens"))}}
	switch response.Get("stop_reason").Str() {
	case "max_tokens", "model_context_window_exceeded":
		reply.Ending = CutOff
	case "refusal":
		reply.Ending = Refused
	default:
		reply.Calls = c.keep(content.Items())
	}
	return reply, nil
}

// dropThinking removes all thinking so far. A thinking block is bound to the tools that it was made with, and the API
// refuses a request that has it with others.
func (c *messagesChat) dropThinking() {
	earlier := c.messages
	c.messages = nil
	for _, m := range earlier {
		if m.Get("role").Str() != "assistant" {
			c.messages = append(c.messages, m)
			continue
		}
		c.add("assistant", slices.DeleteFunc(slices.Clone(m.Get("content").Items()), func(block value.Value) bool {
			return block.Get("type").Str() == "thinking" || block.Get("type").Str() == "redacted_thinking"
		}))
	}
}

// keep adds the model's blocks to the conversation, thinking included, and returns its calls.
func (c *messagesChat) keep(blocks []value.Value) []Call {
	var calls []Call
	var echoes []value.Value
	for _, block := range blocks {
		switch block.Get("type").Str() {
		case "text":
			if blank(block.Get("text").Str()) {
				continue // the API may send an empty block, and refuses to be sent one
			}
		case "tool_use":
			call := callOf(block.Get("id").Str(), block.Get("name").Str(), block.Get("input"))
			calls = append(calls, call)
			block = block.With("input", call.Arguments.Or(value.ObjectOf()))
		}
		echoes = append(echoes, block)
	}
	c.add("assistant", echoes)
	return calls
}
