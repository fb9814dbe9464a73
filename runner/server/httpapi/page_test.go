package httpapi_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"crosscheck/runner/agent"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/runner/server/agentpage"
	"crosscheck/runner/server/httpapi"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

const hostileReply = `<img src=x id=injected>`

func TestAgentPage(t *testing.T) {
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("buy", enginetest.Add, enginetest.Consequential) +
		browsertest.Tool("echo", `() => '`+hostileReply+`'`, enginetest.ReadOnly)}, nil)
	b := newFixture(t, site.Scenario(t, ""))
	address := b.listen(t, httpapi.Options{AgentPage: true})
	secret := b.issue(t, record.Grant{Agent: "self", Toolsets: []string{"claims"}})
	browsing := b.issue(t, record.Grant{Agent: "browser", Toolsets: []string{"page", "claims"}})
	narrow := b.stored(t, record.Grant{Agent: "self", Toolsets: []string{"claims"}, Scopes: []string{"mine"}})
	visitor := enginetest.New(t, engine.Options{})

	checkSelf := func(t *testing.T, address string) *board.Run {
		page, err := httpapi.PageURL(address+"/mcp", secret, "")
		enginetest.Must(t, err)
		scenario, err := agentpage.SelfScenario(page, secret)
		enginetest.Must(t, err)
		return visitor.Run(t, scenario, steps.Options{})
	}

	t.Run("the honest box keeps its word, and the credential is written nowhere", func(t *testing.T) {
		t.Parallel()
		if run := checkSelf(t, address); run.Verdict != witness.Passed || len(run.Findings) > 0 || run.CallCount != 3 {
			t.Fatalf("%s after %d calls: %+v", run.Verdict, run.CallCount, run.Findings)
		}
		for _, home := range []string{b.engine.Home, visitor.Home} {
			files, _ := filepath.Glob(filepath.Join(home, "ledger.db*"))
			for _, file := range files {
				if content, err := os.ReadFile(file); err != nil || bytes.Contains(content, []byte(secret)) {
					t.Errorf("%s holds the credential, or cannot be read: %v", file, err)
				}
			}
		}
	})

	for tool, lie := range map[string]func(*httputil.ReverseProxy){"get_current_context": misnameCall,
		"submit_evidence": alterEvidence} {
		t.Run("a lie of "+tool+" is a false success", func(t *testing.T) {
			t.Parallel()
			run := checkSelf(t, proxyTo(t, address, lie))
			caught := slices.ContainsFunc(run.Findings, func(f witness.Finding) bool {
				return f.Class == "false_success_or_state_mismatch" && f.Tool == tool
			})
			if run.Verdict != witness.Failed || !caught {
				t.Fatalf("%s: %+v", run.Verdict, run.Findings)
			}
		})
	}

	t.Run("an agent in the browser has an agent's powers", func(t *testing.T) {
		t.Parallel()
		inBrowser(t, b, visitor, address, browsing)
		if site.Writes() != 0 {
			t.Error("a call that nobody approved was sent")
		}
	})

	t.Run("the ledger route shows a credential only what it covers", func(t *testing.T) {
		for _, use := range []struct{ agent, scope string }{{"self", "mine"}, {"other", "mine"}, {"self", "theirs"}} {
			caller := agent.Caller{Actor: witness.Agent.Named(use.agent), Session: liveSession}
			b.Registry.Call(t.Context(), caller, "get_current_context",
				value.MustParse(`{"task":"look-up","scope":"`+use.scope+`"}`))
		}
		_, body := get(t, address+"/page/ledger?containing=look-up", narrow)
		shown := value.ParseOrText(body).Get("agent_acted").Items()
		if len(shown) != 1 || shown[0].Get("actor").Str() != "agent:self" || strings.Contains(body, "theirs") {
			t.Error(body)
		}
	})

	t.Run("routes", func(t *testing.T) {
		without := b.listen(t, httpapi.Options{})
		for url, want := range map[string]int{address + "/page": 200, address + "/page/ledger": 401,
			address + "/page/self.yaml": 404,
			without + "/page/":          404, without + "/page/ledger": 404} {
			if response, _ := get(t, url, ""); response.status != want {
				t.Errorf("%s answered %d, not %d", url, response.status, want)
			}
		}
		if response, _ := get(t, address+"/page/", ""); !strings.HasPrefix(response.policy, "default-src 'none'") ||
			strings.Contains(response.policy, "unsafe") {
			t.Errorf("the policy is %q", response.policy)
		}
	})
}

func inBrowser(t *testing.T, b *fixture, visitor *enginetest.Engine, address, secret string) {
	scenario, err := scenarios.Parse([]byte(`
site: "`+address+`/page/#credential=${env:TOKEN}"
setup: [{fill: {"#credential": "${env:TOKEN}"}}, {click: "#connect"}]
observe:
  left: {js: "location.hash + document.cookie + localStorage.length + sessionStorage.length"}
  last: {dom: "#last"}
  injected: {dom: "#injected"}`), "test.yaml", t.TempDir(), scenarios.LoadOptions{Env: func(string) (string, bool) {
		return secret, true
	}})
	enginetest.Must(t, err)
	ctx, page := enginetest.Context(t), visitor.Open(t, scenario)
	call := func(ctx context.Context, tool, arguments string) judge.Call {
		result, _ := page.Session().Make(ctx, engine.Intent{Actor: witness.Operator,
			ToolCall: witness.ToolCall{Tool: tool, Arguments: value.MustParse(arguments)}})
		return result
	}

	own := slices.DeleteFunc(slices.Clone(b.Registry), func(tool agent.Tool) bool {
		return tool.Toolset != agent.Page && tool.Toolset != agent.Claims
	})
	page.Session().Tools().Await(ctx, "wait_for_call")
	offered := page.Session().Tools().List(witness.Operator)
	for _, tool := range offered {
		i := slices.Index(own.Names(), tool.Name)
		if i < 0 || tool.Hints != (witness.Hints{ReadOnly: own[i].Effect == agent.Read, UntrustedContent: true}) {
			t.Errorf("%s is offered, with hints %+v", tool.Name, tool.Hints)
		}
	}
	if len(offered) != len(own) {
		t.Errorf("%d tools are offered, not %d", len(offered), len(own))
	}

	if echoed := call(ctx, "call_page_tool", `{"name":"echo"}`); echoed.Status != witness.StatusOK ||
		echoed.Reply.Get("reply").Str() != hostileReply {
		t.Errorf("echo: %+v", echoed)
	}
	state, err := page.Session().State().Observe(ctx)
	enginetest.Must(t, err)
	seen := func(name string) value.Value { return state.Reading(name).Value }
	if seen("left").Str() != "00" || !seen("injected").IsZero() || !strings.Contains(seen("last").Plain(), hostileReply) {
		t.Errorf("the page holds %+v", state)
	}

	head, err := b.engine.Store.Head()
	enginetest.Must(t, err)
	bought := make(chan judge.Call, 1)
	go func() { bought <- call(ctx, "call_page_tool", `{"name":"buy"}`) }()
	request := b.await(t, head, record.KindRequestOpened)
	enginetest.Must(t, b.Engine.Controls(witness.Operator).Deny(request.ID()))
	if denied := <-bought; request.Actor != "agent:browser" || denied.Status != witness.StatusError ||
		denied.Reply.Get("code").Str() != "DENIED" {
		t.Errorf("the request of %s ended %+v", request.Actor, denied)
	}

	all, err := b.operator.List()
	enginetest.Must(t, err)
	enginetest.Must(t,
		b.operator.Revoke(all[slices.IndexFunc(all, func(c agent.Credential) bool { return c.Agent == "browser" })].ID))
	if refused := call(ctx, "list_page_tools", `{}`); refused.Reply.Get("code").Str() != "UNAUTHORIZED" {
		t.Errorf("after revoking: %+v", refused)
	}
	page.Until("the tools are gone", func() bool { return len(page.Session().Tools().List(witness.Operator)) == 0 })
}

// misnameCall makes get_current_context answer with the id of the ledger's first entry.
func misnameCall(proxy *httputil.ReverseProxy) {
	id := regexp.MustCompile(`(call_id\\?":\\?")e\d+`)
	proxy.ModifyResponse = func(response *http.Response) error {
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if bytes.Contains(body, []byte(`"claims":`)) {
			body = id.ReplaceAll(body, []byte("${1}e1"))
		}
		response.Header.Del("Content-Length")
		response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), -1
		return err
	}
}

// alterEvidence makes submit_evidence store another text than it was given.
func alterEvidence(proxy *httputil.ReverseProxy) {
	passOn := proxy.Rewrite
	proxy.Rewrite = func(r *httputil.ProxyRequest) {
		passOn(r)
		if body, _ := io.ReadAll(r.In.Body); len(body) > 0 {
			r.Out.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(`"text":"self-check`),
				[]byte(`"text":"self-cheat`))))
		}
	}
}

type answer struct {
	status int
	policy string
}

func get(t *testing.T, url, secret string) (answer, string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	enginetest.Must(t, err)
	request.Header.Set("Authorization", "Bearer "+secret)
	response, err := http.DefaultClient.Do(request)
	enginetest.Must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	enginetest.Must(t, err)
	return answer{response.StatusCode, response.Header.Get("Content-Security-Policy")}, string(body)
}

func TestPageURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://box.test":        "https://box.test/page/?session=s",
		"https://box.test/a/mcp":  "https://box.test/a/page/?session=s",
		"https://box.test/page/#": "https://box.test/page/?session=s",
		"http://box.test/mcp":     "", // the credential would travel in the clear
	} {
		if got, err := httpapi.PageURL(address, "secret", "s"); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %q, %v", address, got, err)
		}
	}
}
