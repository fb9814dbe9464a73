package sshd

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/crypto/ssh"

	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

const hostKeyName = "ssh_host_ed25519_key"

// hostKey makes a key only when there is none: a silent change would teach operators to ignore their client's warning.
func hostKey(home string) (ssh.Signer, error) {
	path := filepath.Join(home, hostKeyName)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if err := createHostKey(path); err != nil {
			return nil, problem.New("let the server's user write to "+home, "save the SSH host key: %w", err)
		}
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, problem.New("let the server's user read it", "read the SSH host key: %w", err)
	}
	if info, err := os.Stat(path); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return nil, problem.New("run: chmod 600 "+escape.Shell(path), "the SSH host key %s is open to other users", path)
	}
	signer, err := ssh.ParsePrivateKey(content)
	if err != nil {
		return nil, problem.New("restore it, or delete it and give operators the new fingerprint", "the SSH host key %s is unusable: %w", path, err)
	}
	return signer, nil
}

// createHostKey renames a whole file into place, so that a crash leaves no half of a key.
func createHostKey(path string) error {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	block, err := ssh.MarshalPrivateKey(private, "crosscheck")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), hostKeyName+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(pem.Encode(draft, block), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
