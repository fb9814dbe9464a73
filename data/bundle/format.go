package bundle

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"crosscheck/data/signing"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

const (
	formatName    = "crosscheck bundle"
	formatVersion = 1
	headerPart    = "header"
	// maxItems bounds each list, so that a file of tiny items cannot fill the memory.
	maxItems = 500_000
)

var errTooMany = errors.New("too many items")

type file struct {
	fileHeader
	Entries     list[fileEntry]      `json:"entries"`
	Attachments list[fileAttachment] `json:"attachments"`
	// Contents is what the signature covers. It lets a check name the part that differs.
	Contents  list[part]    `json:"contents"`
	Signature fileSignature `json:"seal"`
}

type fileHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Header
}

type fileEntry struct {
	Seq  int64       `json:"seq"`
	Time time.Time   `json:"time"`
	Kind record.Kind `json:"kind"`
	record.Scope
	Actor witness.Actor `json:"actor"`
	Owner string        `json:"owner"`
	// Base64 stands in for a Payload whose bytes cannot be shown as they are.
	Payload  jsontext.Value `json:"payload,omitzero"`
	Base64   []byte         `json:"payload_base64,omitzero"`
	Digest   hash           `json:"digest"`
	Previous hash           `json:"previous"`
	Link     hash           `json:"link"`
}

type fileAttachment struct {
	Name  string       `json:"name"`
	Lines list[string] `json:"lines"`
}

type part struct {
	Name string `json:"part"`
	Hash hash   `json:"hash"`
}

type fileSignature struct {
	Hash hash   `json:"hash"`
	Key  hash   `json:"ed25519_key"`
	Hex  string `json:"signature"`
}

// hash is 32 bytes, written in hex.
type hash signing.Hash

func (h hash) String() string { return hex.EncodeToString(h[:]) }

func (h hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

func (h *hash) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(h)) {
		return hex.ErrLength
	}
	_, err := hex.Decode(h[:], text)
	return err
}

type list[T any] []T

func (l *list[T]) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if token, err := in.ReadToken(); err != nil || token.Kind() != '[' {
		return errors.Join(err, errors.New("not a list"))
	}
	for in.PeekKind() != ']' {
		if len(*l) == maxItems {
			return errTooMany
		}
		var item T
		if err := json.UnmarshalDecode(in, &item); err != nil {
			return err
		}
		*l = append(*l, item)
	}
	_, err := in.ReadToken()
	return err
}

// hashTexts hashes each text after its length.
func hashTexts(texts ...string) hash {
	var data []byte
	for _, text := range texts {
		data = append(binary.BigEndian.AppendUint64(data, uint64(len(text))), text...)
	}
	return sha256.Sum256(data)
}

func (h fileHeader) part() part {
	return part{headerPart,
		hashTexts(h.Format, strconv.Itoa(h.Version), string(h.Use), h.Subject, h.Created.Format(time.RFC3339Nano))}
}

// parts lists what f holds now, to be signed or compared with f.Contents.
func (f *file) parts() []part {
	parts := []part{f.part()}
	for _, e := range f.Entries {
		parts = append(parts, part{fmt.Sprint("entry ", record.Entry{Seq: e.Seq}.ID()), e.Link})
	}
	for _, a := range f.Attachments {
		parts = append(parts, part{"attachment " + a.Name, hashTexts(a.Lines...)})
	}
	return parts
}

func contentHash(parts []part) hash {
	texts := make([]string, 0, 2*len(parts))
	for _, p := range parts {
		texts = append(texts, p.Name, p.Hash.String())
	}
	return hashTexts(texts...)
}
