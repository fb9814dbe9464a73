// Package remote reaches a browser that is already running, through its debugging WebSocket.
//
// A child process, the relay, holds the socket and passes messages to and from a pair of pipes. When the pipes close,
// which they do however Crosscheck ends, it closes what was opened through it. It has to be the same socket: Chrome
// asks its user about each new one, and sends the requests that were paused once the old one has gone.
package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coder/websocket"

	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

const (
	browserPath   = "/devtools/browser"
	discoverLimit = 10 * time.Second
	// Chrome keeps the handshake waiting until its user has allowed the connection.
	handshakeLimit = 2 * time.Minute
	// A shorter part of an address is a setting or a route, and masking it would hide ordinary words.
	shortestToken = 12

	startHint = "turn on chrome://inspect/#remote-debugging in Chrome, " +
		"or start it with --remote-debugging-port and a --user-data-dir"
)

// Address is where a browser takes debugging connections. It prints without its login, path and query.
type Address struct{ url url.URL }

// Parse takes an http(s):// address that serves /json/version, or the ws(s):// address of a browser.
func Parse(text string) (Address, error) {
	const hint = "give --connect an address such as http://127.0.0.1:9222, or a ws:// or wss:// one"
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || socketScheme(parsed.Scheme) == "" {
		return Address{}, problem.New(errors.New("that is no address of a browser"), hint)
	}
	if strings.HasPrefix(parsed.Path, "/devtools/page/") {
		return Address{}, problem.New(errors.New("that is the address of one tab, not of its browser"), hint)
	}
	return Address{*parsed}, nil
}

func socketScheme(scheme string) string {
	return map[string]string{"http": "ws", "ws": "ws", "https": "wss", "wss": "wss"}[scheme]
}

func (a Address) String() string { return a.url.Scheme + "://" + a.url.Host }

// Secrets lists the parts of the address that may let their reader drive the browser.
func (a Address) Secrets() (secrets []string) {
	parts := strings.Split(a.url.Path, "/")
	for _, values := range a.url.Query() {
		parts = append(parts, values...)
	}
	for _, part := range parts {
		if len(part) >= shortestToken {
			secrets = append(secrets, part)
		}
	}
	password, _ := a.url.User.Password()
	if login := cmp.Or(password, a.url.User.Username()); login != "" {
		secrets = append(secrets, login)
	}
	return secrets
}

// A redirect would take the address's token elsewhere.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// socket returns the address of the browser's WebSocket.
func (a Address) socket(ctx context.Context) (url.URL, error) {
	if strings.HasPrefix(a.url.Scheme, "ws") {
		return a.url, nil
	}
	ctx, cancel := context.WithTimeout(ctx, discoverLimit)
	defer cancel()
	about := a.url
	about.Path = strings.TrimSuffix(strings.TrimSuffix(about.Path, "/"), "/json/version") + "/json/version"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, about.String(), nil)
	if err != nil {
		return about, a.unreachable(err)
	}
	response, err := client.Do(request)
	if err != nil {
		return about, a.unreachable(err)
	}
	defer response.Body.Close()
	socket := a.url
	socket.Scheme, socket.Path = socketScheme(a.url.Scheme), browserPath
	if response.StatusCode == http.StatusNotFound {
		// Turned on from chrome://inspect, Chrome serves no HTTP, and its socket's path needs no id.
		return socket, nil
	}
	var version struct {
		Socket string `json:"webSocketDebuggerUrl"`
	}
	if response.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&version) != nil {
		return socket, a.refused(response.StatusCode)
	}
	named, err := url.Parse(version.Socket)
	if err != nil || named.Host == "" {
		return socket, a.refused(response.StatusCode)
	}
	// Behind a tunnel or a proxy the browser knows only its inner address, and no other host may have the token.
	query := named.Query()
	for name, values := range a.url.Query() {
		query[name] = values
	}
	socket.Path, socket.RawQuery = named.Path, query.Encode()
	return socket, nil
}

func (a Address) dial(ctx context.Context) (*websocket.Conn, error) {
	socket, err := a.socket(ctx)
	if err != nil {
		return nil, err
	}
	if socket.Path == "" && socket.RawQuery == "" && origin.IsLoopback(socket.Hostname()) {
		socket.Path = browserPath
	}
	ctx, cancel := context.WithTimeout(ctx, handshakeLimit)
	defer cancel()
	conn, response, err := websocket.Dial(ctx, socket.String(), &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // Dial does
	switch {
	case err == nil:
		conn.SetReadLimit(-1) // messages are passed on as streams
		return conn, nil
	case response != nil:
		return nil, a.refused(response.StatusCode)
	case ctx.Err() != nil:
		return nil, problem.New(fmt.Errorf("the browser at %s did not take the connection in time", a),
			"if Chrome asks whether to allow remote debugging, choose Allow")
	}
	return nil, a.unreachable(err)
}

func (a Address) unreachable(err error) error {
	// This one would repeat the whole address.
	if wordy, ok := errors.AsType[*url.Error](err); ok {
		err = wordy.Err
	}
	return problem.New(fmt.Errorf("cannot reach a browser at %s: %w", a, err), startHint)
}

func (a Address) refused(status int) error {
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		return problem.New(fmt.Errorf("the browser at %s refused the connection (%d)", a, status),
			"check the address's token; if Chrome asks whether to allow remote debugging, choose Allow")
	}
	return problem.New(fmt.Errorf("%s does not answer as a browser's debugging port does (%d)", a, status),
		"check the address: a ws:// one changes each time that its browser starts, "+
			"and Chrome answers only to an IP address or localhost")
}
