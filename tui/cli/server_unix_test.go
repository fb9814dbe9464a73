//go:build unix

package cli_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"crosscheck/tui/cli/clitest"
	"crosscheck/witness/value"
)

const servedPage = `<p id=build>%s</p><script>document.modelContext.registerTool({name: 'crash', description: 'Ends the server',
	execute: () => fetch('/crash').then(() => 'ok', () => 'ok')})</script>`

// The test binary is also the site that the tests start. It notes its process id, and is not ready at first.
func init() {
	if len(os.Args) != 4 || os.Args[1] != "be-a-site" {
		return
	}
	pids, _ := os.OpenFile("pids", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	_, _ = fmt.Fprintln(pids, os.Getpid())
	ready := time.Now().Add(300 * time.Millisecond)
	fmt.Println("\x1b[32mcompiling\x1b[0m")
	fmt.Println(http.ListenAndServe(os.Args[2], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/crash":
			fmt.Println("out of memory")
			os.Exit(7)
		case time.Now().Before(ready), os.Args[3] == "never":
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			_, _ = fmt.Fprintf(w, servedPage, os.Args[3])
		}
	})))
	os.Exit(1)
}

// startedSite is a folder with a site that a command starts.
type startedSite struct {
	*testing.T
	home         clitest.Home
	dir, address string
}

func newStartedSite(t *testing.T) startedSite {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return startedSite{t, clitest.NewHome(t), t.TempDir(), listener.Addr().String()}
}

// command leaves a shell between Crosscheck and the site, as npm does.
func (p startedSite) command(build string) string {
	self, _ := os.Executable()
	return fmt.Sprintf("'%s' be-a-site %s %s; exit $?", self, p.address, build)
}

func (p startedSite) server(build, more string) string {
	return fmt.Sprintf("server: {command: %q, url: 'http://%s'%s}\n", p.command(build), p.address, more)
}

func (p startedSite) write(name, text string) string {
	path := filepath.Join(p.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		p.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		p.Fatal(err)
	}
	return path
}

func expectBuild(build string) string {
	return "observe: {build: {dom: '#build'}}\nexpect: {path: build, equals: " + build + "}\n"
}

func (p startedSite) run(env string, status int, says string, args ...string) {
	p.Helper()
	cmd := p.home.Command(args...)
	cmd.Dir, cmd.Env = p.dir, append(cmd.Env, "CI=", env)
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), says) {
		p.Fatalf("%v: %s, want %d and %q, in:\n%s", args, cmd.ProcessState, status, says, out)
	}
}

func (p startedSite) pids() []string {
	data, _ := os.ReadFile(filepath.Join(p.dir, "pids"))
	return strings.Fields(string(data))
}

func (p startedSite) wantStartedAndEnded(starts int) {
	p.Helper()
	if len(p.pids()) != starts {
		p.Errorf("the site was started %d times, want %d", len(p.pids()), starts)
	}
	for _, text := range p.pids() {
		pid, _ := strconv.Atoi(text)
		p.until("the site's process has ended", func() bool { return syscall.Kill(pid, 0) != nil })
	}
}

func (p startedSite) until(what string, holds func() bool) {
	p.Helper()
	for deadline := time.Now().Add(clitest.Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatal("timed out until ", what)
		}
	}
}

func TestASuiteSharesOneServer(t *testing.T) {
	p := newStartedSite(t)
	p.write("site.yaml", p.server("one", ""))
	for _, name := range []string{"a", "b", "c"} {
		p.write("evals/"+name+".yaml", "include: ../site.yaml\n"+expectBuild("one"))
	}
	p.run("CI=", 2, "--allow-commands", "run", "evals")
	p.wantStartedAndEnded(0)
	p.run("CI=true", 0, "3 passed", "run", ".", "--jobs", "3", "--allow-commands")
	p.wantStartedAndEnded(1)
}

func TestEachScenarioGetsTheServerThatItNames(t *testing.T) {
	p := newStartedSite(t)
	p.write("a.yaml", p.server("one", "")+expectBuild("one"))
	p.write("b.yaml", p.server("two", "")+expectBuild("two"))
	p.run("CI=", 0, "2 passed", "run", ".", "--allow-commands")
	p.wantStartedAndEnded(2)
}

func TestAServerThatAlreadyAnswers(t *testing.T) {
	p := newStartedSite(t)
	running := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, servedPage, "theirs")
	}))
	defer running.Close()
	p.write("moved.yaml", p.server("one", "")+expectBuild("theirs"))
	p.run("CI=true", 0, "PASSED", "run", "moved.yaml", "--site", running.URL)
	p.address = running.Listener.Addr().String()
	p.write("default.yaml", p.server("one", "")+expectBuild("theirs"))
	p.write("reuse.yaml", p.server("one", ", reuse: true")+expectBuild("theirs"))
	p.run("CI=", 0, "PASSED", "run", "default.yaml", "--allow-commands")
	p.run("CI=true", 2, "something already answers", "run", "default.yaml", "--allow-commands")
	p.run("CI=true", 0, "PASSED", "run", "reuse.yaml", "--allow-commands")
	p.wantStartedAndEnded(0)
}

func TestAServerThatFailsShowsItsLastOutput(t *testing.T) {
	p := newStartedSite(t)
	p.write("dies.yaml",
		"server: {command: 'echo no module ${env:WORD} >&2; exit 3', url: 'http://"+p.address+"'}\n"+expectBuild("one"))
	p.run("WORD=hunter2hunter2;true", 2, "(exit status 3); its last output: no module [", "run", "dies.yaml", "--allow-commands")
	never := p.write("never.yaml", p.server("never", ", timeout: 5s")+expectBuild("one"))
	p.run("CI=", 2, "within 5s (it answered 503); its last output: compiling", "run", never, never, "--allow-commands")
	p.wantStartedAndEnded(1)
	p.write("crashes.yaml",
		p.server("one", "")+"steps: [{call: crash}]\nexpect: {path: page.title, equals: x, within: 1s, severity: info}")
	p.write("next.yaml", p.server("one", "")+expectBuild("one"))
	p.run("CI=", 2, "ended during the run (exit status 7); its last output: compiling | out of memory",
		"run", "crashes.yaml", "next.yaml", "--allow-commands")
	p.wantStartedAndEnded(3)
}

func TestAnInterruptEndsTheServer(t *testing.T) {
	p := newStartedSite(t)
	cmd := p.home.Command("run", p.write("never.yaml", p.server("never", ", timeout: 10m")+expectBuild("one")),
		"--allow-commands")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p.until("the site has started", func() bool { return len(p.pids()) > 0 })
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 2 {
		t.Error(cmd.ProcessState)
	}
	p.wantStartedAndEnded(1)
}

func TestTheServerFlagWorksForOtherCommands(t *testing.T) {
	p := newStartedSite(t)
	site := "http://" + p.address
	p.run("CI=", 2, "--allow-commands", "lint", site, "--server", p.command("one"))
	p.run("CI=", 0, "crash", "lint", site, "--server", p.command("one"), "--allow-commands", "--json")
	p.write("pack.yaml", p.server("one", "")+"observe: {build: {dom: '#build'}}\nsteps: [{call: absent}]\ntimeout: 1s")
	p.run("CI=", 1, "absent", "audit", site, "--authorized", site, "--pack", "pack.yaml", "--allow-commands")
	agent := p.home.Agent("ann", site, "--server", "cd '"+p.dir+"'; "+p.command("one"), "--allow-commands")
	p.until("the agent sees the tool", func() bool {
		return value.MustPath("tools[0].name").Select(agent.Use("list_page_tools", "{}")).Str() == "crash"
	})
	_ = agent.Close()
	p.wantStartedAndEnded(3)
}
