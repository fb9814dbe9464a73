package browser

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// The headless shell starts several times faster, but has no window and cannot share a profile with a full browser.
var (
	headlessShells = []string{"chromium-headless-shell", "chrome-headless-shell"}
	fullBrowsers   = []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge",
		"microsoft-edge-stable",
	}
)

// installed lists where a system may have a full browser that is not on the PATH, best first.
func installed(system string, env func(string) string) (paths []string) {
	// An unset variable must not make a path relative to the working folder.
	below := func(folder string, patterns ...string) {
		for _, pattern := range patterns {
			if folder != "" {
				paths = append(paths, newestFirst(folder, pattern)...)
			}
		}
	}
	switch home := env("HOME"); system {
	case "windows":
		for _, program := range []string{"Chromium/Application/chrome.exe", "Google/Chrome/Application/chrome.exe",
			"Google/Chrome SxS/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe"} {
			for _, folder := range []string{"LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"} {
				below(env(folder), program)
			}
		}
		below(env("LOCALAPPDATA"), "ms-playwright/chromium-*/chrome-win*/chrome.exe")
		below(env("USERPROFILE"), ".cache/puppeteer/chrome/*/chrome-win*/chrome.exe")
	case "darwin":
		for _, app := range []string{"Chromium", "Google Chrome", "Google Chrome Canary", "Microsoft Edge"} {
			program := path.Join("Applications", app+".app", "Contents/MacOS", app)
			below("/", program)
			below(home, program)
		}
		below(home, "Library/Caches/ms-playwright/chromium-*/chrome-mac*/*.app/Contents/MacOS/*",
			".cache/puppeteer/chrome/*/chrome-mac*/*.app/Contents/MacOS/*")
	default:
		for _, name := range fullBrowsers {
			below(home, ".local/bin/"+name)
		}
		below(home, ".cache/ms-playwright/chromium-*/chrome-linux*/chrome", ".cache/puppeteer/chrome/*/chrome-linux*/chrome")
	}
	return paths
}

// newestFirst lists the files in folder that match a pattern, by when their folders were made: an archive keeps its
// files' times.
func newestFirst(folder, pattern string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(folder), pattern) // the patterns are well formed
	made := map[string]int64{}
	for _, name := range names {
		file := filepath.Join(folder, name)
		if info, err := os.Stat(filepath.Dir(file)); err == nil {
			paths, made[file] = append(paths, file), info.ModTime().UnixNano()
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(made[b], made[a]) })
	return paths
}
