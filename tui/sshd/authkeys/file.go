package authkeys

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"sync"

	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

const (
	maxFileBytes      = 1 << 20
	maxLoggedProblems = 10
	addAKey           = "put each operator's public key in it, one a line, as in: cat ~/.ssh/id_ed25519.pub >> "
)

// File is an authorized_keys file that may change while the server runs.
type File struct {
	path string
	log  func(string)

	mu      sync.Mutex
	content []byte
	failure string
	list    List
}

// Open reads the file at path, and fails unless it admits somebody. log is told of bad lines and of changes.
func Open(path string, log func(text string)) (*File, error) {
	if path == "" {
		return nil, problem.New(errors.New("SSH needs authorized keys"),
			"name a file of operators' public keys with --authorized-keys")
	}
	content, err := read(path)
	if err != nil {
		return nil, err
	}
	file := &File{path: path, log: log, content: content, list: Parse(content)}
	if file.list.Count(Approver)+file.list.Count(Viewer) == 0 {
		if problems := file.list.Problems; len(problems) > 0 {
			return nil, problem.New(fmt.Errorf("%s has no usable key: %s", path, problems[0]), addAKey+path)
		}
		return nil, problem.New(fmt.Errorf("%s has no key", path), addAKey+path)
	}
	file.logProblems()
	return file, nil
}

// Read returns what the file says now. A file that cannot be read admits nobody.
func (f *File) Read() List {
	f.mu.Lock()
	defer f.mu.Unlock()
	// Comparing content catches what a time and a size would miss.
	content, err := read(f.path)
	switch {
	case err != nil && err.Error() != f.failure:
		f.list, f.failure = List{}, err.Error()
		f.log("nobody is admitted: " + problem.Sentence(err))
	case err == nil && (f.failure != "" || !bytes.Equal(content, f.content)):
		f.list, f.failure, f.content = Parse(content), "", content
		f.log(fmt.Sprintf("reread %s: %d to approve, %d to view", f.path, f.list.Count(Approver), f.list.Count(Viewer)))
		f.logProblems()
	}
	return f.list
}

func (f *File) logProblems() {
	for i, text := range f.list.Problems {
		if i == maxLoggedProblems {
			f.log(fmt.Sprintf("%s: %d more lines admit nobody", f.path, len(f.list.Problems)-i))
			return
		}
		f.log(f.path + ": " + text)
	}
}

func read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, problem.New(fmt.Errorf("%s does not exist", path), addAKey+path)
	case err != nil:
		return nil, unreadable(err)
	case !info.Mode().IsRegular():
		return nil, problem.New(fmt.Errorf("%s is not a file", path),
			"name an ordinary file, which can be read again when it changes")
	case info.Size() > maxFileBytes:
		return nil, problem.New(fmt.Errorf("%s is larger than 1 MB", path), "name a file of public keys, one a line")
	case runtime.GOOS != "windows" && info.Mode().Perm()&0o002 != 0:
		return nil, problem.New(fmt.Errorf("any user of this machine can add a key to %s", path),
			"run: chmod o-w "+escape.Shell(path))
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, unreadable(err)
	}
	return content, nil
}

func unreadable(err error) error {
	return problem.New(fmt.Errorf("read the authorized keys: %w", err), "let the server's user read the file")
}
