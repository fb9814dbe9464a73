package model

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"crosscheck/runner/agent/model/modeltest"
	"crosscheck/witness/value"
)

var tools = []Tool{{Name: "add", Description: "Adds.",
	Schema: value.MustParse(`{"type":"object","properties":{"n":{"type":"number"}}}`)}}

func next(t *testing.T, chat Chat) Reply {
	t.Helper()
	reply, err := chat.Next(t.Context(), tools, 50)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestEveryCallOfATurnIsAnswered(t *testing.T) {
	inEveryProtocol(t, func(t *testing.T, provider string) {
		arguments := []string{`{"n":9007199254740993}`, `{"n":`, `[1]`, `null`, ` `}
		chat := scripted(t, provider, func(turn modeltest.Turn) (a modeltest.Answer) {
			if turn.Model != "m" || turn.System != "rules" || turn.Task != "task" || turn.MaxTokens != 50 ||
				!slices.Equal(turn.Tools, []string{"add"}) {
				t.Errorf("asked %+v", turn)
			}
			if turn.Number == 2 {
				return modeltest.Answer{Text: strings.Join(turn.Results, " ")}
			}
			for _, text := range arguments {
				a.Calls = append(a.Calls, modeltest.Call{Name: "add", Arguments: text})
			}
			return a
		}).Chat("rules", "task")
		for range 2 {
			var results []Result
			for _, call := range next(t, chat).Calls {
				result := Result{ID: call.ID, Text: "malformed", Failed: true}
				if call.Malformed == "" {
					result = Result{ID: call.ID, Text: call.Arguments.String()}
				}
				results = append(results, result)
			}
			chat.Answer(results)
		}
		const want = `{"n":9007199254740993} malformed malformed {} {}`
		if last := next(t, chat); last.Text != want+" "+want || len(last.Calls) > 0 || last.Ending != Complete {
			t.Errorf("got %+v", last)
		}
	})
}

func TestAnUnfinishedReplyHasNoCalls(t *testing.T) {
	inEveryProtocol(t, func(t *testing.T, provider string) {
		calls := []modeltest.Call{{Name: "add", Arguments: `{"n":1}`}}
		for want, answer := range map[Ending]modeltest.Answer{CutOff: {Calls: calls, CutOff: true},
			Refused: {Calls: calls, Refused: true}} {
			if reply := next(t, scripted(t, provider, always(answer)).Chat("", "task")); reply.Ending != want ||
				len(reply.Calls) > 0 || reply.Usage.InputTokens == 0 {
				t.Errorf("got %+v, want ending %d", reply, want)
			}
		}
	})
}

func TestOtherEndingsAndCounts(t *testing.T) {
	for _, c := range []struct {
		provider, body string
		ending         Ending
		usage          Usage
	}{
		{openAI, `{"choices":[{"finish_reason":"content_filter"}],"error":null}`, Refused, Usage{}},
		{gemini, `{"choices":[{"finish_reason":"function_call_filter: MALFORMED_FUNCTION_CALL"}]}`, Garbled, Usage{}},
		{gemini, `{"choices":[{"message":{}}],"usage":{"prompt_tokens":5,"completion_tokens":1,"total_tokens":30}}`,
			Complete, Usage{5, 25}},
		{openAI, `{"choices":[{"message":{}}],"usage":{"prompt_tokens":-5,"completion_tokens":1e99}}`, Complete, Usage{}},
		{anthropic, `{"content":[],"stop_reason":"model_context_window_exceeded"}`, CutOff, Usage{}},
		{anthropic, `{"content":[],"usage":{"input_tokens":1,"cache_read_input_tokens":2,"cache_creation_input_tokens":4,"output_tokens":3}}`, Complete, Usage{7, 3}},
	} {
		if reply := next(t, scripted(t, c.provider, always(modeltest.Answer{Body: c.body})).Chat("",
			"task")); reply.Ending != c.ending || reply.Usage != c.usage {
			t.Errorf("%s: got %+v", c.body, reply)
		}
	}
}

func TestTheModelsTurnGoesBackAsItsProviderWantsIt(t *testing.T) {
	for _, c := range []struct{ name, provider, body, want string }{
		{"thinking", anthropic,
			`{"stop_reason":"tool_use","content":[{"type":"redacted_thinking","data":"S"},{"type":"text","text":""},
			{"type":"tool_use","id":"toolu_t0n0","name":"add","input":{}}]}`,
			`[{"type":"redacted_thinking","data":"S"},{"type":"tool_use"`},
		{"thought signature", gemini,
			`{"choices":[{"finish_reason":"stop","message":{"tool_calls":[{"id":"call_t0n0","function":{"name":"add","arguments":"{}"},
			"extra_content":{"google":{"thought_signature":"S"}}}]}}]}`, `"extra_content":{"google":{"thought_signature":"S"}}`},
		{"arguments as an object", openAI,
			`{"choices":[{"message":{"tool_calls":[{"id":"call_t0n0","function":{"name":"add","arguments":{"n":1}}}]}}]}`,
			`"arguments":"{\"n\":1}"`},
	} {
		chat := scripted(t, c.provider, func(turn modeltest.Turn) modeltest.Answer {
			if turn.Number == 0 {
				return modeltest.Answer{Body: c.body}
			}
			return modeltest.Answer{Text: turn.Body}
		}).Chat("", "task")
		chat.Answer([]Result{{ID: next(t, chat).Calls[0].ID, Text: "done"}})
		if sent := next(t, chat).Text; !strings.Contains(sent, c.want) {
			t.Errorf("%s: sent %s", c.name, sent)
		}
	}
}

func TestMissingAndRepeatedIDsAreReplaced(t *testing.T) {
	const body = `{"choices":[{"message":{"tool_calls":[{"id":"call_1"},{"id":"call_1"},{},{}]}}]}`
	ids := map[string]bool{"": true}
	for _, call := range next(t, scripted(t, openAI, always(modeltest.Answer{Body: body})).Chat("", "task")).Calls {
		ids[call.ID] = true
	}
	if len(ids) != 5 {
		t.Errorf("got %v", ids)
	}
}

func TestTheTokenLimitsNewNameIsLearnedOnce(t *testing.T) {
	refusals := 0
	c := scripted(t, openAI, func(turn modeltest.Turn) modeltest.Answer {
		if strings.Contains(turn.Body, `"max_tokens"`) {
			refusals++
			return modeltest.Answer{Status: http.StatusBadRequest, Text: "Use 'max_completion_tokens' instead."}
		}
		return modeltest.Answer{OutputTokens: turn.MaxTokens}
	})
	for range 2 {
		if reply := next(t, c.Chat("", "task")); reply.Usage.OutputTokens != 50 || refusals != 1 {
			t.Errorf("got %+v after %d refusals", reply, refusals)
		}
	}
}
