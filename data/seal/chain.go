// Package seal links entries into a chain of hashes and signs the chain's head. It knows nothing of where
// entries are kept, so a ledger and an exported part of one are checked alike.
package seal

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"

	"crosscheck/witness/record"
)

// These prefixes keep a link from ever being read as a head. Stored hashes depend on them.
const (
	linkDomain = "crosscheck link 1\n"
	headDomain = "crosscheck head 1\n"
)

// Hash is a SHA-256 sum. The zero Hash comes before a chain's first entry.
type Hash [sha256.Size]byte

// Digest hashes a payload as raw bytes, because canonical JSON would round its numbers.
func Digest(payload []byte) Hash { return sha256.Sum256(payload) }

// Link hashes e's envelope onto the previous link. It takes the payload's digest and ignores e.Payload,
// so the chain can be checked without its payloads.
func Link(previous Hash, e record.Entry, digest Hash) Hash {
	data := append(make([]byte, 0, 320), linkDomain...)
	data = append(data, previous[:]...)
	data = binary.BigEndian.AppendUint64(data, uint64(e.Seq))
	data = binary.BigEndian.AppendUint64(data, uint64(e.Time.UnixNano()))
	for _, field := range [...]string{string(e.Kind), e.Session, e.Run, e.Fork, string(e.Actor), e.Owner} {
		data = binary.BigEndian.AppendUint64(data, uint64(len(field)))
		data = append(data, field...)
	}
	return sha256.Sum256(append(data, digest[:]...))
}

// Head is a signed statement that a chain ends at entry Seq with the link Hash.
type Head struct {
	Seq  int64
	Hash Hash
	// Signer is the key that the head claims. It proves nothing until it is compared with a trusted one.
	Signer    PublicKey
	Signature [ed25519.SignatureSize]byte
}

// Sign seals a chain that ends at seq with hash.
func (k Key) Sign(seq int64, hash Hash) Head {
	head := Head{Seq: seq, Hash: hash, Signer: k.Public()}
	copy(head.Signature[:], ed25519.Sign(k.private, head.statement()))
	return head
}

// SealedBy reports whether key signed h.
func (h Head) SealedBy(key PublicKey) bool {
	return h.Signer == key && ed25519.Verify(key[:], h.statement(), h.Signature[:])
}

func (h Head) statement() []byte {
	return append(binary.BigEndian.AppendUint64([]byte(headDomain), uint64(h.Seq)), h.Hash[:]...)
}
