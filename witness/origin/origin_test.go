package origin_test

import (
	"testing"

	"crosscheck/witness/origin"
)

func TestAnOriginHasOneSpelling(t *testing.T) {
	for address, want := range map[string]string{
		"HTTPS://Shop.Example:443/100%": "https://shop.example", "http://user:pw@shop.example:80?q": "http://shop.example",
		"wss://shop.example/live": "https://shop.example", "ws://[::1]:8080": "http://[::1]:8080",
		"https://bücher.example": "https://xn--bcher-kva.example", "https://shop.example:80": "https://shop.example:80",
		"/cart?next=http://shop.example": "", "about:blank": "", "ftp://shop.example": "", "http://shop.example:99999": "",
	} {
		if got := origin.Of(address); got != want {
			t.Errorf("%q is on %q, want %q", address, got, want)
		}
	}
}

func TestOnlyABrowserTakesANameBelowLocalhostForLoopback(t *testing.T) {
	if !origin.OnLoopback("http://app.localhost:3000") || origin.IsLoopback("app.localhost") {
		t.Error("app.localhost is loopback to a browser, and to no other program")
	}
}
