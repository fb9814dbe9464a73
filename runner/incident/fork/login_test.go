package fork_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/incident/fork"
	"crosscheck/witness"
)

func TestAForkIsLoggedInAsItsSessionIs(t *testing.T) {
	// The page shows what it finds in the database, and whether a read that no earlier page has made gets in.
	page := `<p id=who></p><script>const shown = new Promise((done) => indexedDB.open('auth').onsuccess = (opened) =>
		opened.target.result.transaction('users').objectStore('users').get('me').onsuccess = async (got) =>
			done(who.textContent = [got.target.result.name, localStorage.team, (await fetch('/me/' + Math.random())).status].join(' ')));
		</script>` + browsertest.Tool("wait", "() => shown", enginetest.ReadOnly)
	serve := func() string {
		return browsertest.Serve(t, nil, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, password, _ := r.BasicAuth()
			if r.Header.Get("X-Bypass") != "b81d44e0" || password != "letmein99" || r.Header.Get("Cookie") != "sid=7f3a9c1e" {
				enginetest.Answer(401, "", "WWW-Authenticate", "Basic")(w, r)
				return
			}
			enginetest.Answer(200, page, "Content-Type", "text/html")(w, r)
		}))
	}
	site, state := &enginetest.Site{URL: serve()}, filepath.Join(t.TempDir(), "state.json")
	enginetest.Must(t, os.WriteFile(state, fmt.Appendf(nil, `{"cookies": [{"name": "sid", "value": "7f3a9c1e", "url": %q}],
		"origins": [{"origin": %[1]q, "localStorage": [{"name": "team", "value": "red"}], "indexedDB": [{"name": "auth", "version": 1,
		"stores": [{"name": "users", "autoIncrement": false, "keyPath": "id", "indexes": [], "records": [
		{"valueEncoded": {"o": [{"k": "id", "v": "me"}, {"k": "name", "v": "ann"}], "id": 1}}]}]}]}]}`, site.URL), 0o600))
	for name, twin := range map[string]string{"sealed": "", "twin": fmt.Sprintf("fork: {url: %q, same_login: true}", serve())} {
		t.Run(name, func(t *testing.T) {
			live := enginetest.New(t, engine.Options{}).Open(t, site.Scenario(t, fmt.Sprintf(`state: %q
				headers: {X-Bypass: b81d44e0}
				basic_auth: ci:letmein99
				observe: {who: {dom: "#who"}}
				%s`, state, twin)))
			live.Result(live.Start("wait", "{}"))
			ctx := enginetest.Context(t)
			opened, err := (&fork.Set{Live: live.Session()}).Open(ctx, witness.Agent, fork.Spec{Name: "a"})
			enginetest.Must(t, err)
			defer opened.Unlock()
			call, err := opened.Session.Make(ctx, engine.Intent{Actor: witness.System, ToolCall: witness.ToolCall{Tool: "wait"}})
			enginetest.Must(t, err)
			if got := call.After.Reading("who").Value.Plain(); got != "ann red 200" {
				t.Errorf("the fork shows %q", got)
			}
		})
	}
}

func TestATwinGetsNoneOfTheLiveLogin(t *testing.T) {
	page := browsertest.Tool("look", "() => 1", enginetest.ReadOnly)
	twinAsked := new(atomic.Int32)
	twin := browsertest.Serve(t, nil, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		twinAsked.Add(1)
		for _, name := range []string{"X-Bypass", "Authorization", "Cookie"} {
			if r.Header.Get(name) != "" {
				t.Errorf("the twin got %s for %s", name, r.URL.Path)
			}
		}
		enginetest.Answer(200, page, "Content-Type", "text/html")(w, r)
	}))
	site := &enginetest.Site{URL: browsertest.Serve(t, nil, enginetest.Answer(200, page, "Content-Type", "text/html"))}
	state := filepath.Join(t.TempDir(), "state.json")
	enginetest.Must(t, os.WriteFile(state, fmt.Appendf(nil, `{"cookies": [{"name": "sid", "value": "7f3a9c1e", "url": %q}],
		"origins": [{"origin": %[1]q, "localStorage": [{"name": "team", "value": "red"}]}]}`, site.URL), 0o600))
	live := enginetest.New(t, engine.Options{}).Open(t, site.Scenario(t, fmt.Sprintf(`state: %q
		headers: {X-Bypass: b81d44e0}
		basic_auth: ci:letmein99
		observe: {team: {storage: team}, home: {http: /}}
		fork: %s`, state, twin)))
	live.Result(live.Start("look", "{}"))
	ctx := enginetest.Context(t)
	opened, err := (&fork.Set{Live: live.Session()}).Open(ctx, witness.Agent, fork.Spec{Name: "a"})
	enginetest.Must(t, err)
	defer opened.Unlock()
	call, err := opened.Session.Make(ctx, engine.Intent{Actor: witness.System, ToolCall: witness.ToolCall{Tool: "look"}})
	enginetest.Must(t, err)
	if got := call.After.Reading("team").Value.Plain(); got == "red" || twinAsked.Load() == 0 {
		t.Errorf("the twin was asked %d times, and its storage has %q", twinAsked.Load(), got)
	}
}
