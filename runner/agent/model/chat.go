package model

import (
	"context"

	"crosscheck/witness/value"
)

// MaxReplyTokens is the most that one reply may take, its reasoning included.
const MaxReplyTokens = 8192

// Usage is tokens as the provider counts them. It is zero from a server that reports none.
type Usage struct{ InputTokens, OutputTokens int }

// Tool is a tool as a model is offered it.
type Tool struct {
	Name, Description string
	Schema            value.Value
}

// Call is a model's request to use a tool.
type Call struct {
	ID, Name string
	// Arguments is an object, unless Malformed says why there is none.
	Arguments value.Value
	Malformed string
}

// Result answers the call of that id.
type Result struct {
	ID, Text string
	Failed   bool
}

// Ending is how a reply came to end.
type Ending int

// The endings. Only a Complete reply has calls.
const (
	Complete Ending = iota
	CutOff
	Refused
	// Garbled is a reply whose tool call the provider could not read, and dropped.
	Garbled
)

// Reply is one turn of the model's.
type Reply struct {
	Text   string
	Calls  []Call
	Ending Ending
	Usage  Usage
}

// Chat is a conversation, kept in its provider's own form so that signed reasoning goes back as it came.
type Chat interface {
	// Next gets the model's turn. Its error wraps ctx's only if the provider had not failed by then.
	Next(ctx context.Context, tools []Tool, maxTokens int) (Reply, error)
	// Answer gives the results of all the last reply's calls.
	Answer(results []Result)
	// Tell adds a user's message.
	Tell(text string)
}

// Chat starts a conversation. The system prompt may be empty.
func (c *Client) Chat(system, prompt string) Chat {
	var chat Chat
	switch {
	case c.provider == anthropic:
		chat = &messagesChat{client: c, system: system}
	case c.atOpenAI() || c.responses.Load():
		chat = &responsesChat{client: c, system: system}
	default:
		chat = &compatibleChat{newCompletionsChat(c, system), &responsesChat{client: c, system: system}}
	}
	chat.Tell(prompt)
	return chat
}

// callOf reads arguments, which come as an object, as JSON in a string, or for a tool that takes none as nothing.
func callOf(id, name string, arguments value.Value) Call {
	call := Call{ID: id, Name: name}
	if text := arguments.Str(); !blank(text) {
		var err error
		if arguments, err = value.Parse([]byte(text)); err != nil {
			call.Malformed = "the arguments are not valid JSON: " + err.Error()
			return call
		}
	} else if arguments.Kind() == value.String {
		arguments = value.Value{}
	}
	switch arguments.Kind() {
	case value.Object:
		call.Arguments = arguments
	case value.Absent, value.Null:
		call.Arguments = value.ObjectOf()
	default:
		call.Malformed = "the arguments are not a JSON object"
	}
	return call
}
