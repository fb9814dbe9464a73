package modeltest

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// counting takes the failures that the server reports.
type counting struct {
	testing.TB
	failures atomic.Int32
}

func (c *counting) Errorf(string, ...any) { c.failures.Add(1) }

func TestOneFaultMakesARequestInvalid(t *testing.T) {
	const chat = `{"model":"m","tools":[{"type":"function","function":{"name":"add"}}],"messages":[{"role":"user","content":"task"},
		{"role":"assistant","tool_calls":[{"id":"call_t0n0","type":"function","function":{"name":"f","arguments":"{}"}}]}
		,{"role":"tool","tool_call_id":"call_t0n0","content":"r"}]}`
	const message = `{"model":"m","max_tokens":5,"tools":[{"name":"add","input_schema":{"type":"object"}}],"messages":[{"role":"user","content":"task"},
		{"role":"assistant","content":[{"type":"tool_use","id":"toolu_t0n0","name":"f","input":{}}]}
		,{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_t0n0","content":"r"}]}]}`
	const response = `{"model":"m","max_output_tokens":16,"tools":[{"type":"function","name":"add","parameters":{"type":"object"}}],
		"input":[{"role":"user","content":"task"},{"type":"reasoning","id":"rs_t0n0","encrypted_content":"sealed_rs_t0n0"},
		{"type":"function_call","call_id":"call_t0n0","name":"f","arguments":"{}"},{"type":"function_call_output","call_id":"call_t0n0","output":"r"}]}`
	watcher := &counting{TB: t}
	server := New(watcher, func(Turn) Answer { return Answer{} })
	post := func(path, body, version string, want int) {
		t.Helper()
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+path, strings.NewReader(body))
		request.Header = http.Header{"Content-Type": {"application/json"}, "Anthropic-Version": {version}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if reported := watcher.failures.Swap(0) > 0; response.StatusCode != want || reported != (want == http.StatusBadRequest) {
			t.Errorf("got %d, want %d: %s", response.StatusCode, want, body)
		}
	}
	for path, c := range map[string]struct {
		valid  string
		faults map[string]string
	}{
		"/v1/chat/completions": {chat,
			map[string]string{`"model":"m",`: ``, `"add"`: `"a.b"`, `"{}"`: `{}`, `call_t0n0`: `made_up`,
				`"tool_call_id":"call_t0n0"`: `"tool_call_id":"x"`, `"role":"tool"`: `"role":"user"`,
				chat[strings.LastIndex(chat, ",{"):]: `]}`}},
		"/v1/responses": {response,
			map[string]string{`:16`: `:15`, `"input"`: `"messages"`, `"name":"add",`: ``, `sealed_`: ``, `"{}"`: `{}`,
				response[strings.LastIndex(response, ",{"):]: `]}`,
				`"object"`:          `"object","properties":{"a":{"items":{"type":"array"}}}`,
				`{"type":"object"}`: `{"type":"object","properties":{"a":{"pattern":"(?!x)"}}}`,
				`"object"}`:         `"object","anyOf":[{}]}`}},
		"/v1/messages": {message,
			map[string]string{`"max_tokens":5,`: ``, `"task"`: `" "`, `"input":{}`: `"input":"{"`, `toolu_t0n0`: `made_up`,
				`"tool_use_id":"toolu_t0n0"`:               `"tool_use_id":"x"`,
				`{"type":"tool_result"`:                    `{"type":"text","text":"first"},{"type":"tool_result"`,
				`"object"`:                                 `"object","properties":{"a[b]":{}}`,
				`"object"}`:                                `"object","properties":{"a":{"items":[{}]}}}`,
				`{"type":"tool_use"`:                       `{"type":"thinking","signature":"another's"},{"type":"tool_use"`,
				message[strings.LastIndex(message, ",{"):]: `]}`}},
	} {
		post(path, c.valid, "2023-06-01", http.StatusOK)
		for right, wrong := range c.faults {
			post(path, strings.ReplaceAll(c.valid, right, wrong), "2023-06-01", http.StatusBadRequest)
		}
	}
	post("/v1/messages", message, "", http.StatusBadRequest)
	server.RequireKey("key")
	post("/v1/messages", message, "2023-06-01", http.StatusUnauthorized)
	post("/v1/chat/completions", chat, "", http.StatusUnauthorized)
}
