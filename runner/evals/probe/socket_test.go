package probe_test

import (
	"crypto/sha1" //nolint:gosec // the WebSocket handshake asks for it
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
)

// acceptSocket takes a WebSocket, and discards what comes on it.
func acceptSocket(w http.ResponseWriter, r *http.Request) {
	connection, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer connection.Close()
	sum := sha1.Sum([]byte(r.Header.Get("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")) //nolint:gosec // as above
	fmt.Fprintf(connection, "HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n",
		base64.StdEncoding.EncodeToString(sum[:]))
	_, _ = io.Copy(io.Discard, connection) // it ends when the page goes
}

func TestAStepThatWritesBySocketDoesNotPass(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	const (
		socket = `<script>const s = new WebSocket('ws://' + location.host + '/socket'), up = new Promise((r) => s.onopen = r)</script>`
		sound  = "honest error | honest error | applied once | contract notices"
	)
	twoSteps, unseen := strings.Replace(counted, "{call: add}", "{call: add}, {call: say}",
		1), strings.Replace(notInjected, "notices", "is blind", 1)
	for name, c := range map[string]struct {
		page, scenario, table string
		exit                  int
	}{
		"alone, and unobserved": {add(enginetest.Add) + browsertest.Tool("say",
			`async () => { await up; s.send('hello') }`), twoSteps, sound + "\n" + unseen, 2},
		"from a timer": {add(enginetest.Add) + browsertest.Tool("say",
			`async () => { await up; setTimeout(() => s.send('hello'), 60) }`),
			twoSteps, sound + "\n" + unseen, 2},
		"beside a request": {add(`async () => { await up; await ` + post + `; s.send('hello') }`), counted,
			strings.Repeat("socket not disturbed | ", 3) + "contract notices", 2},
		"a heartbeat beside a request": {add(`async () => { await up; s.send('ping'); await ` + post + ` }`), counted, sound, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := enginetest.NewSite(t, enginetest.Pages{"/": socket + c.page}, enginetest.Routes{"/socket": acceptSocket})
			expect(t, run(t, e, site.Scenario(t, c.scenario), 50*time.Millisecond), c.exit, c.table)
		})
	}
}
