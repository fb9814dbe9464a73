package demo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gofrs/flock"

	"crosscheck/witness/problem"
)

// KeptHomes is how many demos keep their home folder.
const KeptHomes = 5

// lockFile marks a folder as a demo's, and is locked while that demo is open.
const lockFile = "demo.lock"

// Home is the home folder of one demo. It is named by a number, which goes up from demo to demo.
type Home struct {
	Dir  string
	lock *flock.Flock
	kept bool
}

// NewHome makes an empty home in parent.
func NewHome(parent string) (*Home, error) {
	h := &Home{}
	err := os.MkdirAll(parent, 0o700)
	for number := slices.Max(append(numbersIn(parent), 0)) + 1; err == nil; number++ {
		h.Dir = filepath.Join(parent, strconv.Itoa(number))
		if err = os.Mkdir(h.Dir, 0o700); !errors.Is(err, fs.ErrExist) {
			break
		}
		err = nil // another demo has just taken that number
	}
	if err == nil {
		h.lock = flock.New(filepath.Join(h.Dir, lockFile))
		err = h.lock.Lock()
	}
	if err != nil {
		return nil, problem.New(fmt.Errorf("cannot make a home for the demo: %w", err), "name a folder with --home")
	}
	return h, nil
}

// Keep says that the demo has begun, and removes the homes of the oldest. One that is still open stays.
func (h *Home) Keep() {
	h.kept = true
	parent := filepath.Dir(h.Dir)
	numbers := numbersIn(parent)
	for _, number := range numbers[:max(0, len(numbers)-KeptHomes)] {
		dir := filepath.Join(parent, strconv.Itoa(number))
		lock := flock.New(filepath.Join(dir, lockFile))
		if free, _ := lock.TryLock(); free {
			// What cannot be removed now is tried again by the next demo.
			_, _ = lock.Unlock(), os.RemoveAll(dir)
		}
	}
}

// Close gives the home up. That of a demo which never began is removed, so that it pushes out no other.
func (h *Home) Close() {
	_ = h.lock.Unlock()
	if !h.kept {
		_ = os.RemoveAll(h.Dir)
	}
}

// numbersIn lists the demos' homes in parent, the oldest first.
func numbersIn(parent string) (numbers []int) {
	folders, _ := os.ReadDir(parent) // with no folder there are none
	for _, folder := range folders {
		number, err := strconv.Atoi(folder.Name())
		if _, unmarked := os.Stat(filepath.Join(parent, strconv.Itoa(number), lockFile)); err == nil && unmarked == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}
