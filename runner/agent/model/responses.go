package model

import (
	"context"
	"errors"
	"slices"
	"strings"

	"crosscheck/witness/value"
)

// responsesChat speaks OpenAI's Responses API. It has OpenAI store nothing, so each request holds the whole conversation.
type responsesChat struct {
	client *Client
	system string
	items  []value.Value
}

func (c *responsesChat) Tell(content string) { c.items = append(c.items, message("user", content)) }

func (c *responsesChat) Answer(results []Result) {
	for _, result := range results {
		c.items = append(c.items,
			value.ObjectOf(text("type", "function_call_output"), text("call_id", result.ID), text("output", result.Text)))
	}
}

func (c *responsesChat) Next(ctx context.Context, tools []Tool, maxTokens int) (Reply, error) {
	const lowestLimit = 16
	declared := make([]value.Value, len(tools))
	for i, tool := range tools {
		// Strict mode would make the model fill in every optional argument.
		declared[i] = value.ObjectOf(text("type", "function"), text("name", tool.Name),
			optional("description", tool.Description),
			value.Field("parameters", tool.Schema), value.Field("strict", value.Boolean(false)))
	}
	response, err := c.send(ctx,
		value.ObjectOf(text("model", c.client.model), optional("instructions", c.system), list("input", c.items),
			list("tools", declared), value.Field("max_output_tokens", value.Int(max(maxTokens, lowestLimit))),
			value.Field("store", value.Boolean(false))))
	if err != nil {
		return Reply{}, err
	}
	output, usage := response.Get("output"), response.Get("usage")
	if output.Kind() != value.List {
		return Reply{}, c.client.failure(checkBaseURL, errors.New("its answer is no response"))
	}
	said, refused := saidIn(output.Items())
	reply := Reply{Text: said, Usage: Usage{count(usage.Get("input_tokens")), count(usage.Get("output_tokens"))}}
	switch status := response.Get("status").Str(); {
	case refused || response.Get("incomplete_details").Get("reason").Str() == "content_filter":
		reply.Ending = Refused
	case status == "incomplete":
		reply.Ending = CutOff
	case status != "completed" && status != "":
		return reply, c.client.failure(tryLater, errors.New("it failed while answering"))
	default:
		reply.Calls = c.keep(output.Items())
	}
	return reply, nil
}

// send asks for the model's reasoning in a form that can be sent back, unless the model has refused that.
func (c *responsesChat) send(ctx context.Context, request value.Value) (value.Value, error) {
	const path = "/responses"
	if !c.client.noReasoning.Load() {
		response, err := c.client.post(ctx, path,
			request.With("include", value.ListOf(value.Text("reasoning.encrypted_content"))))
		if !refusedWith(err, "encrypted content is not supported") {
			return response, err
		}
		c.client.noReasoning.Store(true)
	}
	return c.client.post(ctx, path, request)
}

func saidIn(output []value.Value) (said string, refused bool) {
	var parts []string
	for _, item := range output {
		for _, part := range item.Get("content").Items() {
			switch part.Get("type").Str() {
			case "output_text":
				parts = append(parts, part.Get("text").Str())
			case "refusal":
				parts, refused = append(parts, part.Get("refusal").Str()), true
			}
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n")), refused
}

// keep adds the model's items to the conversation, reasoning included, and returns its calls.
func (c *responsesChat) keep(output []value.Value) []Call {
	// Reasoning that came without its content would be looked up by id, as would the items that followed it.
	unstored := func(item value.Value) bool {
		return item.Get("type").Str() == "reasoning" && item.Get("encrypted_content").Str() == ""
	}
	anonymous := slices.ContainsFunc(output, unstored)
	var calls []Call
	for _, item := range slices.DeleteFunc(slices.Clone(output), unstored) {
		if item.Get("type").Str() == "function_call" {
			call := callOf(item.Get("call_id").Str(), item.Get("name").Str(), item.Get("arguments"))
			calls = append(calls, call)
			item = item.With("arguments", value.Text(call.Arguments.Or(value.ObjectOf()).String()))
		}
		if anonymous && item.Get("type").Str() != "reasoning" {
			item = item.With("id", value.Value{})
		}
		c.items = append(c.items, item)
	}
	return calls
}

// compatibleChat starts in chat completions, and moves to the Responses API if the first refusal points there,
// as that of a gateway in front of OpenAI does.
type compatibleChat struct {
	Chat
	// other is nil once the first turn has settled the protocol.
	other *responsesChat
}

func (c *compatibleChat) Tell(content string) {
	c.Chat.Tell(content)
	if c.other != nil {
		c.other.Tell(content)
	}
}

func (c *compatibleChat) Next(ctx context.Context, tools []Tool, maxTokens int) (Reply, error) {
	reply, err := c.Chat.Next(ctx, tools, maxTokens)
	other := c.other
	if c.other = nil; other == nil || !refusedWith(err, "v1/responses") {
		return reply, err
	}
	other.client.responses.Store(true)
	c.Chat = other
	return other.Next(ctx, tools, maxTokens)
}
