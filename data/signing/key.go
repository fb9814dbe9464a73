package signing

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"
	"regexp"

	"crosscheck/data/atomicfile"
)

// ErrBadKey is the error for a key file that holds no Ed25519 private key.
var ErrBadKey = errors.New("not an Ed25519 private key")

// Key signs heads and bundles.
type Key struct{ private ed25519.PrivateKey }

// PublicKey checks what a Key signed.
type PublicKey [ed25519.PublicKeySize]byte

// Public returns the half of k that may be shared.
func (k Key) Public() PublicKey { return PublicKey(k.private[ed25519.SeedSize:]) }

// Fingerprint names the key for people to compare.
func (p PublicKey) Fingerprint() string {
	sum := sha256.Sum256(p[:])
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}

var fingerprint = regexp.MustCompile(`^SHA256:[A-Za-z0-9+/]{43}$`)

// IsFingerprint reports whether text has the form of a Fingerprint.
func IsFingerprint(text string) bool { return fingerprint.MatchString(text) }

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
	return Key{private}, atomicfile.Write(path, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}
