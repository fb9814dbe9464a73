package network_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"crosscheck/runner/network"
	"crosscheck/witness/problem"
)

func TestNeverWinsOverOwn(t *testing.T) {
	for _, c := range []struct {
		own, never string
		allowed    bool
	}{
		{"http://127.0.0.1:81", "http://127.0.0.1:82", true},
		{"http://127.0.0.1:81/app", "https://127.0.0.1:81", false},
		{"http://LOCALHOST.:81", "http://127.0.0.1:81", false},
		{"http://[::1]:81", "http://shop.localhost:81", false},
		{"http://[::ffff:127.0.0.2]:81", "http://0.0.0.0:81", false},
		{"http://shop.test", "https://Shop.test:443/", false},
		{"https://xn--bcher-kva.test", "https://bücher.test", false},
		{"http://127.0.0.1:81", "localhost:82", false},
		{"file:///site", "http://127.0.0.1:82", false},
	} {
		policy := network.Policy{Own: []string{c.own}, Never: []string{c.never}}
		own, _ := url.Parse(c.own)
		if err := policy.Check(); (err == nil) != c.allowed || err != nil && problem.Hint(err) == "" ||
			policy.Owns(own) != c.allowed {
			t.Errorf("%v: Check gives %v and Owns %v", policy, err, policy.Owns(own))
		}
	}
}

// site counts the requests that reach it.
func site(t *testing.T) (address string, hits *atomic.Int32) {
	t.Helper()
	hits = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
	t.Cleanup(server.Close)
	return server.URL, hits
}

func TestOnlyPlainReadsAreRelayedAndOnlyUntilTheSeal(t *testing.T) {
	live, liveHits := site(t)
	other, otherHits := site(t)
	guard, err := network.Start(network.Isolate(network.Policy{Never: []string{live}}), "")
	if err != nil {
		t.Fatal(err)
	}
	defer guard.Close()
	if _, err := guard.Read(network.Request{Method: "GET", URL: other}); err != nil {
		t.Fatal(err)
	}
	refused := func(r network.Request) {
		t.Helper()
		if _, err := guard.Read(r); !errors.Is(err, network.ErrBlocked) {
			t.Errorf("%v gives %v", r, err)
		}
	}
	refused(network.Request{Method: "POST", URL: other})
	refused(network.Request{Method: "GET", URL: other, Header: http.Header{"Upgrade": {"websocket"}}})
	refused(network.Request{Method: "GET", URL: other, Header: http.Header{"X-Http-Method-Override": {"DELETE"}}})
	refused(network.Request{Method: "GET", URL: strings.Replace(live, "127.0.0.1", "localhost", 1)})
	guard.Seal()
	refused(network.Request{Method: "GET", URL: other})
	if liveHits.Load() != 0 || otherHits.Load() != 1 {
		t.Errorf("the live site got %d requests and the other %d", liveHits.Load(), otherHits.Load())
	}
}

func TestTheProxyReachesOnlyOwnOrigins(t *testing.T) {
	twin, twinHits := site(t)
	other, otherHits := site(t)
	// The proxy takes names only, and Go sends it an IP address as such.
	twin, other = strings.Replace(twin, "127.0.0.1", "localhost", 1), strings.Replace(other, "127.0.0.1", "localhost", 1)
	guard, err := network.Start(network.Isolate(network.Policy{Own: []string{twin}}), "")
	if err != nil {
		t.Fatal(err)
	}
	rules, _ := guard.Proxy()
	proxy, _ := url.Parse(rules)
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}
	get := func(address string) {
		if response, err := client.Get(address); err == nil {
			_ = response.Body.Close()
		}
	}
	get(twin)
	get(other)
	guard.Close()
	get(twin)
	if twinHits.Load() != 1 || otherHits.Load() != 0 {
		t.Errorf("the twin got %d requests and the other site %d", twinHits.Load(), otherHits.Load())
	}
}
