package bundle

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"crosscheck/data/signing"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
)

// Verification is what Verify found. Of a file that fails its own signature, it tells only the Problem and Hint.
type Verification struct {
	Intact  bool   `json:"intact"`
	Problem string `json:"problem,omitempty"`
	Hint    string `json:"hint,omitempty"`
	// Key is the signer's fingerprint, and Pinned says that it is the one that was asked for.
	Key         string `json:"key,omitempty"`
	Pinned      bool   `json:"pinned"`
	Use         Use    `json:"use,omitempty"`
	Subject     string `json:"subject,omitempty"`
	Hash        string `json:"hash,omitempty"`
	Entries     int    `json:"entries"`
	Attachments int    `json:"attachments"`
}

// Verify checks the bundle at path and, unless fingerprint is "", that this key signed it.
// The error is for a file that could not be checked.
func Verify(path, fingerprint string) (Verification, error) {
	signed, err := Read(path)
	if change, ok := errors.AsType[Altered](err); ok {
		return Verification{Problem: change.Problem, Hint: hintAltered}, nil
	}
	if err != nil {
		return Verification{}, err
	}
	v := Verification{Key: signed.Signer.Fingerprint(), Use: signed.Use, Subject: signed.Subject, Hash: signed.Hash,
		Entries: len(signed.Chain), Attachments: len(signed.Attachments)}
	switch fingerprint {
	case "":
		v.Intact = true
		v.Hint = "anyone can change a bundle and sign it again with their own key; " +
			"get the sender's fingerprint some other way and pass it as --key"
	case v.Key:
		v.Intact, v.Pinned = true, true
	default:
		v.Problem, v.Hint = fmt.Sprintf("the bundle is signed by key %s, not by %s", v.Key, fingerprint), hintAltered
	}
	return v, nil
}

// open checks the signature, and then each part against the contents that it covers.
func (f *file) open() (signed *Signed, fault string) {
	if fault := f.signatureFault(); fault != "" {
		return nil, fault
	}
	signed = &Signed{Bundle: Bundle{Header: f.Header}, Signer: signing.PublicKey(f.Signature.Key),
		Hash: f.Signature.Hash.String()}
	found, seen := f.parts(), map[string]bool{}
	for i := range max(len(found), len(f.Contents)) {
		if fault := differs(found, f.Contents, i); fault != "" {
			return nil, fault
		}
		name := found[i].Name
		if seen[name] {
			return nil, short(name) + " is there twice"
		}
		seen[name] = true
		if i > 0 && i <= len(f.Entries) {
			if fault := signed.extend(f.Entries[i-1]); fault != "" {
				return nil, name + " " + fault
			}
		}
	}
	for _, a := range f.Attachments {
		signed.Attachments = append(signed.Attachments, Attachment{a.Name, strings.Join(a.Lines, "\n")})
	}
	return signed, ""
}

func (f *file) signatureFault() string {
	signature, err := hex.DecodeString(f.Signature.Hex)
	switch {
	case f.Signature == fileSignature{}:
		return "the signature was removed"
	case err != nil || !signing.PublicKey(f.Signature.Key).SignedBundle(signing.Hash(f.Signature.Hash), signature):
		return "the signature is not valid: it, its hash or its key was changed"
	case contentHash(f.Contents) != f.Signature.Hash:
		return "the list of contents is not the one that was signed"
	default:
		return ""
	}
}

// differs says how two lists that agree before i differ at i, or is "".
func differs(found, signed []part, i int) string {
	among := func(parts []part, p part) bool {
		return slices.ContainsFunc(parts[i:], func(other part) bool { return other.Name == p.Name })
	}
	switch {
	case i < len(signed) && !among(found, signed[i]):
		return short(signed[i].Name) + " was removed"
	case !among(signed, found[i]):
		return short(found[i].Name) + " was added"
	case found[i].Name != signed[i].Name:
		return short(signed[i].Name) + " was reordered"
	case found[i].Hash == signed[i].Hash:
		return ""
	case i == 0:
		return "the header was edited"
	default:
		return short(found[i].Name) + " was edited"
	}
}

func short(name string) string { return escape.Clip(name, 80) }

// extend adds an entry to the chain, or says what is wrong with it.
func (b *Bundle) extend(e fileEntry) string {
	linked := signing.Linked{Previous: signing.Hash(e.Previous), Digest: signing.Hash(e.Digest), Link: signing.Hash(e.Link),
		Entry: record.Entry{Seq: e.Seq, Time: e.Time.UTC(), Kind: e.Kind, Scope: e.Scope, Actor: e.Actor,
			Owner: e.Owner, Payload: e.Base64}}
	if e.Payload != nil {
		linked.Payload = compact(e.Payload)
	}
	var last signing.Linked
	if len(b.Chain) > 0 {
		last = b.Chain[len(b.Chain)-1]
	}
	switch {
	case len(linked.Payload) == 0:
		return "has lost its payload"
	case e.Payload != nil && e.Base64 != nil:
		return "was given a second payload"
	case !time.Unix(0, e.Time.UnixNano()).Equal(e.Time):
		// Nanoseconds wrap every 584 years, to the same link.
		return "was edited: its time is out of range"
	case e.Seq <= last.Seq:
		return "is out of order"
	case e.Seq == last.Seq+1 && linked.Previous != last.Link:
		return "does not follow from the entry before it"
	}
	b.Chain = append(b.Chain, linked)
	return linked.Fault()
}

// compact drops the space between tokens and keeps every other byte. It is nil for what is not JSON.
func compact(payload []byte) []byte {
	var out bytes.Buffer
	if json.Compact(&out, payload) != nil {
		return nil
	}
	if out.Len() == len(payload) {
		return payload // so that it is not held twice
	}
	return out.Bytes()
}
