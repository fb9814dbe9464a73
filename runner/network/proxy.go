package network

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"crosscheck/witness/origin"
)

// The proxy speaks the part of SOCKS5 (RFC 1928) that Chromium uses. Unlike an HTTP proxy it changes no byte
// of what it carries, and its refusal cannot be taken for a server's answer.
const (
	socksVersion = 5
	socksNoAuth  = 0
	socksConnect = 1
	socksIPv4    = 1
	socksName    = 3

	socksGranted     = 0
	socksNotAllowed  = 2
	socksUnreachable = 4

	tlsHandshake = 0x16

	greetingLimit = 10 * time.Second
	acceptPause   = 50 * time.Millisecond
)

func (g *Guard) serve(listener net.Listener, l lane) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(acceptPause)
		} else if client, err := g.tunnels.add(conn); err == nil {
			go g.tunnel(client, l)
		}
	}
}

// tunnel joins a client to the server that it asks for.
func (g *Guard) tunnel(client net.Conn, l lane) {
	defer client.Close()
	_ = client.SetDeadline(time.Now().Add(greetingLimit))
	to, ok := destination(client)
	_ = client.SetDeadline(time.Time{})
	reply := func(code byte) { _, _ = client.Write([]byte{socksVersion, code, 0, socksIPv4, 0, 0, 0, 0, 0, 0}) }
	if !ok || g.isMarker(to) || !l.carries("ws", to) && !l.carries("wss", to) {
		reply(socksNotAllowed)
		return
	}
	server, err := g.dial(g.tunnels.ctx, to.String())
	if err == nil {
		server, err = g.tunnels.add(server)
	}
	if err != nil {
		reply(socksUnreachable)
		return
	}
	reply(socksGranted)
	go func() {
		defer server.Close()
		// Only the first byte tells which of the server's two origins is meant.
		sent := bufio.NewReader(client)
		if first, err := sent.Peek(1); err == nil &&
			l.carries(map[bool]string{false: "ws", true: "wss"}[first[0] == tlsHandshake], to) {
			_, _ = io.Copy(checked{server, l.mayPass}, sent)
		}
	}()
	_, _ = io.Copy(client, server)
}

// carries reports whether the proxy connects to a server. It cannot tell a socket from a read, so an isolated
// context reaches only those of its Own origins that it may also write to.
func (g *Guard) carries(scheme string, to origin.Server) bool {
	return (g.bounds.isolation == nil || slices.Contains(g.rules.own, to)) &&
		g.bounds.Check(Outgoing{Method: http.MethodGet, URL: scheme + "://" + to.String(), Site: g.site, Writes: true}) == nil
}

// destination reads a client's greeting and its request. Chromium sends even an IP address as a name.
func destination(client net.Conn) (to origin.Server, ok bool) {
	ok = true
	read := func(count int) []byte {
		data := make([]byte, count)
		if ok {
			_, err := io.ReadFull(client, data)
			ok = err == nil
		}
		return data
	}
	greeting := read(2)
	if greeting[0] != socksVersion || !slices.Contains(read(int(greeting[1])), socksNoAuth) {
		return to, false
	}
	_, _ = client.Write([]byte{socksVersion, socksNoAuth})
	if !slices.Equal(read(4), []byte{socksVersion, socksConnect, 0, socksName}) {
		return to, false
	}
	host := read(int(read(1)[0]))
	to = origin.NewServer(string(host), binary.BigEndian.Uint16(read(2)))
	return to, ok
}
