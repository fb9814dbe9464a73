package browser

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	scratchPrefix = "crosscheck-browser-"
	ownerFile     = "owner"
)

// scratch is one browser's temporary folder. Its owner holds a lock in it for as long as it lives.
type scratch struct {
	dir  string
	lock *os.File
}

func newScratch() (*scratch, error) {
	sweep(os.TempDir())
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, scratchPrefix)
	if err != nil {
		return nil, err
	}
	lock, err := lockFile(filepath.Join(dir, ownerFile))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return &scratch{dir, lock}, nil
}

func (s *scratch) remove() {
	_ = s.lock.Close()
	// A child that has just been killed may still finish a write.
	for tries := 0; os.RemoveAll(s.dir) != nil && tries < 20; tries++ {
		time.Sleep(25 * time.Millisecond)
	}
}

// sweep removes the folders whose owner and watcher both died, as in a power cut.
func sweep(root string) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		// A new folder is not locked yet.
		if info, err := entry.Info(); err != nil || !ours(info) || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		dir := filepath.Join(root, entry.Name())
		if lock, err := lockFile(filepath.Join(dir, ownerFile)); err == nil {
			(&scratch{dir, lock}).remove()
		}
	}
}
