package browser_test

import (
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/network"
)

// counter is a site that remembers all that reaches it, by TCP or, on a port of its own, by UDP.
type counter struct {
	*httptest.Server
	udp                           string
	connections, packets, streams atomic.Int32

	mu   sync.Mutex
	seen []string
}

var trusting sync.Once

func count(t *testing.T, secure bool, site pages) *counter {
	t.Helper()
	c := &counter{}
	c.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		c.seen = append(c.seen, r.Method+" "+r.URL.Path)
		c.mu.Unlock()
		c.answer(w, r, site)
	}))
	c.Config.ErrorLog = log.New(io.Discard, "", 0)
	c.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			c.connections.Add(1)
		}
	}
	if secure {
		c.StartTLS()
		trusting.Do(func() {
			roots := x509.NewCertPool()
			roots.AddCert(c.Certificate())
			http.DefaultTransport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: roots}
			equal(t, browsertest.Shared(t).TrustAnyCertificate(t.Context()), nil)
		})
	} else {
		c.Start()
	}
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c.udp = socket.LocalAddr().String()
	go func() {
		for {
			if _, _, err := socket.ReadFrom(make([]byte, 2000)); err != nil {
				return
			}
			c.packets.Add(1)
		}
	}()
	t.Cleanup(func() {
		_ = socket.Close()
		c.CloseClientConnections()
		c.Close()
	})
	return c
}

func (c *counter) answer(w http.ResponseWriter, r *http.Request, site pages) {
	page, found := site[r.URL.Path]
	switch {
	case found:
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if strings.HasSuffix(r.URL.Path, ".js") {
			w.Header().Set("Content-Type", "text/javascript")
		}
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		_, _ = io.WriteString(packed, page)
		_ = packed.Close()
	case r.URL.Path == "/to":
		http.SetCookie(w, &http.Cookie{Name: "hop", Value: "1", HttpOnly: true})
		http.Redirect(w, r, r.URL.RawQuery, http.StatusTemporaryRedirect)
	case r.URL.Path == "/echo":
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		fmt.Fprint(w, r.Header.Get(r.URL.RawQuery))
	case r.URL.Path == "/stream":
		c.streams.Add(1)
		defer c.streams.Add(-1)
		backend(w, r)
	case r.URL.Path == "/login":
		backend(w, r)
	default:
		w.Header().Set("Content-Type", "text/html")
	}
}

func (c *counter) requests() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.seen)
}

// traffic sums up all that has arrived.
func (c *counter) traffic() string {
	return fmt.Sprintf("%d connections, %d packets, %q", c.connections.Load(), c.packets.Load(), c.requests())
}

func under(t *testing.T, policy *network.Policy) *tab {
	t.Helper()
	var bounds network.Bounds
	if policy != nil {
		bounds = network.Isolate(*policy)
	}
	return blank(t, browsertest.Shared(t), nil, browser.ContextOptions{Bounds: bounds})
}
