package model

import (
	"net/http"
	"strings"
	"testing"

	"crosscheck/runner/agent/model/modeltest"
)

// These addresses are compared as text. Nothing is sent to them.
func TestOnlyOpenAIItselfStartsWithTheResponsesAPI(t *testing.T) {
	for spec, want := range map[string]bool{"openai:m": true, "openai:m@https://eu.api.openai.com/v1": true,
		"openai:m@https://api.openai.com.a.test": false, "gemini:m": false, "ollama:m": false} {
		c, err := Parse(spec, withKeys)
		if err != nil {
			t.Fatal(err)
		}
		if _, got := c.Chat("", "task").(*responsesChat); got != want {
			t.Errorf("%s: %v", spec, got)
		}
	}
}

func TestReasoningGoesBackAndNothingIsStored(t *testing.T) {
	const unsealed = `{"status":"completed","output":[{"type":"reasoning","id":"rs_1"},
		{"type":"function_call","id":"fc_1","call_id":"call_t1n0","name":"add","arguments":"{}"}]}`
	chat := scripted(t, openAIResponses, func(turn modeltest.Turn) modeltest.Answer {
		return []modeltest.Answer{{Thinks: true, Calls: []modeltest.Call{{Name: "add"}}}, {Body: unsealed},
			{Text: turn.Body}}[turn.Number]
	}).Chat("", "task")
	for range 2 {
		chat.Answer([]Result{{ID: next(t, chat).Calls[0].ID, Text: "done"}})
	}
	reply, err := chat.Next(t.Context(), tools, 1)
	for part, want := range map[string]bool{"sealed_rs_t0n0": true, `"store":false`: true,
		`"strict":false`: true, "rs_1": false, "fc_1": false} {
		if err != nil || strings.Contains(reply.Text, part) != want {
			t.Errorf("%s should be there: %v; sent %s, %v", part, want, reply.Text, err)
		}
	}
}

func TestAModelWithNoReasoningIsAskedForItOnce(t *testing.T) {
	refusals := 0
	c := scripted(t, openAIResponses, func(turn modeltest.Turn) modeltest.Answer {
		if strings.Contains(turn.Body, `"include"`) {
			refusals++
			return modeltest.Answer{Status: http.StatusBadRequest, Text: "Encrypted content is not supported with this model."}
		}
		return modeltest.Answer{Text: "hello"}
	})
	for range 2 {
		if reply := next(t, c.Chat("", "task")); reply.Text != "hello" || refusals != 1 {
			t.Errorf("got %+v after %d refusals", reply, refusals)
		}
	}
}

func TestThinkingIsKeptUntilTheToolsChange(t *testing.T) {
	chat := scripted(t, anthropic, func(turn modeltest.Turn) modeltest.Answer {
		if got, want := strings.Count(turn.Body, `"signature"`), []int{0, 1, 0, 1}[turn.Number]; got != want {
			t.Errorf("turn %d has %d thinking blocks, not %d", turn.Number, got, want)
		}
		return modeltest.Answer{Thinks: true, Calls: []modeltest.Call{{Name: "add"}}}
	}).Chat("rules", "task")
	others := []Tool{{Name: "pay", Schema: tools[0].Schema}}
	for _, offered := range [][]Tool{tools, tools, others, others} {
		reply, err := chat.Next(t.Context(), offered, 50)
		if err != nil {
			t.Fatal(err)
		}
		chat.Answer([]Result{{ID: reply.Calls[0].ID, Text: "done"}})
	}
}
