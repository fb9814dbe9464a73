package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine/enginetest"
)

func TestAnExpiredLoginIsNotHeldAgainstTheSite(t *testing.T) {
	t.Parallel()
	const callsGo = "observe: {n: {storage: n}}\nsteps: [{call: go, expect: {path: n, equals: 1}}]\n"
	routes := enginetest.Routes{"/api": enginetest.Answer(401, "{}"),
		"/away": enginetest.Answer(302, "", "Location", "/session/new"),
		"/session/new": enginetest.Answer(200, "<input type=password>"+browsertest.Tool("search", "() => 1"),
			"Content-Type", "text/html")}
	oneSpent := strings.Replace(sessionCookie(1700000000), "[{",
		`[{"name": "theme", "value": "dark", "domain": "127.0.0.1"}, {`, 1)
	for name, c := range map[string]struct {
		page, path, state string
		status            int
		says              string
	}{
		"an honest tool gets a 401": {browsertest.Tool("go",
			"async () => { if (!(await fetch('/api', {method: 'POST'})).ok) throw Error('no') }"),
			"", sessionCookie(-1), 2, "has expired"},
		"a tool hides its 401": {browsertest.Tool("go", "async () => (await fetch('/api', {method: 'POST'}), {success: true})"),
			"", sessionCookie(-1), 1, "false success"},
		"one cookie of two has run out": {"<p>Welcome", "", oneSpent, 2, `cookie "sid" has run out`},
		"the login page has a tool":     {"", "/away", sessionCookie(-1), 2, "has expired"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newWorkFolder(t)
			site := listen(t, guarded(anyone, "", c.page, routes))
			p.run(c.status, c.says, "run", p.write("s.yaml", "site: "+site+c.path+"\n"+callsGo),
				"--state", p.write("state.json", c.state))
		})
	}
}

func TestAPasswordInTheAddressOfAGoto(t *testing.T) {
	p := newWorkFolder(t)
	site := listen(t, guarded(func(r *http.Request) bool { return r.URL.Path == "/" || hasPassword(r) }, "Basic", "", nil))
	inside := strings.Replace(site, "://", "://ci:"+loginSecret+"@", 1)
	p.run(0, "", "run", p.write("s.yaml", fmt.Sprintf("site: %s\nsetup: [{goto: %q}]\n%s", site, inside+"/app", addsOne)))
	p.keepsSecret("s.yaml")
}

func TestASavedTokenIsMaskedUnderAnyKey(t *testing.T) {
	p := newWorkFolder(t)
	site := listen(t, guarded(anyone, "", browsertest.Tool("go", "() => 'you are ' + localStorage.u", enginetest.ReadOnly), nil))
	p.write("state.json",
		fmt.Sprintf(`{"origins": [{"origin": %q, "localStorage": [{"name": "u", "value": "%s9f2a61c3d0"}]}]}`,
			site, loginSecret))
	p.run(0, "you are", "run", p.write("s.yaml", "site: "+site+"\nsteps: [{call: go}]"), "--state", "state.json", "--json")
	p.keepsSecret("state.json")
}

func TestAnAgentsProgramDoesNotInheritTheLogin(t *testing.T) {
	p := newWorkFolder(t)
	p.env = []string{"BYPASS=" + loginSecret, "CROSSCHECK_BASIC_AUTH=ci:" + loginSecret, "KEPT=yes"}
	p.write("agent.sh", "env > seen.txt")
	p.write("s.yaml", "site: "+listen(t, guarded(hasBypass, "", "", nil))+`
headers: {X-Bypass: "${env:BYPASS}"}
task: Add one.
tools: {go: {access: allow}}
observe: {it: {http: /state}}
expect: {path: it.n, equals: 1}`)
	p.run(1, "", "run", "s.yaml", "--agent", "cmd:sh agent.sh")
	if seen, err := os.ReadFile(filepath.Join(p.dir, "seen.txt")); err != nil || !strings.Contains(string(seen), "KEPT=yes") {
		t.Errorf("the program did not get the rest of the environment: %v", err)
	}
	p.keepsSecret()
}
