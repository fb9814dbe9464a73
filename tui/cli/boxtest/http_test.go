//go:build linux

package boxtest

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/server/credentials"
	"crosscheck/runner/server/httpapi"
	"crosscheck/tui/cli/clitest"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

const hello = `{"jsonrpc": "2.0", "id": 1, "method": "initialize",
	"params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "plain", "version": "1"}}}`

// send makes one request to the box. Headers are names and values in turn.
func (s *server) send(method, path, secret, body string, headers ...string) (status int, text string) {
	request, err := http.NewRequest(method, strings.TrimSuffix(s.MCP, "/mcp")+path, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if secret != "" {
		request.Header.Set("Authorization", "Bearer "+secret)
	}
	for pair := range slices.Chunk(headers, 2) {
		if request.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body) // the status is what counts
	return response.StatusCode, string(answer)
}

func (s *server) wantHealth(t *testing.T, want int, browser string) {
	t.Helper()
	status, text := s.send(http.MethodGet, "/healthz", "", "")
	if status != want {
		t.Fatalf("/healthz answers %d %s", status, text)
	}
	clitest.Want(t, value.MustParse(text), "ledger", `"ok"`, "browser", `"`+browser+`"`)
}

func TestWhatAnAgentMayDo(t *testing.T) {
	t.Parallel()
	s := newBox(t).serve("--hold", "50ms")
	s.wantHealth(t, http.StatusOK, "ok")
	t.Run("requests are refused", s.refusals)
	t.Run("a credential is limited and names its agent", s.limits)
	t.Run("a revoked credential ends at once", s.revocation)
	t.Run("the policy's backup is a home that verifies", func(t *testing.T) {
		s.logs("backed up")
		backups, err := filepath.Glob(filepath.Join(s.Dir, "backups", "scheduled", "*"))
		if err != nil || len(backups) != 1 {
			t.Fatalf("the backups are %v: %v", backups, err)
		}
		s.verify("--home", backups[0])
	})
	s.stop()
	stored, err := os.ReadFile(filepath.Join(s.Dir, ledger.DatabaseFile))
	must(t, err)
	for name, secret := range seed.secrets {
		if strings.Contains(string(stored)+s.log.String(), secret) {
			t.Errorf("the secret of %s was written down", name)
		}
	}
}

func (s *server) refusals(t *testing.T) {
	expiry, cancel := context.WithDeadline(t.Context(), seed.credentials["expired"].Expires)
	defer cancel()
	<-expiry.Done()
	good := seed.secrets["ada"]
	for name, c := range map[string]struct {
		path, secret, body string
		headers            []string
		want               int
	}{
		"a plain request":  {"/mcp", good, hello, nil, http.StatusOK},
		"its own origin":   {"/mcp", good, hello, []string{"Origin", strings.TrimSuffix(s.MCP, "/mcp")}, http.StatusOK},
		"another origin":   {"/mcp", good, hello, []string{"Origin", "https://other.test"}, http.StatusForbidden},
		"an opaque origin": {"/mcp", good, hello, []string{"Origin", "null"}, http.StatusForbidden},
		"another host":     {"/mcp", good, hello, []string{"Host", "other.test"}, http.StatusForbidden},
		"a rebound name": {"/mcp", good, hello, []string{"Host", "other.test", "Origin", "http://other.test"},
			http.StatusForbidden},
		"no credential":  {"/mcp", "", hello, nil, http.StatusUnauthorized},
		"an unknown one": {"/mcp", good + "x", hello, nil, http.StatusUnauthorized},
		"an expired one": {"/mcp", seed.secrets["expired"], hello, nil, http.StatusUnauthorized},
		"a large body": {"/mcp", good, strings.Repeat(" ", httpapi.MaxBodyBytes) + hello, nil,
			http.StatusRequestEntityTooLarge},
		"another's session":   {"/mcp?session=shop", seed.secrets["cashier"], hello, nil, http.StatusForbidden},
		"another's toolset":   {"/mcp?tools=page", seed.secrets["analyst"], hello, nil, http.StatusForbidden},
		"a route to approval": {"/approve", good, "{}", nil, http.StatusNotFound},
	} {
		if status, text := s.send(http.MethodPost, c.path, c.secret, c.body, c.headers...); status != c.want {
			t.Errorf("%s gets %d, want %d: %s", name, status, c.want, text)
		}
	}
}

func (s *server) limits(t *testing.T) {
	cashier, analyst, ada := s.agent(t, "cashier", ""), s.agent(t, "analyst", "till"), s.agent(t, "ada", "")
	inTill, inShop := cashier.follow(cashier.order("add", "till"), "ok"), ada.follow(ada.order("add", "shop"), "ok")
	clitest.Want(t, cashier.use("wait_for_call", waitingFor(inShop)), "code", `"NOT_FOUND"`)
	clitest.Want(t, analyst.use("incident_snapshot", "{}"), "state", `"open"`)
	for _, outside := range []struct {
		agent
		tool, arguments string
	}{{cashier, "incident_snapshot", "{}"}, {analyst, "call_page_tool", ordering("add", "analyst")},
		{analyst, "add", `{"order": "analyst"}`}} {
		if result, err := outside.try(t.Context(), outside.tool, outside.arguments); err == nil ||
			!strings.Contains(err.Error(), "unknown tool") {
			t.Errorf("%s outside a credential's toolsets gives %s, %v", outside.tool, result, err)
		}
	}
	if _, err := cashier.try(t.Context(), "incident_snapshot", "{}"); err == nil ||
		!strings.Contains(err.Error(), "incident toolset, which your credential lacks") {
		t.Errorf("a missing toolset is not named: %v", err)
	}
	s.site.wantOnly(t, "till", "shop")

	var calls []string
	for _, e := range s.entries(record.KindCallStarted) {
		calls = append(calls, strings.Join([]string{string(e.ID()), string(e.Actor), e.Session}, " "))
	}
	if want := []string{inTill.Get("call_id").Str() + " agent:cashier till",
		inShop.Get("call_id").Str() + " agent:ada shop"}; !slices.Equal(calls, want) {
		t.Errorf("the ledger has %q, want %q", calls, want)
	}
}

func (s *server) revocation(t *testing.T) {
	cashier, ada := s.agent(t, "cashier", ""), s.agent(t, "ada", "till")
	waiting := cashier.follow(cashier.order("pay", "revoked"), "pending")
	store, err := ledger.Open(s.Dir)
	must(t, err)
	defer store.Close()
	operator := credentials.Controls{Store: credentials.NewStore(engine.New(engine.Options{Ledger: store})),
		Operator: witness.Operator}
	must(t, operator.Revoke(seed.credentials["cashier"].ID))

	if result, err := cashier.try(t.Context(), "call_page_tool", ordering("add", "revoked")); err == nil ||
		!strings.Contains(err.Error(), "401") {
		t.Errorf("a revoked credential gets %s, %v", result, err)
	}
	ada.follow(waiting, "denied")
	if s.site.counts()["revoked"] > 0 {
		t.Error("its order arrived")
	}
}

// The address is reserved for documentation, so not even a broken check could listen on it.
func TestAnAddressBeyondLoopbackNeedsTLS(t *testing.T) {
	t.Parallel()
	cmd := newBox(t).command("--http", "192.0.2.1:8700")
	text, _ := cmd.CombinedOutput() // the status is checked
	if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(text), "has no TLS") ||
		!strings.Contains(string(text), "--behind-proxy") {
		t.Errorf("it ended with %d: %s", cmd.ProcessState.ExitCode(), text)
	}
}
