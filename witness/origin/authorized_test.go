package origin_test

import (
	"testing"

	"crosscheck/witness/origin"
)

func TestOnlyLoopbackAndNamedOriginsAreAllowed(t *testing.T) {
	origins, err := origin.Authorize([]string{"Shop.example/cart", "http://api.example:8080"})
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]bool{
		"http://127.0.0.1:3000/": true, "http://[::1]/": true, "http://app.localhost/": true,
		"https://shop.example:443/api": true, "http://api.example:8080/x": true,
		"http://shop.example/": false, "https://www.shop.example/": false, "http://api.example/": false,
		"http://localhost.example/": false, "http://127.0.0.1.example/": false,
		"http://localhost@other.example/": false, "": false,
	} {
		if err := origins.Check(address); (err == nil) != want {
			t.Errorf("%q: got %v", address, err)
		}
	}
	for _, bad := range []string{"", "*", "*.example", "ftp://shop.example", "shop.example:", "http://[::1]:/cart"} {
		if _, err := origin.Authorize([]string{bad}); err == nil {
			t.Errorf("%q was taken for an origin", bad)
		}
	}
}
