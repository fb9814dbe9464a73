package browser

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"crosscheck/runner/browser/remote"
	"crosscheck/witness"
	"crosscheck/witness/problem"
)

const (
	installHint = "install a current Chromium or Chrome (on Debian: apt-get install chromium chromium-sandbox), or name one with --browser PATH"
	pathHint    = "check the path in --browser or CROSSCHECK_BROWSER, or leave it out to use an installed Chromium or Chrome"
)

// The headless shell starts several times faster, but has no window and cannot share a profile with a full browser.
var (
	headlessShells = []string{"chromium-headless-shell", "chrome-headless-shell"}
	fullBrowsers   = []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
		"/Applications/Chromium.app/Contents/MacOS/Chromium",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		"/Applications/Google Chrome Canary.app/Contents/MacOS/Google Chrome Canary",
		`C:\Program Files\Google\Chrome\Application\chrome.exe`,
	}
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

// Find returns the program that Launch would start.
func Find(opts Options) (string, error) {
	if opts.Path != "" {
		path, err := exec.LookPath(opts.Path)
		if err != nil {
			return "", problem.New(pathHint, "there is no browser to run at %s", opts.Path)
		}
		if opts.Headed && strings.Contains(filepath.Base(path), "headless-shell") {
			return "", problem.New("name a full Chromium with --browser, or leave out --headed", "%s cannot open a window", path)
		}
		return path, nil
	}
	candidates := fullBrowsers
	if !opts.Headed && opts.Profile == "" {
		candidates = slices.Concat(headlessShells, fullBrowsers)
	}
	for _, name := range candidates {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", problem.New(installHint, "no Chromium or Chrome was found")
}
