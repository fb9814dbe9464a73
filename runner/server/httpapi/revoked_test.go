package httpapi_test

import (
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"testing"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/server/httpapi"
	"crosscheck/scenarios"
	"crosscheck/witness/record"
)

const submission = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"submit_evidence","arguments":{"text":"late","source":"me"},
	"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},
	"io.modelcontextprotocol/clientInfo":{"name":"slow","version":"1"}}}}`

// late runs once the box has taken a request's credential and asked for its body.
func submitAfter(t *testing.T, address, secret string, late func()) string {
	ctx := httptrace.WithClientTrace(enginetest.Context(t), &httptrace.ClientTrace{Got100Continue: late})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address+"/mcp", strings.NewReader(submission))
	enginetest.Must(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + secret}, "Expect": {"100-continue"},
		"Content-Type": {"application/json"},
		"Accept":       {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {"2026-07-28"},
		"Mcp-Method": {"tools/call"}, "Mcp-Name": {"submit_evidence"}}
	response, err := (&http.Transport{ExpectContinueTimeout: time.Minute, DisableKeepAlives: true}).RoundTrip(request)
	enginetest.Must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	enginetest.Must(t, err)
	return response.Status + " " + string(answer)
}

func TestARequestWhoseBodyComesAfterTheRevocationDoesNothing(t *testing.T) {
	t.Parallel()
	scenario, err := scenarios.Resolve("practice:store", scenarios.LoadOptions{})
	enginetest.Must(t, err)
	b := newFixture(t, scenario)
	address, secret := b.listen(t, httpapi.Options{}), b.issue(t, record.Grant{Agent: "slow", Toolsets: []string{"claims"}})
	credential, _, err := b.Credentials.Authenticate(secret)
	enginetest.Must(t, err)
	if answer := submitAfter(t, address, secret, func() {}); !strings.Contains(answer, "evidence_id") {
		t.Fatalf("a valid credential gets %s", answer)
	}

	before, err := b.engine.Store.Head()
	enginetest.Must(t, err)
	answer := submitAfter(t, address, secret, func() {
		if err := b.operator.Revoke(credential.ID); err != nil {
			t.Error(err)
		}
	})
	if !strings.HasPrefix(answer, "401") {
		t.Errorf("a revoked credential gets %s", answer)
	}
	for entry := range b.engine.Store.Entries(ledger.Query{After: before, Kinds: []record.Kind{record.KindSubmitted}}) {
		t.Errorf("it wrote %s", entry.Payload)
	}
}
