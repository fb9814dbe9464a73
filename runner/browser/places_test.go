package browser

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestBrowsersAreFoundInAUsersOwnFolders(t *testing.T) {
	for system, want := range map[string][]string{
		"windows": {"Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe"},
		"darwin": {"Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
			"Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"},
		"linux": {".local/bin/microsoft-edge", ".cache/ms-playwright/chromium-1200/chrome-linux64/chrome",
			".cache/ms-playwright/chromium-999/chrome-linux/chrome",
			".cache/puppeteer/chrome/linux-156.0.1.2/chrome-linux64/chrome"},
	} {
		home := filepath.Join(t.TempDir(), "a [user]")
		for age, name := range want {
			file, made := filepath.Join(home, name), time.Now().Add(-time.Duration(age)*time.Hour)
			folder := filepath.Dir(file)
			if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(file, nil, 0o700),
				os.Chtimes(folder, made, made)); err != nil {
				t.Fatal(err)
			}
		}
		var got []string
		for _, path := range installed(system, func(name string) string {
			return map[string]string{"HOME": home, "LOCALAPPDATA": home}[name]
		}) {
			if name, mine := strings.CutPrefix(path, home+string(filepath.Separator)); mine {
				got = append(got, filepath.ToSlash(name))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("on %s it found %q, want %q", system, got, want)
		}
	}
}
