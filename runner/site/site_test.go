package site_test

import (
	"cmp"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crosscheck/runner/site"
	"crosscheck/scenarios"
	"crosscheck/witness/problem"
)

// makeFolder returns a folder to serve, which has a private file beside it.
func makeFolder(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), ".cache", "site")
	for name, text := range map[string]string{
		"index.html": "home", "my page.html": "mine", "app.mjs": "app", "latin.html": "caf\xe9", "docs/index.html": "docs",
		"bare/a.html": "a", ".env": "private", ".git/config": "private", "../outside.txt": "private",
	} {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for name, target := range map[string]string{"out.txt": "../outside.txt", "up": "..", "env.txt": ".env",
		"same.js": filepath.Join(dir, "app.mjs")} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func open(t *testing.T, s scenarios.Site) *site.Served {
	t.Helper()
	served, err := site.Open(s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(served.Close)
	return served
}

type answer struct {
	status int
	header http.Header
	body   string
}

func send(t *testing.T, method, url, host string) answer {
	t.Helper()
	request, err := http.NewRequest(method, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host = host
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return answer{response.StatusCode, response.Header, string(body)}
}

func TestAFolderIsServedFresh(t *testing.T) {
	served := open(t, scenarios.Site{Dir: makeFolder(t)})
	for path, want := range map[string]string{
		"":               "text/html; charset=utf-8 home",
		"index.html":     "text/html; charset=utf-8 home",
		"my%20page.html": "text/html; charset=utf-8 mine",
		"docs/":          "text/html; charset=utf-8 docs",
		"latin.html":     "text/html caf\xe9",
		"app.mjs?v=2":    "text/javascript; charset=utf-8 app",
		"same.js":        "text/javascript; charset=utf-8 app",
	} {
		got := send(t, http.MethodGet, served.URL+path, "")
		if got.status != http.StatusOK || got.header.Get("Content-Type")+" "+got.body != want ||
			got.header.Get("Cache-Control") != "no-store" {
			t.Errorf("/%s: got %+v", path, got)
		}
	}
	if got := send(t, http.MethodGet, served.URL+"docs?a=1", ""); got.header.Get("Location") != "/docs/?a=1" {
		t.Errorf("a folder without its slash: got %+v", got)
	}
}

func TestAFolderGivesNothingElseAway(t *testing.T) {
	served := open(t, scenarios.Site{Dir: makeFolder(t)})
	for _, path := range []string{".env", ".git/config", "env.txt", "out.txt", "up/outside.txt",
		"../outside.txt", "%2e%2e/outside.txt", "bare/"} {
		if got := send(t, http.MethodGet, served.URL+path, ""); got.status != http.StatusNotFound {
			t.Errorf("/%s: got %+v", path, got)
		}
	}
	if got := send(t, http.MethodGet, served.URL, "other.test:80"); got.status != http.StatusForbidden {
		t.Errorf("another host name: got %+v", got)
	}
	if got := send(t, http.MethodPost, served.URL, ""); got.status != http.StatusMethodNotAllowed {
		t.Errorf("a write: got %+v", got)
	}
}

func TestAFolderWithNoIndexSuggestsAPage(t *testing.T) {
	bare := filepath.Join(makeFolder(t), "bare")
	if _, err := site.Open(scenarios.Site{Dir: bare}); !strings.HasSuffix(problem.Hint(err), "a.html") {
		t.Errorf("got %v", err)
	}
	if got := send(t, http.MethodGet, open(t, scenarios.Site{Dir: bare, Page: "a.html?x"}).URL, ""); got.body != "a" {
		t.Errorf("got %+v", got)
	}
}

func TestAPracticeSiteIsServedUntilClosed(t *testing.T) {
	served := open(t, scenarios.Site{Practice: "store", Page: "?fault=discount"})
	if got := send(t, http.MethodGet, served.URL, ""); !strings.HasSuffix(served.URL, "/?fault=discount") ||
		!strings.Contains(got.body, "cart-count") {
		t.Errorf("%s: got %+v", served.URL, got)
	}
	served.Close()
	if response, err := http.Get(served.URL); err == nil {
		response.Body.Close()
		t.Error("it still answers")
	}
}

func TestAURLPassesThrough(t *testing.T) {
	if served := open(t, scenarios.Site{URL: "https://example.com/a"}); served.URL != "https://example.com/a" {
		t.Errorf("got %s", served.URL)
	}
}
