package httpapi_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"crosscheck/data/ledger"
	"crosscheck/data/upkeep"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals"
	"crosscheck/runner/server/credentials"
	"crosscheck/runner/server/httpapi"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// startTool calls one of Crosscheck's tools, and does not wait for its answer.
func startTool(t *testing.T, address, secret, tool, arguments string) {
	body := strings.Replace(submission, `"submit_evidence","arguments":{"text":"late","source":"me"}`,
		fmt.Sprintf(`%q,"arguments":%s`, tool, arguments), 1)
	request, err := http.NewRequestWithContext(enginetest.Context(t), http.MethodPost, address+"/mcp", strings.NewReader(body))
	enginetest.Must(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + secret}, "Content-Type": {"application/json"}, "Mcp-Name": {tool},
		"Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/call"}}
	go func() {
		if response, err := http.DefaultClient.Do(request); err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			_ = response.Body.Close()
		}
	}()
}

func TestAnAgentsWorkEndsWithItsCredential(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		seconds int64
		end     func(*testing.T, *fixture, witness.EvidenceID)
	}{
		"expired": {5, func(*testing.T, *fixture, witness.EvidenceID) {}},
		"rotated": {end: func(t *testing.T, b *fixture, id witness.EvidenceID) {
			b.typeCode(t, func() (string, error) { return b.operator.Rotate(enginetest.Context(t), liveSession, id) })
		}},
		"revoked by another process": {end: func(t *testing.T, b *fixture, id witness.EvidenceID) {
			enginetest.Must(t, credentials.Controls{Store: storeIn(t, b.engine.Home), Operator: witness.Operator}.Revoke(id))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("add", enginetest.Add) +
				browsertest.Tool("wait", `() => new Promise(() => {})`) + browsertest.Tool("pay", enginetest.Add)}, nil)
			b := newFixture(t, site.Scenario(t,
				"timeout: 5m\ntools: {wait: {access: allow}, add: {access: allow}}\nsteps: [{call: wait}, {call: add}]"))
			address := b.listen(t, httpapi.Options{})
			secret := b.issue(t, record.Grant{Agent: "night", Toolsets: []string{"page", "eval"}, LifetimeSeconds: c.seconds})
			issued := b.await(t, 0, record.KindIssued)
			startTool(t, address, secret, evals.RunTool, `{"scenario_id":"`+evals.TargetID+`"}`)
			startTool(t, address, secret, "call_page_tool", `{"name":"pay"}`)
			request := b.await(t, issued.Seq, record.KindRequestOpened)
			b.await(t, issued.Seq, record.KindRunStarted)

			c.end(t, b, issued.ID())
			if ended, _ := record.Decode[record.RunEnded](b.await(t, issued.Seq,
				record.KindRunEnded)); ended.Verdict != witness.Inconclusive {
				t.Errorf("its run is %s", ended.Verdict)
			}
			for after := request.Seq; b.Engine.Waits(request.ID()); {
				after = b.await(t, after, record.KindRequestClosed).Seq
			}
			if site.Writes() != 0 {
				t.Errorf("it made %d writes", site.Writes())
			}
		})
	}
}

func storeIn(t *testing.T, home string) *credentials.Store {
	db, err := ledger.Open(home)
	enginetest.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return credentials.NewStore(engine.New(engine.Options{Ledger: db}))
}

func TestARestoredBackupRevivesNoCredential(t *testing.T) {
	t.Parallel()
	b := newFixture(t,
		enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("add", enginetest.Add)}, nil).Scenario(t, ""))
	secret := b.issue(t, record.Grant{Agent: "night", Toolsets: []string{"page"}})
	backup, err := upkeep.Backup(b.engine.Store, b.engine.Home, "")
	enginetest.Must(t, err)
	credential, _, err := storeIn(t, b.engine.Home).Authenticate(secret)
	enginetest.Must(t, err)
	enginetest.Must(t, b.operator.Revoke(credential.ID))

	for range 2 {
		restored := storeIn(t, backup.Path)
		all, _ := restored.List()
		if _, _, err := restored.Authenticate(secret); err == nil || len(all) != 1 || !all[0].Suspended {
			t.Errorf("after the restore it gets %v, and is listed as %+v", err, all)
		}
	}
}

func TestAFloodWithNoCredentialIsLimitedAndLocksNobodyOut(t *testing.T) {
	t.Parallel()
	b := newFixture(t,
		enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("add", enginetest.Add)}, nil).Scenario(t, ""))
	address := b.listen(t, httpapi.Options{BehindProxy: true})
	secret := b.issue(t, record.Grant{Agent: "night", Toolsets: []string{"claims"}})
	status := func(path, secret, from string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+path, nil)
		enginetest.Must(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + secret}, "X-Forwarded-For": {from}}
		response, err := http.DefaultClient.Do(request)
		enginetest.Must(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	flood := func(path, secret, from string) {
		for sent := 0; status(path, secret, from) != http.StatusTooManyRequests; sent++ {
			if sent == 2000 {
				t.Fatalf("no request for %s was refused", path)
			}
		}
	}
	flood("/mcp", "", "")
	flood("/download/guess", "wrong", "")
	if answer := submitAfter(t, address, secret, func() {}); !strings.Contains(answer, "evidence_id") {
		t.Errorf("an agent at the same address gets %s", answer)
	}
	flood("/healthz", "", "192.0.2.1")
	if health, other := status("/healthz", "", ""), status("/mcp", "", "192.0.2.2"); health != http.StatusOK ||
		other != http.StatusUnauthorized {
		t.Errorf("the proxy's own health check gets %d, and another stranger %d", health, other)
	}
}
