// Package browsertest gives tests one shared real browser, and small sites to open in it.
package browsertest

import (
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
	"crosscheck/witness/problem"
)

var (
	launch    sync.Once
	shared    *browser.Browser
	errLaunch error
)

// Main runs a package's tests and then closes the shared browser. Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	if shared != nil {
		_ = shared.Close()
	}
}

// Shared returns the test binary's one browser: the one that CROSSCHECK_BROWSER names, or else the one found.
// Without a browser the test fails.
func Shared(t testing.TB) *browser.Browser {
	t.Helper()
	launch.Do(func() {
		shared, errLaunch = browser.Launch(context.Background(), browser.Options{Path: os.Getenv("CROSSCHECK_BROWSER")})
	})
	if errLaunch != nil {
		t.Fatal(problem.Sentence(errLaunch))
	}
	return shared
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
	return fmt.Sprintf("<script>document.modelContext.registerTool({name: %q, description: 'A tool.', execute: %s, %s})</script>",
		name, execute, strings.Join(more, ", "))
}
