package sshd

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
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
			return nil, problem.New(fmt.Errorf("save the SSH host key: %w", err),
				"let the server's user write to "+home)
		}
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, problem.New(fmt.Errorf("read the SSH host key: %w", err), "let the server's user read it")
	}
	if info, err := os.Stat(path); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return nil, problem.New(fmt.Errorf("the SSH host key %s is open to other users", path),
			"run: chmod 600 "+escape.Shell(path))
	}
	signer, err := ssh.ParsePrivateKey(content)
	if err != nil {
		return nil, problem.New(fmt.Errorf("the SSH host key %s is unusable: %w", path, err),
			"restore it, or delete it and give operators the new fingerprint")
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
