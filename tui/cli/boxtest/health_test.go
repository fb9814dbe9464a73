//go:build linux

package boxtest

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine/enginetest"
)

// It is not parallel, since a script cannot be run while another test's fork still holds it open for writing.
func TestHealthOverTLSFollowsTheBrowser(t *testing.T) {
	folder := t.TempDir()
	chromium, err := browser.Find(browser.Options{Path: os.Getenv("CROSSCHECK_BROWSER")})
	must(t, err)
	wrapper, cert, key := filepath.Join(folder, filepath.Base(chromium)), filepath.Join(folder,
		"cert"), filepath.Join(folder, "key")
	must(t, os.WriteFile(wrapper,
		fmt.Appendf(nil, "#!/bin/sh\n[ -e \"$0.broken\" ] && exit 1\nexec %q \"$@\"\n", chromium), 0o700))

	// This server only lends its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(http.NotFoundHandler())
	defer lender.Close()
	private, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	must(t, os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	must(t, os.WriteFile(cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))

	s := newBox(t).serve("--browser", wrapper, "--tls-cert", cert, "--tls-key", key)
	if !strings.HasPrefix(s.MCP, "https://") {
		t.Fatalf("agents are sent to %s", s.MCP)
	}
	health := func() string {
		response, err := lender.Client().Get(strings.TrimSuffix(s.MCP, "/mcp") + "/healthz")
		must(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		must(t, err)
		return fmt.Sprint(response.StatusCode, " ", strings.TrimSpace(string(body)))
	}
	becomes := func(want string) {
		t.Helper()
		for ctx := enginetest.Context(t); health() != want; {
			if ctx.Err() != nil {
				t.Fatalf("/healthz answers %s, want %s", health(), want)
			}
		}
	}
	const well = `200 {"browser":"ok","ledger":"ok","status":"ok"}`
	becomes(well)
	must(t, os.WriteFile(wrapper+".broken", nil, 0o600))
	must(t, syscall.Kill(-s.browser(), syscall.SIGKILL))
	becomes(`503 {"browser":"down","ledger":"ok","status":"down"}`)
	must(t, os.Remove(wrapper+".broken"))
	s.logs("session shop had failed")
	s.logs("session till had failed")
	becomes(well)
}
