//go:build linux

package browser_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

// ownTemp gives the test's browsers a temporary folder that nothing else uses, with a path short enough for a socket.
func ownTemp(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "t")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	t.Setenv("TMPDIR", dir)
	return dir
}

func launch(t *testing.T, opts browser.Options) *browser.Browser {
	t.Helper()
	b, err := browser.Launch(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	return b
}

// processesIn returns the command lines, by process id, of the browser whose profile is in dir: of the processes
// that name it, and of all in their groups.
func processesIn(dir string) map[int]string {
	lines, groups := map[int]string{}, map[int]bool{}
	files, _ := filepath.Glob("/proc/[0-9]*")
	for _, file := range files {
		id, _ := strconv.Atoi(filepath.Base(file))
		lines[id] = commandLine(id)
		if group, err := syscall.Getpgid(id); err == nil && strings.Contains(lines[id], dir+"/crosscheck-browser-") {
			groups[group] = true
		}
	}
	maps.DeleteFunc(lines, func(id int, _ string) bool {
		group, err := syscall.Getpgid(id)
		return err != nil || !groups[group]
	})
	return lines
}

// commandLine is empty for a process that has died.
func commandLine(id int) string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", id))
	return string(line)
}

func leavesNothing(t *testing.T, dir string, processes map[int]string) {
	t.Helper()
	equal(t, len(processes) > 2, true)
	eventually(t, "the browser's processes and files are gone", func() bool {
		maps.DeleteFunc(processes, func(id int, _ string) bool { return commandLine(id) == "" })
		left, _ := os.ReadDir(dir)
		return len(left) == 0 && len(processes) == 0
	})
}

func program(t *testing.T, script string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "browser")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// withoutWebMCP is the real browser with the feature off, asked for a domain that it does not have.
func withoutWebMCP(t *testing.T) string {
	t.Helper()
	found, err := browser.Find(browser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return program(t, `sed -zu 's/WebMCP\./WebNot./' <&3 | exec '`+found+`' "$@" --enable-features= 3<&0 </dev/null`)
}

func TestTheShimStandsInUnasked(t *testing.T) {
	p := blank(t, launch(t, browser.Options{Path: withoutWebMCP(t)}), pages{"/": tool("t", "() => 1")}, browser.ContextOptions{})
	p.ok(p.Navigate(p.ctx, p.site))
	equal(t, p.tool("t").Route, witness.RouteShim)
	equal(t, p.wait(p.invoke("t", "{}")), "replied: 1")
}

func TestPlainHTTPGetsTheShim(t *testing.T) {
	found, err := browser.Find(browser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	b := launch(t,
		browser.Options{Path: program(t,
			`exec '`+found+`' "$@" --no-proxy-server '--host-resolver-rules=MAP shop.test 127.0.0.1'`)})
	p := blank(t, b, pages{"/": tool("t", "() => isSecureContext")}, browser.ContextOptions{})
	for host, want := range map[string]string{"shop.test": "shim replied: false", "localhost": "native replied: true"} {
		p.ok(p.Navigate(p.ctx, strings.Replace(p.site, "127.0.0.1", host, 1)))
		equal(t, string(p.tool("t").Route)+" "+p.wait(p.invoke("t", "{}")), want)
	}
}

func TestLaunchExplainsItsFailures(t *testing.T) {
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	for want, opts := range map[string]browser.Options{
		"there is no browser":        {Path: "/no/such/browser"},
		"did not answer as a Chromi": {Path: program(t, "echo hello")},
		"sandbox":                    {Path: program(t, "echo 'No usable sandbox!' >&2; exit 1")},
		"no display":                 {Headed: true},
		"no WebMCP support":          {Path: withoutWebMCP(t), Route: witness.RouteNative},
		"check the path":             {Path: "/no/such/chromium"},
		`the route "legacy"`:         {Route: witness.RouteLegacy},
	} {
		_, err := browser.Launch(t.Context(), opts)
		explains(t, err, want)
	}
	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := browser.Launch(brief, browser.Options{Path: program(t, "sleep 60")})
	explains(t, err, "in time")
	t.Setenv("PATH", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	_, err = browser.Launch(t.Context(), browser.Options{})
	explains(t, err, "no Chromium")
}

func TestAProfileKeepsItsLoginAndHasOneUser(t *testing.T) {
	opts := browser.Options{Profile: filepath.Join(t.TempDir(), "profile")}
	first := launch(t, opts)
	p := blank(t, first, nil, browser.ContextOptions{UseProfile: true})
	p.ok(p.Navigate(p.ctx, p.site+"/login"))
	_, err := browser.Launch(t.Context(), opts)
	explains(t, err, "is in use")
	p.ok(first.Close())

	second := launch(t, opts)
	for useProfile, want := range map[bool]int{true: 1, false: 0} {
		again := blank(t, second, nil, browser.ContextOptions{UseProfile: useProfile})
		cookies, err := again.Cookies(again.ctx, p.site)
		again.ok(err)
		equal(t, len(cookies), want)
	}
}

// TestHoldABrowser is the process that TestNothingOutlivesAKill kills. By itself, it checks an orderly close.
func TestHoldABrowser(t *testing.T) {
	if os.Getenv("HOLD_A_BROWSER") == "" {
		dir := ownTemp(t)
		b := launch(t, browser.Options{})
		equal(t, strings.Contains(b.Version(), "Chrome/"), true)
		processes := processesIn(dir)
		equal(t, b.Close(), nil)
		<-b.Done()
		leavesNothing(t, dir, processes)
		return
	}
	p := blank(t, launch(t, browser.Options{}), pages{"/": tool("spin", "() => { for (;;); }")}, browser.ContextOptions{})
	p.ok(p.Navigate(p.ctx, p.site))
	p.invoke("spin", "{}")
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func TestNothingOutlivesAKill(t *testing.T) {
	dir := ownTemp(t)
	holder := exec.Command(os.Args[0], "-test.run=^TestHoldABrowser$")
	holder.Env = append(os.Environ(), "HOLD_A_BROWSER=1")
	_, inErr := holder.StdinPipe()
	out, outErr := holder.StdoutPipe()
	if err := errors.Join(inErr, outErr, holder.Start()); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	equal(t, line, "ready\n")
	processes := processesIn(dir)
	equal(t, holder.Process.Kill(), nil)
	_ = holder.Wait()
	leavesNothing(t, dir, processes)
}

func TestOnlyAbandonedFoldersAreSwept(t *testing.T) {
	dir := ownTemp(t)
	launch(t, browser.Options{})
	inUse, _ := filepath.Glob(filepath.Join(dir, "crosscheck-browser-*"))
	abandoned := filepath.Join(dir, "crosscheck-browser-1")
	old := time.Now().Add(-time.Hour)
	if err := errors.Join(os.Mkdir(abandoned, 0o700), os.Chtimes(abandoned, old, old),
		os.Chtimes(inUse[0], old, old)); err != nil {
		t.Fatal(err)
	}
	launch(t, browser.Options{})
	_, err := os.Stat(abandoned)
	equal(t, os.IsNotExist(err), true)
	_, err = os.Stat(inUse[0])
	equal(t, err, nil)
}

func TestACrashEndsItsCalls(t *testing.T) {
	dir := ownTemp(t)
	b := launch(t, browser.Options{})
	processes := processesIn(dir)
	for _, victim := range []string{"--type=renderer", "--no-startup-window"} {
		p := blank(t, b, pages{"/": tool("t", "() => new Promise(() => {})")}, browser.ContextOptions{})
		p.ok(p.Navigate(p.ctx, p.site))
		listed, call := p.tool("t"), p.invoke("t", "{}")
		for id, line := range processesIn(dir) {
			if strings.Contains(line, victim) {
				_ = syscall.Kill(id, syscall.SIGKILL)
			}
		}
		equal(t, p.wait(call), "no answer: absent "+next[browser.Crashed](p).Reason)
		equal(t, p.Err() != nil, true)
		_, err := p.Invoke(p.ctx, listed, value.Value{})
		equal(t, errors.Is(err, browser.ErrNotSent), true)
	}
	<-b.Done()
	leavesNothing(t, dir, processes)
}

func TestABadPageCostsOnlyItsOwnContext(t *testing.T) {
	site := pages{"/": tool("spin", "() => { for (;;); }") + tool("honest", "() => 1") +
		tool("flood", "() => { for (let n = 0; n < 5000; n++) console.error(n) }") +
		tool("deep", "() => '['.repeat(20000) + ']'.repeat(20000)")}
	spinning, noisy := open(t, site), open(t, site)
	spinning.invoke("spin", "{}")
	answer, _ := noisy.call("flood")
	equal(t, answer, "replied: absent")
	noisy.call("deep")
	equal(t, spinning.Close(), nil)
	p := blank(t, browsertest.Shared(t), site, browser.ContextOptions{})
	p.ok(p.Navigate(p.ctx, p.site))
	answer, _ = p.call("honest")
	equal(t, answer, "replied: 1")
}
