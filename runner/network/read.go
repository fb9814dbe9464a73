package network

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
)

// The browser takes a response in one message, on a pipe that every context shares.
const maxBodyBytes = 32 << 20

// A read must stay one: these would upgrade it, or have some servers take it for another method.
var (
	unsafeHeaders = []string{"Upgrade", "X-Http-Method-Override", "X-Http-Method", "X-Method-Override"}
	hopHeaders    = []string{"Connection", "Keep-Alive", "Transfer-Encoding", "Accept-Encoding"}
)

// Request is a read that the browser has handed over, cookies included.
type Request struct {
	Method, URL string
	Header      http.Header
	// OnStream, if set, is called when the response turns out to be an event stream, which may never end.
	OnStream func()
}

// Response is a whole response, decompressed.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

func (g *Guard) newTransport() *http.Transport {
	transport := likeBrowser()
	// As a browser does, so that a page of many modules does not flood a small server.
	transport.MaxConnsPerHost, transport.MaxIdleConnsPerHost = 6, 6
	transport.DialContext = func(_ context.Context, _, address string) (net.Conn, error) {
		conn, err := g.dial(g.reads.ctx, address)
		if err != nil {
			return nil, err
		}
		return g.reads.add(conn)
	}
	return transport
}

// Read makes a request whose Route is Relayed, and fails with ErrBlocked for any other or when Seal cuts it.
// It follows no redirect: the browser does, and so each step is judged.
func (g *Guard) Read(r Request) (Response, error) {
	if g.Route(r.Method, r.URL) != Relayed {
		return Response{}, ErrBlocked
	}
	for _, name := range unsafeHeaders {
		if r.Header.Get(name) != "" {
			return Response{}, ErrBlocked
		}
	}
	response, err := g.read(r)
	if err != nil && g.reads.ctx.Err() != nil {
		err = ErrBlocked
	}
	return response, err
}

func (g *Guard) read(r Request) (Response, error) {
	request, err := http.NewRequestWithContext(g.reads.ctx, r.Method, r.URL, nil)
	if err != nil {
		return Response{}, err
	}
	if r.Header != nil {
		request.Header = withoutHops(r.Header)
	}
	response, err := g.transport.RoundTrip(request)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	if r.OnStream != nil && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		r.OnStream()
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes+1))
	if len(body) > maxBodyBytes {
		return Response{}, fmt.Errorf("the response is larger than %d MB", maxBodyBytes>>20)
	}
	return Response{response.StatusCode, withoutHops(response.Header), body}, err
}

func withoutHops(header http.Header) http.Header {
	header = header.Clone()
	for _, name := range hopHeaders {
		header.Del(name)
	}
	return header
}
