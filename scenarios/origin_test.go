package scenarios_test

import (
	"testing"

	"crosscheck/scenarios"
)

func TestABareOriginKeepsThePath(t *testing.T) {
	const origin = "http://localhost:3000"
	token := func(name string) (string, bool) { return "s3cret", name == "TOKEN" }
	for _, c := range []struct{ own, given, url, label string }{
		{"https://shop.example/coffee/?a=1#/cart", origin, "/coffee/?a=1#/cart", "/coffee/?a=1#/cart"},
		{"shop.example/coffee", origin, "/coffee", "/coffee"},
		{"http://localhost:${env:UNSET}/coffee/", origin, "/coffee/", "/coffee/"},
		{"https://shop.example?t=${env:TOKEN}", origin, "?t=s3cret", "?t=${env:TOKEN}"},
		{"https://shop.example/coffee/", origin + "/", "/", "/"},
		{"https://shop.example/coffee/", origin + "/tea", "/tea", "/tea"},
		{"${env:UNSET}", origin, "", ""},
		{"dist/coffee", origin, "", ""},
		{"practice:store?fault=discount", origin, "", ""},
	} {
		s, err := scenarios.Parse([]byte("site: "+c.own), "a.yaml", t.TempDir(),
			scenarios.LoadOptions{Site: c.given, Env: token})
		if err != nil || s.Site != (scenarios.Site{URL: origin + c.url, Label: origin + c.label}) {
			t.Errorf("%+v: got %+v, %v", c, s, err)
		}
	}
	s, err := scenarios.Parse([]byte("site: https://shop.example/coffee"), "a.yaml", ".",
		scenarios.LoadOptions{Site: origin, ExactSite: true})
	if err != nil || s.Site.URL != origin {
		t.Errorf("an exact site: got %+v, %v", s, err)
	}
}
