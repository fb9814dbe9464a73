package cli_test

import (
	"bufio"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/tui/cli/clitest"
)

func startDisplay(t *testing.T) string {
	server := exec.CommandContext(enginetest.Context(t), "Xvfb", "-displayfd", "1", "-nolisten", "tcp")
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) }
	out, err := server.StdoutPipe()
	enginetest.Must(t, err)
	enginetest.Must(t, server.Start())
	t.Cleanup(func() { _, _ = server.Cancel(), server.Wait() })
	number, err := bufio.NewReader(out).ReadString('\n')
	enginetest.Must(t, err)
	return "DISPLAY=:" + strings.TrimSpace(number)
}

func TestLoginSavesWhatStateLoads(t *testing.T) {
	p := newWorkFolder(t)
	const database = `const db = await new Promise((done) => { const r = indexedDB.open('auth', 3);
		r.onupgradeneeded = () => r.result.createObjectStore('users').createIndex('by', ['a', 'b']); r.onsuccess = () => done(r.result) });
		const users = db.transaction('users', 'readwrite').objectStore('users');`
	const logsIn = `<script type=module>localStorage.token = '` + loginSecret + `';` + database + `
		users.put({since: new Date(5), key: new Uint8Array([7]), none: null}, 'me'); users.put(0, 0);
		users.transaction.oncomplete = () => fetch('/done')</script>`
	page := browsertest.Tool("go", `async () => {`+database+`
		const [zero, me] = await new Promise((done) => users.getAll().onsuccess = (e) => done(e.target.result));
		if (zero === 0 && me.since.getTime() === 5 && me.key[0] === 7 && me.none === null && users.index('by') && localStorage.token)
			await fetch('/add', {method: 'POST'});
		return localStorage.token }`)
	done := make(chan struct{})
	site := listen(t, guarded(func(r *http.Request) bool {
		return hasBypass(r) && (hasSession(r) || r.URL.Path == "/login")
	}, "", page, enginetest.Routes{
		"/login": enginetest.Answer(200, logsIn, "Content-Type", "text/html", "Set-Cookie", "sid="+loginSecret+"; HttpOnly"),
		"/done":  func(http.ResponseWriter, *http.Request) { close(done) },
	}))
	p.run(2, "is not a saved login", "login", site, "--out", p.write("notes.json", "{}"))

	cmd := p.Command("login", site+"/login", "--header", bypassFlag)
	cmd.Dir, cmd.Env = p.dir, append(cmd.Environ(), startDisplay(t))
	terminal := clitest.Start(t, cmd)
	terminal.See("press Enter")
	select {
	case <-done:
	case <-enginetest.Context(t).Done():
		t.Fatal("the page never logged in")
	}
	terminal.Send("\r")
	terminal.See("Saved the login")
	info, err := os.Stat(filepath.Join(p.dir, "login.json"))
	if status := terminal.Exit(); status != 0 || err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("status %d, file %v, %v", status, info, err)
	}
	p.run(0, "", "run", p.write("s.yaml", "site: "+site+"\n"+addsOne), "--state", "login.json",
		"--header", bypassFlag, "--verbose")
	p.keepsSecret("login.json")
}
