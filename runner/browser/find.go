package browser

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"crosscheck/runner/browser/remote"
	"crosscheck/witness"
	"crosscheck/witness/problem"
)

const (
	installHint = "install a current Chromium or Chrome (on Debian: apt-get install chromium chromium-sandbox), " +
		"or name one with --browser PATH"
	pathHint = "check the path in --browser or CROSSCHECK_BROWSER, or leave it out to use an installed Chromium or Chrome"
)

// Options say which browser to start, and how.
type Options struct {
	// Path is the browser's program. When it is empty, one is looked for.
	Path   string
	Headed bool
	// Profile is a folder that keeps logins between launches. When it is empty, a temporary one is used.
	Profile string
	// Connect is the address of a running browser, to use in place of starting one.
	Connect *remote.Address
	// Route is RouteShim to start the browser without its WebMCP, or RouteNative to refuse one that has none.
	// When it is empty, CROSSCHECK_ROUTE is read. With neither, the shim stands in where it is needed.
	Route witness.Route
}

// hint says what to do about a program that does not work as a browser.
func (opts Options) hint() string {
	if opts.Path != "" {
		return pathHint
	}
	return installHint
}

// Find returns the program that Launch would try first.
func Find(opts Options) (string, error) {
	paths, err := findAll(opts)
	if err != nil {
		return "", err
	}
	return paths[0], nil
}

// findAll returns the absolute paths of the programs that Launch may start, best first, and at least one.
func findAll(opts Options) (paths []string, err error) {
	if opts.Path != "" {
		path, err := exec.LookPath(opts.Path)
		if err != nil {
			return nil, problem.New(fmt.Errorf("there is no browser to run at %s", opts.Path), pathHint)
		}
		if opts.Headed && strings.Contains(filepath.Base(path), "headless-shell") {
			return nil, problem.New(fmt.Errorf("%s cannot open a window", path),
				"name a full Chromium with --browser, or leave out --headed")
		}
		path, err = filepath.Abs(path)
		return []string{path}, err
	}
	candidates := slices.Concat(fullBrowsers, installed(runtime.GOOS, os.Getenv))
	if !opts.Headed && opts.Profile == "" {
		candidates = slices.Concat(headlessShells, candidates)
	}
	seen := map[string]bool{}
	for _, name := range candidates {
		path, err := exec.LookPath(name)
		if err != nil || !filepath.IsAbs(path) {
			continue
		}
		if program, _ := filepath.EvalSymlinks(path); !seen[program] {
			paths, seen[program] = append(paths, path), true
		}
	}
	if paths == nil {
		return nil, problem.New(errors.New("no Chromium, Chrome or Edge was found"), installHint)
	}
	return paths, nil
}
