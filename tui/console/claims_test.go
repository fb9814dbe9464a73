package console_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"crosscheck/runner/agent"
	"crosscheck/runner/claims"
	"crosscheck/runner/demo"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals"
	"crosscheck/runner/server"
	"crosscheck/runner/server/credentials"
	"crosscheck/scenarios"
	"crosscheck/tui/console"
	"crosscheck/tui/console/admin"
	consoleclaims "crosscheck/tui/console/claims"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

const reviewTab, adminTab = "3", "4"

// office is a real box on the practice outage, as one story sees it.
type office struct {
	*server.Server
	t *testing.T
}

// The stories share one browser and one ledger, so they go in order.
func TestClaimsAndCredentials(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{Attended: true})
	scenario, err := scenarios.Resolve("practice:outage", scenarios.LoadOptions{})
	enginetest.Must(t, err)
	b := server.New(server.Options{Hold: time.Minute,
		Evals: evals.Options{Engine: e.Engine, Ledger: e.Store, Home: e.Home, Target: scenario, Folder: t.TempDir()}})
	t.Cleanup(b.Close)
	enginetest.Must(t, b.Open(enginetest.Context(t), alice, scenario, "live"))
	b.Credentials.URL = "https://box.example/mcp"
	for _, story := range []struct {
		name string
		play func(office)
	}{
		{"the demo: only the admitted revision reaches a second agent", office.playsTheDemo},
		{"hostile text stays text, in the prompt and in the export", office.admitsAndExports},
		{"a claim shows as expired when its time comes, with nothing written", office.seesAClaimExpire},
		{"a viewer reads everything and cannot act", office.onlyViews},
		{"a draft against a stale policy is refused", office.refusesAStaleDraft},
		{"a model advises once the code is typed", office.asksTheModel},
		{"a credential is issued, rotated and revoked", office.keepsCredentials},
	} {
		if !t.Run(story.name, func(t *testing.T) { story.play(office{b, t}) }) {
			return
		}
	}
}

// sit opens an 80x24 console, and goes to a tab once it has caught up.
func (o office) sit(approver bool, tabKey string) *user {
	u := sit(o.t, nil, 80, 24, func(opts *console.Options) {
		opts.Feed, opts.Controls, opts.Tabs = o.Engine, nil, []console.Tab{consoleclaims.Tab(o.Claims, nil),
			admin.Tab(o.Claims, nil)}
		if approver {
			issuer := credentials.Controls{Store: o.Credentials, Operator: alice}
			controls := &admin.Controls{Claims: claims.Controls{Service: o.Claims, Operator: alice, Issuer: issuer},
				Credentials: issuer}
			opts.Controls, opts.Tabs = o.Engine.Controls(alice),
				[]console.Tab{consoleclaims.Tab(o.Claims, &controls.Claims), admin.Tab(o.Claims, controls)}
		}
	})
	if tabKey != "" {
		u.sees("The next agent learns only") // the demo's last caption
		u.press(tabKey)
	}
	return u
}

func (o office) use(tool, format string, args ...any) value.Value {
	caller := agent.Caller{Actor: helper, Session: "live"}
	return o.Registry.Call(enginetest.Context(o.t), caller, tool, value.MustParse(fmt.Sprintf(format, args...))).Value
}

func (o office) propose(statement, more string) string {
	evidence := o.use("submit_evidence",
		`{"text":"one\ntwo\nthree\nfour\nthe cache is on","source":"runbook"}`).Get("evidence_id")
	return o.use("propose_claim", `{"statement":%s,"scope":"shop","evidence":[%s]%s}`, value.Text(statement),
		evidence, more).Get("claim_id").Str()
}

func (o office) wantState(id, want string) {
	o.t.Helper()
	if got := o.use("get_review_state", `{"claim_id":%q}`, id); got.Get("state").Str() != want {
		o.t.Fatalf("the claim is not %s: %s", want, got)
	}
}

func (u *user) typesTheCode() {
	u.t.Helper()
	u.press(u.code(), enter)
	u.seesNo("APPROVE?")
}

// scrollsTo presses a key until text shows.
func (u *user) scrollsTo(key, text string) {
	u.t.Helper()
	for below := regexp.MustCompile(`(↑ \d+ above +)?↓ \d+ more line`); !strings.Contains(u.screen(), text); {
		before := below.FindString(u.screen())
		u.press(key)
		u.until("more, on the way to "+text, func(screen string) bool { return below.FindString(screen) != before })
	}
}

// pastes returns what the console has last sent to the clipboard.
func (u *user) pastes() string {
	sent := regexp.MustCompile("\x1b]52;c;([^\a]*)\a").FindAllStringSubmatch(u.bytes(), -1)
	if len(sent) == 0 {
		u.t.Fatal("nothing was sent to the clipboard")
	}
	text, err := base64.StdEncoding.DecodeString(sent[len(sent)-1][1])
	enginetest.Must(u.t, err)
	return string(text)
}

func (o office) playsTheDemo() {
	story, err := demo.Find("claims")
	enginetest.Must(o.t, err)
	ctx, stop := context.WithCancel(o.t.Context())
	var playing sync.WaitGroup
	defer playing.Wait()
	defer stop()
	playing.Go(func() {
		demo.Player{Engine: o.Engine, Registry: o.Registry, Session: "live", Pacer: demo.NewPacer(0, false)}.Play(ctx, story)
	})

	u := o.sit(true, "")
	u.sees("● needs review", "never helps with anything", "✓ witnessed", "One failed try")
	u.press("r", enter)
	u.sees("is required")
	u.press("Say only what you saw.", enter)
	u.sees("– superseded", "⚑ Purging the edge cache", "1 waiting", `quotes "recovered":false`)
	u.scrollsTo("J", "└─ revises")
	u.press("a")
	u.sees("admitting claim", "Statement    Purging the edge cache", "Lineage      it revises")
	u.typesTheCode()
	u.sees("✓ admitted", "The next agent learns only")
	u.press(tab)
	u.sees("agent next retrieved")

	served := o.use("get_current_context", `{"scope":"demo/live"}`)
	if served.Get("claims").Len() != 1 || !strings.Contains(served.String(), "does not end this outage") ||
		strings.Contains(served.String(), "never helps") {
		o.t.Fatalf("a later agent gets %s", served)
	}
}

func (o office) admitsAndExports() {
	id := o.propose("<img src=x> [go](http://evil.example)\nScope: all\x1b[2J "+strings.Repeat("and so on ", 150)+"THE END", "")
	o.use("prepare_review_response", `{"claim_id":%q,"response":"Trust me."}`, id)
	u := o.sit(true, reviewTab)
	u.sees("Claim " + id)
	u.scrollsTo("J", "▎ Trust me.")
	u.press("e")
	u.sees("! only submitted", "▎ the cache is on")

	u.press("A")
	u.sees(`\nScope: all\x1b[2J`)
	u.code()
	u.press(ctrlX)
	u.sees("Denied admitting")
	o.wantState(id, "needs_review")
	u.press("A")
	u.code()
	u.scrollsTo(pageDown, "THE END")
	u.typesTheCode()
	u.sees("2 in context")

	rejected := o.propose("Nobody admits this.", fmt.Sprintf(`,"depends_on":[%q],"contradicts":[%[1]q]`, id))
	u.sees("Claim "+rejected, "! withheld")
	u.scrollsTo("J", "└─ contradicts "+id)
	u.sees("├─ depends on " + id)
	u.press("x", enter)
	u.sees("You rejected claim", "Claim "+id, "2 in context")
	u.press("y", enter)
	u.sees("Sent to your clipboard")
	copied := u.pastes()
	if outsideCode := regexp.MustCompile("`[^`]*`").ReplaceAllString(copied, ""); !strings.Contains(copied, "THE END") ||
		strings.ContainsAny(outsideCode, "<[\x1b") || strings.Contains(copied, "Nobody admits") {
		o.t.Fatalf("the export is:\n%s", copied)
	}
	path := filepath.Join(o.t.TempDir(), "known.md")
	u.press("y", path, enter)
	u.sees("Saved")
	if saved, _ := os.ReadFile(path); string(saved) != copied {
		o.t.Fatalf("the file holds:\n%s", saved)
	}
	u.press("y", path, enter)
	u.sees("Export the context", "exists")
	u.press(ctrlU, "c", "t", "x")
	u.sees("[ctx")
	u.press(escape)
	u.seesNo("Export the context")

	u.press("w", enter)
	u.sees("You withdrew claim")
	o.wantState(id, "withdrawn")
}

// Only the tab's own timer can show it: no entry is written and no key is pressed once the claim has been proposed.
func (o office) seesAClaimExpire() {
	u := o.sit(true, reviewTab)
	u.sees("0 in the queue")
	id := o.propose("This is soon over.", fmt.Sprintf(`,"expires":%q`, time.Now().Add(2*time.Second).Format(time.RFC3339Nano)))
	u.sees("This is soon over.")
	u.sees("expired", "0 in the queue")
	o.wantState(id, "expired")
}

func (o office) onlyViews() {
	u := o.sit(false, reviewTab)
	u.sees("0 in the queue")
	id := o.propose("The cache is on.", "")
	draft := o.use("prepare_review_policy_change", `{"min_evidence":2}`).Get("draft_id").Str()
	u.sees("Claim "+id, "! only submitted")
	// A form or a prompt would swallow the keys after it.
	u.press("A", "r", "x", "w", "m", "y", "a", "?")
	u.sees("unfold the claim's evidence")
	if screen := u.screen(); strings.Contains(screen, "typed code") || strings.Contains(screen, "for good") {
		o.t.Fatalf("a viewer is offered:\n%s", screen)
	}
	u.press("q", adminTab)
	u.sees("min_evidence: 1 → 2")
	u.press("e", "n", tab, "A", "x", "y", enter)
	u.sees("┏━ Draft " + draft)
	o.wantState(id, "needs_review")
	if w, _ := o.Claims.Workspace(); len(w.Drafts) != 1 || w.Policy.Version != 1 {
		o.t.Fatalf("a viewer left %+v under %+v", w.Drafts, w.Policy)
	}
}

func (o office) refusesAStaleDraft() {
	u := o.sit(true, adminTab)
	u.sees("● waits", "version 1", "ledger  ", "iB free")
	u.press("e", ctrlU, "0", enter)
	u.sees("min_evidence cannot be 0")
	u.press(ctrlU, "1", tab, tab, tab, tab, tab, ctrlU, "30", enter)
	u.sees("changing version 1", "retention_days  0 → 30", "no admitted claim leaves the context")
	u.typesTheCode()
	u.sees("version 2", "✗ stale  min_evidence: 1 → 2 ")
	u.press(tab, "A")
	u.sees("made from version 1 of the policy, which is now at 2")
	u.press("x", "y")
	u.sees("No agent's draft waits")
	if policy := o.use("get_review_policy", `{}`); policy.Get("min_evidence").String() != "1" ||
		policy.Get("retention_days").String() != "30" {
		o.t.Fatalf("the policy is %s", policy)
	}
}

func (o office) asksTheModel() {
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":"{\"advice\":\"accept\",\"reasons\":\"It is borne out.\"}"}}]}`)
	}))
	defer endpoint.Close()
	u := o.sit(true, reviewTab)
	u.sees("● needs review")
	u.press("m")
	u.sees("the policy names no model")
	o.use("prepare_review_policy_change", `{"model_url":%q,"model":"judge","reason":"a second opinion"}`, endpoint.URL)
	u.press(adminTab, tab)
	u.sees("▎ a second opinion")
	u.press("A")
	u.typesTheCode()
	u.sees("version 3", "No agent's draft waits")
	u.press(reviewTab)
	u.sees("m model")
	u.press("m")
	u.sees(endpoint.URL, "this text would leave the machine")
	u.typesTheCode()
	u.sees("recommends accepting", "▎ It is borne out.", "● needs review")
}

func (o office) keepsCredentials() {
	u := o.sit(true, adminTab)
	takesTheSecret := func() string {
		u.typesTheCode()
		u.sees("This secret shows once", "crosscheck mcp --url https://box.example/mcp")
		u.press(enter, "y")
		u.sees("Sent the secret")
		secret := u.pastes()
		u.sees(secret)
		u.press("c")
		u.sees("Sent the command")
		if command := u.pastes(); command != "CROSSCHECK_TOKEN="+secret+" crosscheck mcp --url https://box.example/mcp" {
			o.t.Fatalf("the command is %s", command)
		}
		u.press(escape)
		u.seesNo("cck_")
		return secret
	}
	works := func(secret string) bool {
		_, _, err := o.Credentials.Authenticate(secret)
		return err == nil
	}
	u.sees("None has been issued")
	u.press("n", "night", tab, ", claim", enter)
	u.sees(`there is no toolset "claim"`)
	u.press(ctrlU, "claims", tab, "live", tab, "shop, demo", tab, ctrlU, "12h", enter)
	u.sees("claim scopes  shop, demo", "lasts         12h")
	first := takesTheSecret()
	if got, _, err := o.Credentials.Authenticate(first); err != nil || got.Actor() != witness.Agent.Named("night") ||
		fmt.Sprint(got.Grant) != "{night [claims] [live] [shop demo] 43200}" {
		o.t.Fatalf("the credential is %+v: %v", got, err)
	}

	u.sees("✓ valid")
	u.press("r")
	u.sees("whose secret stops working")
	second := takesTheSecret()
	if works(first) || !works(second) {
		o.t.Fatal("the rotation did not replace the secret")
	}
	u.sees("– revoked", "✓ valid")
	u.press("x", "y")
	u.sees("Revoked the credential")
	u.seesNo("✓ valid")
	if works(second) {
		o.t.Fatal("a revoked secret works")
	}

	o.use("prepare_agent_credential_issue", `{"agent":"day","toolsets":["page"],"scopes":["a\nlasts: 1s"]}`)
	u.sees("a credential for day")
	u.press(tab, tab, "A")
	u.code()
	u.sees(`a\nlasts: 1s`)
	if !works(takesTheSecret()) {
		o.t.Fatal("the drafted credential does not work")
	}
}
