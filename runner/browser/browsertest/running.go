package browsertest

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/remote"
	"crosscheck/witness/value"
)

// Running is a full browser with a debugging port on loopback and none of Crosscheck's flags, as a person would have it.
type Running struct {
	// URL serves /json/version, and Socket is the browser's WebSocket.
	URL, Socket string

	t      testing.TB
	own    *websocket.Conn
	lastID int
}

// Start starts a browser on a blank tab, with further flags, until the test ends.
func Start(t testing.TB, flags ...string) *Running {
	t.Helper()
	path, err := browser.Find(browser.Options{Headed: true})
	if err != nil {
		t.Fatal(err)
	}
	profile, err := os.MkdirTemp("", "running")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(path, slices.Concat([]string{"--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-port=0",
		"--user-data-dir=" + profile, "--no-first-run", "--password-store=basic", "--use-mock-keychain",
		"--disable-background-networking", "--disable-component-update"}, flags, []string{"about:blank"})...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	r := &Running{t: t}
	t.Cleanup(func() {
		if r.own != nil {
			_ = r.own.Write(context.Background(), websocket.MessageText, []byte(`{"id": 0, "method": "Browser.close"}`))
			defer r.own.CloseNow() //nolint:errcheck // the browser has gone
		}
		defer time.AfterFunc(5*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
		_ = os.RemoveAll(profile)
	})
	Eventually(t, "the browser has a debugging port", func() bool {
		text, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		port, socket, written := strings.Cut(string(text), "\n")
		r.URL, r.Socket = "http://127.0.0.1:"+port, "ws://127.0.0.1:"+port+socket
		return written
	})
	if r.own, _, err = websocket.Dial(t.Context(), r.Socket, nil); err != nil { //nolint:bodyclose // Dial does
		t.Fatal(err)
	}
	r.own.SetReadLimit(-1)
	Eventually(t, "the browser has its first tab", func() bool { return len(r.Tabs()) == 1 })
	return r
}

// Address returns URL as --connect reads it.
func (r *Running) Address() *remote.Address {
	address, err := remote.Parse(r.URL)
	if err != nil {
		r.t.Fatal(err)
	}
	return &address
}

// Send gives a command as another client of the browser, and returns its result. session is "" for the browser's own.
func (r *Running) Send(session, method, params string) value.Value {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	type message struct {
		ID      int             `json:"id"`
		Session string          `json:"sessionId,omitempty"`
		Method  string          `json:"method"`
		Params  json.RawMessage `json:"params"`
		Result  json.RawMessage `json:"result,omitempty"`
		Error   json.RawMessage `json:"error,omitempty"`
	}
	r.lastID++
	err := wsjson.Write(ctx, r.own, message{ID: r.lastID, Session: session, Method: method, Params: json.RawMessage(params)})
	var got message
	for err == nil && got.ID != r.lastID {
		got = message{}
		err = wsjson.Read(ctx, r.own, &got)
	}
	if err != nil || got.Error != nil {
		r.t.Fatalf("%s: %v %s", method, err, got.Error)
	}
	return value.MustParse(string(got.Result))
}

// Tab is one of a running browser's tabs.
type Tab struct {
	ID       string `json:"targetId"`
	Type     string `json:"type"`
	URL      string `json:"url"`
	Context  string `json:"browserContextId"`
	Attached bool   `json:"attached"`
}

// Tabs lists the tabs of all contexts, by their addresses.
func (r *Running) Tabs() (tabs []Tab) {
	r.t.Helper()
	listed := r.Send("", "Target.getTargets", `{"filter": [{"type": "page"}]}`).Get("targetInfos")
	if err := json.Unmarshal([]byte(listed.String()), &tabs); err != nil {
		r.t.Fatal(err)
	}
	slices.SortFunc(tabs, func(a, b Tab) int { return strings.Compare(a.URL, b.URL) })
	return tabs
}

// Contexts counts the contexts besides the browser's own.
func (r *Running) Contexts() int {
	return r.Send("", "Target.getBrowserContexts", "{}").Get("browserContextIds").Len()
}

// Attach returns a session of the tab that shows url.
func (r *Running) Attach(url string) string {
	r.t.Helper()
	tabs := r.Tabs()
	at := slices.IndexFunc(tabs, func(tab Tab) bool { return tab.URL == url })
	if at < 0 {
		r.t.Fatalf("no tab shows %s: %v", url, tabs)
	}
	return r.Send("", "Target.attachToTarget", `{"flatten": true, "targetId": "`+tabs[at].ID+`"}`).Get("sessionId").Str()
}

// SetCookie gives the browser's own context a cookie for a host.
func (r *Running) SetCookie(host string, cookie http.Cookie) {
	r.Send("", "Storage.setCookies",
		`{"cookies": [{"name": "`+cookie.Name+`", "value": "`+cookie.Value+`", "domain": "`+host+`"}]}`)
}

// Eventually waits for something that announces itself by no event.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(45 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// Rewrite answers a WebSocket request with the socket at another address, and applies swap to each message, both ways.
func Rewrite(w http.ResponseWriter, r *http.Request, address string, swap *strings.Replacer) {
	far, _, err := websocket.Dial(r.Context(), address, nil) //nolint:bodyclose // Dial does
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer far.CloseNow() //nolint:errcheck // either side may have closed it
	near, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	pass := func(from, to *websocket.Conn) {
		defer to.CloseNow() //nolint:errcheck // as above
		from.SetReadLimit(-1)
		for {
			kind, data, err := from.Read(context.Background())
			if err != nil || to.Write(context.Background(), kind, []byte(swap.Replace(string(data)))) != nil {
				return
			}
		}
	}
	go pass(far, near)
	pass(near, far)
}
