package cli_test

import (
	"bytes"
	"cmp"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/tui/cli/clitest"
)

const (
	loginSecret = "b81d44e0c7"
	bypassFlag  = "X-Bypass: " + loginSecret
	addsOne     = "observe: {it: {http: /state}}\nsteps: [{call: go, expect: {path: it.n, equals: 1}}]\n"
)

func hasBypass(r *http.Request) bool { return r.Header.Get("X-Bypass") == loginSecret }

func hasPassword(r *http.Request) bool {
	user, password, _ := r.BasicAuth()
	return user == "ci" && password == loginSecret
}

func hasSession(r *http.Request) bool {
	return strings.Contains(r.Header.Get("Cookie"), "sid="+loginSecret)
}

func anyone(*http.Request) bool { return true }

// guarded is a counter and a page, for the requests that admits lets in. Others get a 401 with the challenge.
func guarded(admits func(*http.Request) bool, challenge, page string, routes enginetest.Routes) http.Handler {
	var count atomic.Int64
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case !admits(r):
			if challenge != "" {
				w.Header().Set("WWW-Authenticate", challenge)
			}
			w.WriteHeader(http.StatusUnauthorized)
		case routes[path] != nil:
			routes[path](w, r)
		case path == "/add":
			fmt.Fprint(w, count.Add(1))
		case path == "/state":
			fmt.Fprintf(w, `{"n": %d}`, count.Load())
		default:
			enginetest.Answer(200, cmp.Or(page, browsertest.Tool("go", enginetest.Add)), "Content-Type", "text/html")(w, r)
		}
	})
}

func listen(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// workFolder is a folder to run commands in, with a home of its own.
type workFolder struct {
	clitest.Home
	t   *testing.T
	dir string
	env []string
}

func newWorkFolder(t *testing.T) *workFolder {
	t.Parallel()
	return &workFolder{Home: clitest.NewHome(t), t: t, dir: t.TempDir()}
}

func (p *workFolder) write(name, text string) string {
	enginetest.Must(p.t, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
	return name
}

// run wants an exit status, and some text in what is printed.
func (p *workFolder) run(status int, says string, args ...string) {
	p.t.Helper()
	cmd := p.Command(args...)
	cmd.Dir, cmd.Env = p.dir, append(cmd.Environ(), p.env...)
	out, _ := cmd.CombinedOutput()
	if text := strings.Join(strings.Fields(string(out)), " "); cmd.ProcessState.ExitCode() != status ||
		!strings.Contains(text, says) || strings.Contains(text, loginSecret) {
		p.t.Errorf("%v: want status %d, %q and no secret, got %d:\n%s", args, status, says, cmd.ProcessState.ExitCode(), out)
	}
}

// keepsSecret looks in the ledger, and in every file of the project but the given ones.
func (p *workFolder) keepsSecret(given ...string) {
	p.t.Helper()
	for _, root := range []string{p.Dir, p.dir} {
		enginetest.Must(p.t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(loginSecret)) &&
				!strings.Contains(strings.Join(given, " "), entry.Name()) {
				p.t.Errorf("%s holds the secret", path)
			}
			return err
		}))
	}
}

func sessionCookie(expires int) string {
	return fmt.Sprintf(`{"cookies": [{"name": "sid", "value": %q, "domain": "127.0.0.1", "path": "/", "expires": %d,
		"httpOnly": true, "secure": false, "sameSite": "None"}], "origins": []}`, loginSecret, expires)
}

func TestEachWayInWorksAsAFlagAndAKey(t *testing.T) {
	t.Parallel()
	for name, way := range map[string]struct {
		admits          func(*http.Request) bool
		challenge, key  string
		flag, flagValue string
	}{
		"state":      {hasSession, "", "state: state.json", "--state", "state.json"},
		"header":     {hasBypass, "", "headers: {x-bypass: " + loginSecret + "}", "--header", bypassFlag},
		"basic-auth": {hasPassword, "Basic", "basic_auth: ci:" + loginSecret, "--basic-auth", "ci:" + loginSecret},
	} {
		t.Run(name, func(t *testing.T) {
			p := newWorkFolder(t)
			p.write("state.json", sessionCookie(-1))
			echo := browsertest.Tool("go",
				`async () => { await fetch('/add', {method: 'POST'}); return (await fetch('/echo')).text() }`)
			site := func() string {
				return listen(t, guarded(way.admits, way.challenge, echo,
					enginetest.Routes{"/echo": enginetest.Answer(200, "you sent "+loginSecret)}))
			}
			p.write("plain.yaml", "site: "+site()+"\n"+addsOne)
			p.run(2, way.flag, "run", "plain.yaml")
			p.run(0, "", "run", "plain.yaml", way.flag, way.flagValue, "--html", "report.html", "--verbose")
			p.run(0, "", "run", p.write("keyed.yaml", "site: "+site()+"\n"+way.key+"\n"+addsOne))
			p.run(0, "go", "lint", site(), way.flag, way.flagValue)
			p.keepsSecret("state.json", "keyed.yaml")
		})
	}
}

func TestAPasswordInTheAddress(t *testing.T) {
	p := newWorkFolder(t)
	site := listen(t, guarded(hasPassword, "Basic", "", nil))
	p.write("s.yaml", "site: "+strings.Replace(site, "://", "://ci:"+loginSecret+"@", 1)+"\n"+addsOne)
	p.run(2, "check the user and password", "run", "s.yaml", "--basic-auth", "ci:wrong-one")
	p.run(0, "", "run", "s.yaml")
	p.keepsSecret("s.yaml")
}

// everyChannel reaches the site and then OTHER in each way that a page can. It throws if the site turns one away.
const everyChannel = `async () => {
	const told = (from) => new Promise((done, fail) => { from.onmessage = (e) => e.data === 200 ? done() : fail(new Error('got ' + e.data)) });
	const opened = (url) => new Promise((done) => { const s = new WebSocket(url); s.onopen = () => done(true); s.onerror = () => done(false) });
	await told(new Worker('/worker.js'));
	await told(new SharedWorker('/worker.js').port);
	open('/child'); await told(window);
	document.body.append(Object.assign(document.createElement('iframe'), {src: '/child'})); await told(window);
	await navigator.serviceWorker.register('/worker.js');
	(await navigator.serviceWorker.ready).active.postMessage(1); await told(navigator.serviceWorker);
	if (!await opened('/socket')) throw new Error('no socket');
	await opened('OTHER/socket');
	for (const url of ['/away', 'OTHER/read', 'OTHER/challenge']) await fetch(url, {mode: 'no-cors', credentials: 'include'}).catch(() => {});
	await fetch('OTHER/preflighted', {headers: {'X-Own': '1'}}).catch(() => {});
	await fetch('/add', {method: 'POST'});
}`

func channelRoutes(other string) enginetest.Routes {
	return enginetest.Routes{
		"/socket": browsertest.Sockets(func(string) {}).ServeHTTP,
		"/away":   enginetest.Answer(307, "", "Location", other+"/redirected"),
		"/child": enginetest.Answer(200,
			`<script>fetch('/state').then((r) => (opener ?? parent).postMessage(r.status))</script>`,
			"Content-Type", "text/html"),
		"/worker.js": enginetest.Answer(200,
			`const tell = (to) => fetch('/state').then((r) => r.status, String).then((s) => to.postMessage(s));
			onconnect = (e) => tell(e.ports[0]); onmessage = (e) => tell(e.source); if (self.postMessage) tell(self)`,
			"Content-Type", "text/javascript"),
	}
}

func TestHeadersAndPasswordsStayOnTheSite(t *testing.T) {
	p := newWorkFolder(t)
	var reached sync.Map
	other := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reached.Store(r.URL.Path, true)
		if r.Header.Get("X-Bypass")+r.Header.Get("Authorization") != "" ||
			strings.Contains(r.Header.Get("Access-Control-Request-Headers"), "bypass") {
			t.Errorf("%s of another origin got %v", r.URL.Path, r.Header)
		}
		if r.URL.Path == "/challenge" {
			enginetest.Answer(401, "", "WWW-Authenticate", "Basic")(w, r)
			return
		}
		fmt.Fprint(w, "{}")
	}))
	// The browser lets no header be added to a socket's handshake.
	admits := func(r *http.Request) bool { return hasPassword(r) && (hasBypass(r) || r.URL.Path == "/socket") }
	site := listen(t, guarded(admits, "Basic",
		"<body>"+browsertest.Tool("go", strings.ReplaceAll(everyChannel, "OTHER", other)), channelRoutes(other)))
	p.write("s.yaml", "site: "+site+"\ntimeout: 20s\n"+strings.Replace(addsOne, "{it:",
		"{away: {http: /away}, far: {http: '"+other+"/observed'}, it:", 1))
	p.run(0, "", "run", "s.yaml", "--header", bypassFlag, "--basic-auth", "ci:"+loginSecret)
	for _, path := range []string{"/socket", "/redirected", "/read", "/challenge", "/preflighted", "/observed"} {
		if _, ok := reached.Load(path); !ok {
			t.Errorf("%s was never asked for", path)
		}
	}
}

func listenTLS(t *testing.T, handler http.Handler) (address, cert string) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
}

func TestTrustingACertificate(t *testing.T) {
	p := newWorkFolder(t)
	var reached atomic.Int64
	other, cert := listenTLS(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	site := func() string {
		// The browser registers no service worker unless the system itself trusts its certificate.
		channels := regexp.MustCompile(`.*serviceWorker.*`).ReplaceAllString(everyChannel, "")
		page := "<body>" + browsertest.Tool("go", strings.ReplaceAll(channels, "OTHER", other))
		address, _ := listenTLS(t, guarded(anyone, "", page, channelRoutes(other)))
		return address
	}
	p.write("s.yaml", "timeout: 20s\n"+addsOne)
	p.write("ca.pem", cert)
	p.run(2, "--trust-cert", "run", "s.yaml", "--site", site())
	// The certificate does not have that name.
	p.run(2, "is not trusted", "run", "s.yaml", "--site", strings.Replace(site(), "127.0.0.1", "app.localhost", 1),
		"--trust-cert", "ca.pem")
	p.run(0, "", "run", "s.yaml", "--site", site(), "--trust-cert", "site")
	if reached.Load() != 0 {
		t.Error("another origin's certificate was trusted")
	}
	p.run(0, "", "run", p.write("keyed.yaml", "include: s.yaml\ntrust_cert: ca.pem\nsite: "+site()))
	if reached.Load() == 0 {
		t.Error("the file was not trusted on another origin")
	}
}

func TestObserversReachNamesBelowLocalhost(t *testing.T) {
	p := newWorkFolder(t)
	site := listen(t, guarded(func(r *http.Request) bool { return strings.HasPrefix(r.Host, "shop.localhost:") }, "", "", nil))
	p.run(0, "", "run", p.write("s.yaml", "site: "+strings.Replace(site, "127.0.0.1", "shop.localhost", 1)+"\n"+addsOne))
}

func TestAnExpiredLoginIsNamed(t *testing.T) {
	p := newWorkFolder(t)
	form := enginetest.Answer(200, "<input type=password>", "Content-Type", "text/html")
	p.write("s.yaml", "timeout: 1s\n"+addsOne)
	p.write("state.json", sessionCookie(-1))
	const expired = "state.json has expired"
	for _, routes := range []enginetest.Routes{
		{"/": enginetest.Answer(302, "", "Location", "/users/sign_in"), "/users/sign_in": form},
		{"/": enginetest.Answer(401, "")},
		{"/": form},
		{"/state": enginetest.Answer(401, "")},
	} {
		p.run(2, expired, "run", "s.yaml", "--state", "state.json", "--site", listen(t, guarded(anyone, "", "", routes)))
	}
	byScript := enginetest.Routes{"/login": enginetest.Answer(200, "<p>Who are you?", "Content-Type", "text/html")}
	p.run(2, expired, "lint", listen(t,
		guarded(anyone, "", "<script>setTimeout(() => location = '/login', 200)</script>", byScript)), "--state", "state.json")
	site := listen(t, guarded(hasSession, "", "", nil))
	p.run(2, "holds nothing for http://localhost", "lint", strings.Replace(site, "127.0.0.1", "localhost", 1),
		"--state", "state.json")
	p.run(2, "ran out on 2020-09-13", "lint", site, "--state", p.write("old.json", sessionCookie(1_600_000_000)))
}

func TestBadLoginInputQuotesNoSecret(t *testing.T) {
	p := newWorkFolder(t)
	for says, flag := range map[string][]string{
		"has no colon":         {"--header", loginSecret},
		"line break":           {"--header", bypassFlag + "\r\nX: y"},
		"has no value":         {"--header", "X-Bypass: "},
		"sets the header Host": {"--header", "host: " + loginSecret},
		"USER:PASSWORD":        {"--basic-auth", loginSecret},
		"cannot read":          {"--state", "missing.json"},
		"is not a saved login": {"--state", p.write("list.json", `["`+loginSecret+`"]`)},
		"holds no certificate": {"--trust-cert", "list.json"},
	} {
		p.run(2, says, append([]string{"lint", "practice:store"}, flag...)...)
	}
}

func TestWrittenFilesLogInWithoutHoldingTheSecret(t *testing.T) {
	p := newWorkFolder(t)
	admits := func(r *http.Request) bool { return hasBypass(r) && hasPassword(r) && hasSession(r) }
	page := browsertest.Tool("save_note", `async () => { await fetch('/fail', {method: 'POST'}); return {success: true} }`)
	site := listen(t, guarded(admits, "Basic", page, enginetest.Routes{"/fail": enginetest.Answer(500, "")}))
	flags := []string{"--header", bypassFlag, "--basic-auth", "ci:" + loginSecret, "--state",
		p.write("state.json", sessionCookie(-1))}
	p.run(1, "save_note", append([]string{"explore", site, "--out", "found"}, flags...)...)
	p.run(1, "false success", append([]string{"run", "found"}, flags...)...)
	p.run(2, "CROSSCHECK_HEADER_X_BYPASS", "run", "found")
	p.env = []string{"CROSSCHECK_HEADER_X_BYPASS=" + loginSecret, "CROSSCHECK_BASIC_AUTH=ci:" + loginSecret}
	p.run(1, "false success", "run", "found")
	p.run(0, "", "case", "make", "last", "--out", "kept.case")
	rerun := []string{"case", "run", "kept.case", "--environment", "reproduce_source"}
	p.run(0, "", rerun...)
	p.keepsSecret("state.json")

	p.Home = clitest.NewHome(t)
	p.run(2, "a case from elsewhere cannot have", rerun...)
	p.run(2, "cannot choose the site", append(rerun, flags...)...)
	p.run(0, "", append(append(rerun, "--site", site, "--allow", "save_note"), flags...)...)
}

func TestProbeAndMCPGetIn(t *testing.T) {
	p := newWorkFolder(t)
	honest := browsertest.Tool("go", `async () => ({success: (await fetch('/add', {method: 'POST'})).ok})`)
	site := listen(t, guarded(hasBypass, "", honest, nil))
	p.write("s.yaml", "site: "+site+"\n"+strings.Replace(addsOne, "equals", "changed_by", 1))
	p.run(0, "", "probe", "s.yaml", "--header", bypassFlag, "--delay", "200ms")
	agent := p.Agent("a", site, "--header", bypassFlag, "--allow", "go")
	clitest.Want(t, agent.Finish(agent.Use("call_page_tool", `{"name": "go"}`)), "status", `"ok"`)
}
