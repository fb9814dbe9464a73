package engine_test

import (
	"net/http"
	"testing"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
)

func TestAWriteThatFollowsTheReplyOrLooksLikeAReadIsBlocked(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	for name, body := range map[string]string{
		"timer after a change": `out.textContent = 'found'; setTimeout(() => ` + post + `, 700)`,
		"socket that opens":    `const s = new WebSocket(socket.url); s.onopen = () => s.send('add')`,
		"new worker":           `new Worker(URL.createObjectURL(new Blob(['fetch("' + location.origin + '/add", {method: "POST"})'])))`,
		"word ping":            `send('{"add": "ping pong ball"}')`,
		"empty message":        `send('')`,
		"ping with data":       `send('{"type": "ping", "add": "one mug and one teapot"}')`,
		"digit":                `send('7')`,
		"mutation after comma": `await fetch('/add', {method: 'POST', body: '{"query": "query A { n }, mutation B { add }", "operationName": "B"}'})`,
	} {
		t.Run(name, func(t *testing.T) {
			site, writes := readOnlySite(t, body, "")
			live := e.Open(t, site.Scenario(t, ""))
			if result := live.Result(live.Start("peek", "{}")); writes() != 0 || result.Code != witness.CodeNobodyToAsk {
				t.Errorf("%d writes; %s: %s", writes(), result.Status, result.Message)
			}
		})
	}
}

func TestAWriteByADebounceThatThePageAlsoUsesIsHeld(t *testing.T) {
	t.Parallel()
	const debounce = `<script>let timer, dirty, runs = 0, used; const wasUsed = new Promise((done) => used = done);
		const save = () => dirty ? ` + post + ` : ++runs < 2 ? touch() : used();
		const touch = () => Promise.resolve().then(() => { clearTimeout(timer); timer = setTimeout(save, 20) }); touch()</script>`
	site, writes := readOnlySite(t, `await wasUsed; dirty = true; touch()`, debounce)
	live := enginetest.New(t, engine.Options{Attended: true}).Open(t, site.Scenario(t, ""))
	live.Start("peek", "{}")
	if request := live.Request(); request.Write.Method != http.MethodPost || writes() != 0 {
		t.Errorf("asked about %s after %d writes", request.Write, writes())
	}
}
