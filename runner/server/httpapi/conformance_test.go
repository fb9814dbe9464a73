//go:build conformance

package httpapi_test

import (
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/server/httpapi"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

var applicable = []string{"server-initialize", "ping", "tools-list", "tools-call-simple-text", "tools-call-error",
	"json-schema-2020-12", "server-sse-multiple-streams", "dns-rebinding-protection"}

// inapplicable gives the reason for each of the other scenarios, by the start of its name.
var inapplicable = map[string]string{
	"resources-":                   "the resources capability is not declared",
	"prompts-":                     "the prompts capability is not declared",
	"completion-complete":          "the completions capability is not declared",
	"logging-set-level":            "the logging capability is not declared",
	"tools-call-with-logging":      "the logging capability is not declared",
	"tools-call-image":             "every result is one JSON text",
	"tools-call-audio":             "every result is one JSON text",
	"tools-call-embedded-resource": "every result is one JSON text",
	"tools-call-mixed-content":     "every result is one JSON text",
	"tools-call-with-progress":     "a page's tool cannot report progress",
	"tools-call-sampling":          "the server asks nothing of a client",
	"tools-call-elicitation":       "the server asks nothing of a client",
	"elicitation-":                 "the server asks nothing of a client",
	"server-sse-polling":           "streams are not resumable, and a page's tool cannot close one",
}

// fixtures are the tools that the suite calls by name. They reach it as any page's do, mirrored.
var fixtures = browsertest.Tool("test_simple_text", `() => 'some text'`, enginetest.ReadOnly) +
	browsertest.Tool("test_error_handling", `() => { throw new Error('meant to fail') }`, enginetest.ReadOnly) +
	browsertest.Tool("json_schema_2020_12_tool", `() => 'taken'`, `inputSchema: {
		$schema: 'https://json-schema.org/draft/2020-12/schema', type: 'object', additionalProperties: false,
		$defs: {address: {type: 'object', properties: {city: {type: 'string'}}}}, properties: {address: {$ref: '#/$defs/address'}}}`)

func TestConformance(t *testing.T) {
	suite := os.Getenv("MCP_CONFORMANCE")
	if suite == "" {
		t.Fatal("MCP_CONFORMANCE does not name the suite's program; run make conformance")
	}
	b := newFixture(t, enginetest.NewSite(t, enginetest.Pages{"/": fixtures}, nil).Scenario(t, ""))
	secret := b.issue(t, record.Grant{Agent: "conformance", Toolsets: []string{"page", "incident", "eval", "claims"}})
	// The suite cannot send a header.
	endpoint := proxyTo(t, b.listen(t, httpapi.Options{}), func(proxy *httputil.ReverseProxy) {
		passOn := proxy.Rewrite
		proxy.Rewrite = func(r *httputil.ProxyRequest) {
			passOn(r)
			r.Out.Header.Set("Authorization", "Bearer "+secret)
		}
	}) + "/mcp"

	listing, err := exec.CommandContext(enginetest.Context(t), suite, "list", "--server").Output()
	if err != nil {
		t.Fatalf("the suite, which needs Node 22, did not start: %v", err)
	}
	for _, listed := range regexp.MustCompile(`(?m)^  - (\S+)`).FindAllStringSubmatch(string(listing), -1) {
		if name := listed[1]; whyNot(name) != "" {
			t.Logf("%s does not apply: %s", name, whyNot(name))
		} else if !slices.Contains(applicable, name) {
			t.Errorf("%s is new: decide whether it applies", name)
		}
	}
	for _, name := range applicable {
		t.Run(name, func(t *testing.T) { wantEveryCheckToPass(t, suite, endpoint, name) })
	}

	// The suite takes any text for an answer, a refusal's too.
	for tool, want := range map[string]string{"test_simple_text": "ok", "test_error_handling": "error"} {
		t.Run(tool+" ran in the page", func(t *testing.T) {
			var started record.Entry
			for call := (record.CallStarted{}); call.Tool != tool; call, _ = record.Decode[record.CallStarted](started) {
				started = b.await(t, started.Seq, record.KindCallStarted)
			}
			ended, _ := record.Decode[record.CallEnded](b.await(t, started.Seq, record.KindCallEnded))
			if started.Actor != "agent:conformance" || string(ended.Status) != want {
				t.Errorf("the call by %s ended %s", started.Actor, ended.Status)
			}
		})
	}
}

func whyNot(scenario string) string {
	for start, reason := range inapplicable {
		if strings.HasPrefix(scenario, start) {
			return reason
		}
	}
	return ""
}

// wantEveryCheckToPass is stricter than the suite's exit status, which allows warnings and no checks at all.
func wantEveryCheckToPass(t *testing.T, suite, endpoint, scenario string) {
	results := t.TempDir()
	output, err := exec.CommandContext(enginetest.Context(t), suite, "server", "--url", endpoint,
		"--scenario", scenario, "--output-dir", results).CombinedOutput()
	files, _ := filepath.Glob(filepath.Join(results, "*", "checks.json"))
	if err != nil || len(files) != 1 {
		t.Fatalf("%v, with %d result files:\n%s", err, len(files), output)
	}
	checks, err := os.ReadFile(files[0])
	enginetest.Must(t, err)
	count := map[string]int{}
	for _, check := range value.ParseOrText(string(checks)).Items() {
		count[check.Get("status").Str()]++
	}
	if t.Log(count); count["SUCCESS"] == 0 || count["FAILURE"]+count["WARNING"] > 0 {
		t.Errorf("%s", output)
	}
}
