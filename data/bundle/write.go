package bundle

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"crosscheck/data/atomicfile"
	"crosscheck/data/signing"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

// Sign signs b. It refuses entries that fail their hashes, and anything else that Read would refuse.
func Sign(b Bundle, key signing.Key) (*Signed, error) {
	f := file{fileHeader: fileHeader{formatName, formatVersion, b.Header}}
	f.Created = f.Created.UTC()
	if payloadBytes(b.Chain) > MaxBytes {
		return nil, notSigned(tooLarge())
	}
	for _, e := range b.Chain {
		f.Entries = append(f.Entries, entryForFile(e))
	}
	for _, a := range b.Attachments {
		f.Attachments = append(f.Attachments, fileAttachment{a.Name, strings.Split(a.Text, "\n")})
	}
	f.Contents = f.parts()
	content := contentHash(f.Contents)
	f.Signature = fileSignature{content, hash(key.Public()), hex.EncodeToString(key.SignBundle(signing.Hash(content)))}
	encoded, err := f.encode(payloadBytes(b.Chain))
	if err != nil {
		return nil, problem.New(fmt.Errorf("the bundle cannot be written: %w", err),
			"a bundle's names and attachments must be UTF-8")
	}
	signed, err := Parse(encoded)
	if err != nil {
		return nil, notSigned(err)
	}
	return signed, nil
}

func notSigned(why error) error {
	return problem.New(fmt.Errorf("nothing was signed: %w", why),
		"`crosscheck verify` checks the ledger; a run that is too large needs to be split")
}

func payloadBytes(chain []signing.Linked) (size int) {
	for _, e := range chain {
		size += len(e.Payload)
	}
	return size
}

// Bytes returns the file's content.
func (s *Signed) Bytes() []byte { return s.encoded }

// Write puts the whole file at path or nothing, in place of what is there.
func (s *Signed) Write(path string) error { return atomicfile.Write(path, s.encoded) }

func entryForFile(e signing.Linked) fileEntry {
	entry := fileEntry{Seq: e.Seq, Time: e.Time.UTC(), Kind: e.Kind, Scope: e.Scope, Actor: e.Actor, Owner: e.Owner,
		Digest: hash(e.Digest), Previous: hash(e.Previous), Link: hash(e.Link)}
	text := string(e.Payload)
	if jsontext.Value(e.Payload).IsValid() && len(compact(e.Payload)) == len(text) && escape.JSON(text) == text {
		entry.Payload = jsontext.Value(e.Payload)
	} else {
		entry.Base64 = e.Payload
	}
	return entry
}

// encode gives each entry and each part one line, so that grep and diff work on the file.
func (f *file) encode(payloadBytes int) ([]byte, error) {
	const besideAPayload = 600
	indented := jsontext.WithIndent("  ")
	nested := json.JoinOptions(indented, jsontext.WithIndentPrefix("  "))
	out := encoding{text: make([]byte, 0, payloadBytes+besideAPayload*len(f.Entries))}
	out.add("", f.fileHeader, indented)
	out.text = bytes.TrimSuffix(out.text, []byte("\n}"))
	oneALine(&out, "entries", f.Entries)
	out.add(",\n  \"attachments\": ", f.Attachments, nested)
	oneALine(&out, "contents", f.Contents)
	out.add(",\n  \"seal\": ", f.Signature, nested)
	return append(out.text, "\n}\n"...), out.err
}

// encoding is a file as it is written. It keeps its first error.
type encoding struct {
	text []byte
	err  error
}

func (e *encoding) add(before string, item any, options json.Options) {
	encoded, err := json.Marshal(item, options)
	e.text, e.err = append(append(e.text, before...), escape.JSON(string(encoded))...), cmp.Or(e.err, err)
}

func oneALine[T any](out *encoding, name string, items list[T]) {
	out.text = fmt.Appendf(out.text, ",\n  %q: [", name)
	before := "\n    "
	for _, item := range items {
		out.add(before, item, jsontext.PreserveRawStrings(true))
		before = ",\n    "
	}
	out.text = append(out.text, "\n  ]"...)
}
