package demo_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"crosscheck/runner/demo"
)

func TestAPresenterKeepsTheLastDemosAndWhatIsStillOpen(t *testing.T) {
	parent := filepath.Join(t.TempDir(), "demos")
	start := func() *demo.Home {
		home, err := demo.NewHome(parent)
		if err != nil {
			t.Fatal(err)
		}
		return home
	}
	want := func(names ...string) {
		t.Helper()
		folders, err := os.ReadDir(parent)
		var left []string
		for _, folder := range folders {
			left = append(left, folder.Name())
		}
		if err != nil || !slices.Equal(left, names) {
			t.Fatalf("the folders are %v, not %v (%v)", left, names, err)
		}
	}
	stillOpen := start()
	stillOpen.Keep()
	if err := os.Mkdir(filepath.Join(parent, "2"), 0o700); err != nil { // the user's own
		t.Fatal(err)
	}
	for range 7 {
		home := start()
		home.Keep()
		home.Close()
	}
	want("1", "2", "5", "6", "7", "8", "9")

	for range demo.KeptHomes {
		start().Close() // no browser was found
	}
	want("1", "2", "5", "6", "7", "8", "9")

	stillOpen.Close()
	last := start()
	last.Keep()
	last.Close()
	want("10", "2", "6", "7", "8", "9")
}
