//go:build linux

package browser_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"crosscheck/runner/browser"
)

// installed puts a wrapper that anyone may run in a folder below a closed one, as an install under /root is.
func installed(t *testing.T, script string) string {
	t.Helper()
	path := program(t, script)
	if err := errors.Join(os.Chmod(path, 0o755), os.Chmod(filepath.Dir(path), 0o755)); err != nil {
		t.Fatal(err)
	}
	return path
}

// mayMount says whether closed folders can be opened to the browser here. In most containers they cannot.
func mayMount(t *testing.T) bool {
	dir := t.TempDir()
	return syscall.Mount("tmpfs", dir, "tmpfs", 0, "") == nil && syscall.Unmount(dir, 0) == nil
}

func TestRootsBrowserIsNotRootWhereItMayNotMount(t *testing.T) {
	argv := []string{os.Args[0], "-test.run=^TestRootsBrowserIsNotRoot$/^(by_default|a_closed_profile)$"}
	if mayMount(t) {
		argv = append([]string{"setpriv", "--bounding-set", "-sys_admin"}, argv...)
	}
	if output, err := exec.CommandContext(t.Context(), argv[0], argv[1:]...).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func TestRootsBrowserIsNotRoot(t *testing.T) {
	root, mounts := os.Geteuid() == 0, mayMount(t)
	private := filepath.Join(t.TempDir(), "ledger.key")
	equal(t, os.WriteFile(private, nil, 0o644), nil)
	t.Setenv("CROSSCHECK_TOKEN", "secret")
	// As root, each wrapper starts the browser only if it is kept from root's files and secrets.
	guarded := fmt.Sprintf(`[ %t = false ] || [ ! -r %s -a -z "$CROSSCHECK_TOKEN" ] || exit 1; `, root && mounts, private)
	noSandbox := fmt.Sprintf(`case "%t $*" in false*|*--no-sandbox*) ;; *) echo No usable sandbox >&2; exit 1; esac; `, root)
	for name, c := range map[string]struct {
		opts              browser.Options
		asRoot, noSandbox bool
	}{
		"by default": {},
		"a closed install": {opts: browser.Options{Path: installed(t, guarded+`exec chromium-headless-shell "$@"`)},
			asRoot: !mounts},
		"a closed profile": {opts: browser.Options{Profile: filepath.Join(t.TempDir(), "p")}, asRoot: !mounts},
		"with no sandbox": {browser.Options{Path: installed(t, guarded+noSandbox+`exec chromium-headless-shell "$@"`)},
			!mounts, true},
		"a program for root": {opts: browser.Options{Path: program(t, `exec chromium-headless-shell "$@"`)}, asRoot: true},
		"not a profile":      {opts: browser.Options{Profile: filepath.Dir(private)}, asRoot: true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := ownTemp(t)
			equal(t, os.Chmod(dir, 0o755), nil)
			b := launch(t, c.opts)
			p := blank(t, b, pages{"/": tool("t", "() => 1")}, browser.ContextOptions{})
			p.ok(p.Navigate(p.ctx, p.site))
			equal(t, p.wait(p.invoke("t", "{}")), "replied: 1")
			equal(t, b.WhyRoot() != nil, root && c.asRoot)
			sandboxed, err := b.Sandboxed(p.ctx)
			p.ok(err)
			equal(t, sandboxed, b.WhyNoSandbox() == nil)
			equal(t, sandboxed && root && (c.asRoot || c.noSandbox), false)
			processes := processesIn(dir)
			for id, line := range processes {
				if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", id)); err == nil &&
					strings.Contains(line, "--type=") {
					equal(t, strings.Contains(string(status), "\nUid:\t0\t"), root && c.asRoot)
				}
			}
			p.ok(b.Close())
			if c.opts.Profile == "" {
				leavesNothing(t, dir, processes)
			}
		})
	}
	info, err := os.Stat(private)
	equal(t, err, nil)
	equal(t, int(info.Sys().(*syscall.Stat_t).Uid), os.Geteuid())
}

func TestAProfileBelongsToWhoeverRunsTheBrowser(t *testing.T) {
	for name, path := range map[string]string{"its own user": "", "root": program(t, `exec chromium-headless-shell "$@"`)} {
		t.Run(name, func(t *testing.T) {
			parent := filepath.Join(t.TempDir(), "new")
			b := launch(t, browser.Options{Path: path, Profile: filepath.Join(parent, "p")})
			profile, err := os.Stat(filepath.Join(parent, "p"))
			equal(t, err, nil)
			equal(t, profile.Sys().(*syscall.Stat_t).Uid == 0, b.WhyRoot() != nil)
			equal(t, profile.Mode().Perm(), 0o700)
			// A closed folder above it would keep the browser root where it may not mount.
			above, err := os.Stat(parent)
			equal(t, err, nil)
			equal(t, above.Mode().Perm()&0o001, 0o001)
		})
	}
}
