// Package browsertest gives tests one shared real browser, and small sites to open in it.
package browsertest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/witness"
	"crosscheck/witness/problem"
)

// instance is a browser that is started when a test first needs it.
type instance struct {
	launch  sync.Once
	browser *browser.Browser
	err     error
}

var shared = map[witness.Route]*instance{witness.RouteNative: {}, witness.RouteShim: {}}

// Main runs a package's tests and then closes the shared browsers. Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	for _, one := range shared {
		if one.browser != nil {
			_ = one.browser.Close()
		}
	}
}

// Shared returns the test binary's one browser: the one that CROSSCHECK_BROWSER names, or else the one found.
// Without a browser the test fails.
func Shared(t testing.TB) *browser.Browser {
	t.Helper()
	return SharedOn(t, cmp.Or(witness.Route(os.Getenv("CROSSCHECK_ROUTE")), witness.RouteNative))
}

// SharedOn is Shared for the native route or the shim.
func SharedOn(t testing.TB, route witness.Route) *browser.Browser {
	t.Helper()
	one, known := shared[route]
	if !known {
		t.Fatalf("a browser cannot be started on the route %q", route)
	}
	one.launch.Do(func() {
		one.browser, one.err = browser.Launch(context.Background(),
			browser.Options{Path: os.Getenv("CROSSCHECK_BROWSER"), Route: route})
	})
	if one.err != nil {
		t.Fatal(problem.Sentence(one.err))
	}
	return one.browser
}

// Serve serves HTML pages by path on loopback until the test ends, and returns the site's address. In a page,
// $OTHER stands for the same server under another site's name. Other paths go to rest, which may be nil.
func Serve(t testing.TB, pages map[string]string, rest http.Handler) string {
	t.Helper()
	if rest == nil {
		rest = http.NotFoundHandler()
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, found := pages[r.URL.Path]
		if !found {
			rest.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		other := "http://" + strings.Replace(r.Host, "127.0.0.1", "localhost", 1)
		_, _ = io.WriteString(w, "<!doctype html>"+strings.ReplaceAll(page, "$OTHER", other))
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// Tool returns HTML that registers a tool. execute is a JavaScript function, and each of more a further
// property, such as "annotations: {readOnlyHint: true}".
func Tool(name, execute string, more ...string) string {
	return fmt.Sprintf(
		"<script>document.modelContext.registerTool({name: %q, description: 'A tool.', execute: %s, %s})</script>",
		name, execute, strings.Join(more, ", "))
}
