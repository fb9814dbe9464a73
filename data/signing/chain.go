// Package signing links entries into a chain of hashes and signs the chain's head. It knows nothing of where
// entries are kept, so a ledger and an exported part of one are checked alike.
package signing

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"

	"crosscheck/witness/record"
)

// These prefixes keep a link, a head and a bundle from ever being read as one another. Stored hashes depend on them.
const (
	bundleDomain = "crosscheck bundle 1\n"
	linkDomain   = "crosscheck link 1\n"
	headDomain   = "crosscheck head 1\n"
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

// Linked is an entry with the link before it, which is enough to check it away from its ledger.
type Linked struct {
	record.Entry
	Previous, Digest, Link Hash
}

// Fault says how the entry fails its own hashes, or is "". One without a payload is held to its link alone.
func (l Linked) Fault() string {
	switch {
	case l.Payload != nil && Digest(l.Payload) != l.Digest:
		return "was edited: its payload does not match its digest"
	case Link(l.Previous, l.Entry, l.Digest) != l.Link:
		return "was edited or reordered: it does not follow from the entry before it"
	default:
		return ""
	}
}

// Head is a signed statement that a chain ends at entry Seq with the link Hash.
type Head struct {
	Seq  int64
	Hash Hash
	// Signer is the key that the head claims. It proves nothing until it is compared with a trusted one.
	Signer    PublicKey
	Signature [ed25519.SignatureSize]byte
}

// Sign signs a chain that ends at seq with hash.
func (k Key) Sign(seq int64, hash Hash) Head {
	head := Head{Seq: seq, Hash: hash, Signer: k.Public()}
	copy(head.Signature[:], ed25519.Sign(k.private, head.statement()))
	return head
}

// SignedBy reports whether key signed h.
func (h Head) SignedBy(key PublicKey) bool {
	return h.Signer == key && ed25519.Verify(key[:], h.statement(), h.Signature[:])
}

func (h Head) statement() []byte {
	return append(binary.BigEndian.AppendUint64([]byte(headDomain), uint64(h.Seq)), h.Hash[:]...)
}

// SignBundle signs a bundle's content hash.
func (k Key) SignBundle(content Hash) []byte {
	return ed25519.Sign(k.private, append([]byte(bundleDomain), content[:]...))
}

// SignedBundle reports whether signature is p's on a bundle's content hash.
func (p PublicKey) SignedBundle(content Hash, signature []byte) bool {
	return ed25519.Verify(p[:], append([]byte(bundleDomain), content[:]...), signature)
}
