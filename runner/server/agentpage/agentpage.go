// Package agentpage is the page that offers a server's agent tools over WebMCP, and the scenario that holds them to the ledger.
package agentpage

import (
	"embed"
	"net/http"
	"path"

	"crosscheck/scenarios"
)

//go:embed web
var files embed.FS

//go:embed self.yaml
var self []byte

// With Trusted Types and no policy, the page cannot turn text into markup even by mistake.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; " +
	"form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Serve serves the page's file that the request's {file} names. The files hold nothing of the server, so they need no
// credential.
func Serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", contentPolicy)
	w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	http.ServeFileFS(w, r, files, path.Join("web", r.PathValue("file")))
}

// SelfScenario returns the scenario that calls the tools of the page at pageURL, and looks for each answer in the ledger.
func SelfScenario(pageURL, secret string) (*scenarios.Scenario, error) {
	env := func(name string) (string, bool) { return secret, name == "CROSSCHECK_TOKEN" }
	return scenarios.Parse(self, "self", ".", scenarios.LoadOptions{Site: pageURL, Env: env})
}
