package ledger

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gofrs/flock"
)

// An owner's id is its process id, for people, and a random part, because process ids are reused.
var ownerID = regexp.MustCompile(`^[0-9]+-[a-z2-7]{10}$`)

// owner holds a lock on a file named after it. The system drops the lock however the process ends.
type owner struct {
	id   string
	lock *flock.Flock
}

// Owner returns the id that this handle stamps on its entries. It is "" after OpenExisting.
func (l *Ledger) Owner() string {
	if l.owner == nil {
		return ""
	}
	return l.owner.id
}

// Alive reports whether the writer with that id still has the ledger open.
func (l *Ledger) Alive(owner string) bool {
	if !ownerID.MatchString(owner) {
		return false
	}
	lock := probe(filepath.Join(l.home, ownersFolder, owner))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// probe never creates the file. Probes take shared locks, so that one does not take another for the owner.
func probe(path string) *flock.Flock { return flock.New(path, flock.SetFlag(os.O_RDONLY)) }

func claimOwner(folder string) (*owner, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	sweep(folder)
	for {
		id := fmt.Sprintf("%d-%s", os.Getpid(), strings.ToLower(rand.Text()[:10]))
		o := &owner{id, flock.New(filepath.Join(folder, id))}
		locked, err := o.lock.TryLock()
		if err != nil {
			return nil, err
		}
		// Another process may have swept the file between its creation and the lock.
		if _, err := os.Stat(o.lock.Path()); locked && err == nil {
			return o, nil
		}
		_ = o.release()
	}
}

// sweep removes the files of writers that were killed. One that stays does no harm.
func sweep(folder string) {
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		if !ownerID.MatchString(file.Name()) {
			continue
		}
		dead := owner{lock: probe(filepath.Join(folder, file.Name()))}
		if free, _ := dead.lock.TryRLock(); free {
			_ = dead.release()
		}
	}
}

func (o *owner) release() error {
	// Removing it under the lock is what claimOwner relies on. Windows removes only a closed file.
	removal := os.Remove(o.lock.Path())
	if err := o.lock.Close(); err != nil || removal == nil {
		return err
	}
	if err := os.Remove(o.lock.Path()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
