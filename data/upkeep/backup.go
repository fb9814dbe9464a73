// Package upkeep backs up a home folder and prunes its old runs, beside any other writers. Backup and Prune do so once,
// and a Schedule does so when it is due.
package upkeep

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"crosscheck/data/atomicfile"
	"crosscheck/data/ledger"
	"crosscheck/witness/problem"
)

const (
	backupsFolder = "backups"
	folderTime    = "2006-01-02T150405Z"
	// draftFolder holds a copy until it has been verified.
	draftFolder  = "unfinished"
	hostKeyFile  = "ssh_host_ed25519_key"
	hintOtherDir = "name a new folder that you can write to, on a disk with room"
)

// BackupResult describes a verified copy.
type BackupResult struct {
	// Path is the copy, which is itself a home folder.
	Path    string   `json:"path"`
	Files   []string `json:"files"`
	Entries int64    `json:"entries"`
	Bytes   int64    `json:"bytes"`
	// Key is the fingerprint of the signing key.
	Key string `json:"key"`
}

// Backup copies book, its key and home's SSH host key into dest, which must be new or empty.
// With no dest, it makes a folder under home/backups that is named by the time.
func Backup(store *ledger.Ledger, home, dest string) (BackupResult, error) {
	dest, made, err := claimFolder(home, dest)
	var result BackupResult
	if err == nil {
		result, err = fill(store, home, dest)
	}
	if err == nil {
		return result, nil
	}
	if made {
		_ = os.Remove(dest) // an empty folder that stays does no harm
	}
	if problem.Hint(err) == "" {
		err = problem.New(fmt.Errorf("the backup cannot be written: %w", err), hintOtherDir)
	}
	return BackupResult{}, err
}

func claimFolder(home, dest string) (path string, made bool, err error) {
	if dest == "" {
		path, err = datedFolder(filepath.Join(home, backupsFolder))
		return path, err == nil, err
	}
	files, err := os.ReadDir(dest)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return dest, true, os.MkdirAll(dest, 0o700)
	case err != nil:
		return dest, false, err
	case len(files) > 0:
		return dest, false, notEmpty(dest)
	default:
		return dest, false, os.Chmod(dest, 0o700)
	}
}

func notEmpty(dest string) error {
	return problem.New(fmt.Errorf("%s is not empty, and a backup overwrites nothing", dest),
		"name a new or empty folder")
}

func datedFolder(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	stem := filepath.Join(parent, time.Now().UTC().Format(folderTime))
	for path, n := stem, 2; ; path, n = fmt.Sprintf("%s-%d", stem, n), n+1 {
		if err := os.Mkdir(path, 0o700); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

// fill moves the database into place last, so that a folder which has one is a whole backup.
func fill(store *ledger.Ledger, home, dest string) (BackupResult, error) {
	draft := filepath.Join(dest, draftFolder)
	if err := os.Mkdir(draft, 0o700); err != nil {
		return BackupResult{}, err
	}
	defer os.RemoveAll(draft)
	// Another backup may have filled the folder since it was found empty.
	if files, _ := os.ReadDir(dest); len(files) > 1 {
		return BackupResult{}, notEmpty(dest)
	}
	result := BackupResult{Path: dest, Files: []string{ledger.KeyFile, ledger.DatabaseFile}}
	hostKey, err := os.ReadFile(filepath.Join(home, hostKeyFile))
	if err == nil {
		result.Files = append([]string{hostKeyFile}, result.Files...)
		err = atomicfile.Write(filepath.Join(draft, hostKeyFile), hostKey)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return BackupResult{}, err
	}
	if err := store.CopyTo(draft); err != nil {
		return BackupResult{}, err
	}
	if err := result.verify(draft); err != nil {
		return BackupResult{}, err
	}
	for _, name := range result.Files {
		if err := result.place(filepath.Join(draft, name)); err != nil {
			return BackupResult{}, err
		}
	}
	return result, nil
}

func (r *BackupResult) verify(draft string) error {
	copied, err := ledger.OpenExisting(draft)
	if err != nil {
		return err
	}
	defer copied.Close()
	v, err := copied.Verify()
	if err == nil && !v.Intact {
		return problem.New(fmt.Errorf("%w, so no backup was kept: %s", ledger.ErrAltered, v.Problem),
			"`crosscheck verify` checks the original; keep your earlier backups")
	}
	r.Entries, r.Key = v.Entries, v.Key
	return err
}

// place moves a file into the backup, once it is on the disk.
func (r *BackupResult) place(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	r.Bytes += info.Size()
	return os.Rename(path, filepath.Join(r.Path, filepath.Base(path)))
}
