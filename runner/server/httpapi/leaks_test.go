package httpapi_test

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"testing"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/runner/server/httpapi"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// stored puts a credential in the ledger as an earlier release did, under a name that may be in use.
func (b *fixture) stored(t *testing.T, grant record.Grant) string {
	secret := "cck_" + rand.Text()
	digest := record.Digest(fmt.Sprintf("%x", sha256.Sum256([]byte(secret))))
	_, err := b.Engine.Record(record.Scope{}, witness.Operator,
		record.Issued{Grant: grant, Digest: digest, Expires: time.Now().Add(time.Hour)})
	enginetest.Must(t, err)
	return secret
}

func TestThePageTakesNoCredentialFromItsAddress(t *testing.T) {
	t.Parallel()
	b := newFixture(t, enginetest.NewSite(t, enginetest.Pages{"/": "hello"}, nil).Scenario(t, ""))
	secret := b.issue(t, record.Grant{Agent: "browser", Toolsets: []string{"claims"}})
	scenario, err := scenarios.Parse([]byte(`
site: "`+b.listen(t, httpapi.Options{AgentPage: true})+`/page/#credential=`+secret+`"
observe: {status: {dom: "#status"}, tools: {dom: "#tools dt"}}
expect:
  - {path: status, contains: rotate it}
  - {path: tools, absent: true}
  - {path: page.url, matches: "/page/$"}`), "test.yaml", t.TempDir(), scenarios.LoadOptions{})
	enginetest.Must(t, err)
	if run := enginetest.New(t, engine.Options{}).Run(t, scenario, steps.Options{}); run.Verdict != witness.Passed {
		t.Errorf("%s: %+v", run.Verdict, run.Findings)
	}
}

func TestALinkDownloadsOnce(t *testing.T) {
	t.Parallel()
	b := newFixture(t, enginetest.NewSite(t, enginetest.Pages{"/": "hello"}, nil).Scenario(t, ""))
	server, err := httpapi.Listen(httpapi.Options{Address: "0", Credentials: b.Credentials})
	enginetest.Must(t, err)
	go server.Serve()
	t.Cleanup(server.Close)
	link, other := server.Offer("a.md", []byte("report")), server.Offer("b.md", []byte("other"))

	peek, err := http.NewRequestWithContext(t.Context(), http.MethodHead, link, nil)
	enginetest.Must(t, err)
	peeked, err := http.DefaultClient.Do(peek)
	enginetest.Must(t, err)
	enginetest.Must(t, peeked.Body.Close())
	if first, body := get(t, link, ""); first.status != http.StatusOK || body != "report" {
		t.Fatalf("after a HEAD, the download gave %d %q", first.status, body)
	}
	if second, body := get(t, link, ""); second.status != http.StatusNotFound {
		t.Errorf("the second download gave %d %q", second.status, body)
	}
	if _, body := get(t, other, ""); body != "other" {
		t.Errorf("another link gave %q", body)
	}
}
