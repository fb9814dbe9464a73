package seal

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrBadKey is the error for a key file that holds no Ed25519 private key.
var ErrBadKey = errors.New("not an Ed25519 private key")

// Key signs heads.
type Key struct{ private ed25519.PrivateKey }

// PublicKey checks heads.
type PublicKey [ed25519.PublicKeySize]byte

// Public returns the half of k that may be shared.
func (k Key) Public() PublicKey { return PublicKey(k.private[ed25519.SeedSize:]) }

// Fingerprint names the key for people to compare.
func (p PublicKey) Fingerprint() string {
	sum := sha256.Sum256(p[:])
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}

// LoadKey reads a PKCS #8 PEM file.
func LoadKey(path string) (Key, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Key{}, err
	}
	block, _ := pem.Decode(data)
	if block == nil {
		return Key{}, ErrBadKey
	}
	parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	private, ok := parsed.(ed25519.PrivateKey)
	if err != nil || !ok {
		return Key{}, ErrBadKey
	}
	return Key{private}, nil
}

// LoadOrCreateKey is LoadKey, but makes a key that only its owner can read if there is none.
// The caller keeps other processes from creating the same file meanwhile.
func LoadOrCreateKey(path string) (Key, error) {
	if key, err := LoadKey(path); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return Key{}, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return Key{}, err
	}
	return Key{private}, writeWhole(path, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

// writeWhole leaves all of data at path or nothing, even after a crash.
func writeWhole(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	for _, step := range []func() error{file.Sync, file.Close} {
		if failed := step(); err == nil {
			err = failed
		}
	}
	if err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
