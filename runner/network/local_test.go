package network_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"crosscheck/runner/network"
)

func TestOnlyALocalSiteHasLocalAddressesReadForIt(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	// The sites are only labels: nothing is sent to them.
	for site, want := range map[string]error{
		"https://203.0.113.1": network.ErrBlocked, "http://[2001:db8::1]": network.ErrBlocked,
		"http://localhost:1": nil, "http://shop.localhost": nil, "http://192.168.1.2": nil,
		"http://100.64.0.1": nil, "http://[fd00::1]": nil,
	} {
		guard, err := network.Start(network.Isolate(network.Policy{}), site)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := guard.Read(network.Request{Method: http.MethodGet, URL: server.URL}); !errors.Is(err, want) {
			t.Errorf("for %s the error is %v, want %v", site, err, want)
		}
		guard.Close()
	}
}
