package bundle

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"crosscheck/data/atomicfile"
	"crosscheck/data/seal"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

// Seal signs b. It refuses entries that fail their hashes, and anything else that Read would refuse.
func Seal(b Bundle, key seal.Key) (*Sealed, error) {
	f := file{fileHeader: fileHeader{formatName, formatVersion, b.Header}}
	f.Created = f.Created.UTC()
	for _, e := range b.Chain {
		f.Entries = append(f.Entries, entryForFile(e))
	}
	for _, a := range b.Attachments {
		f.Attachments = append(f.Attachments, fileAttachment{a.Name, strings.Split(a.Text, "\n")})
	}
	f.Contents = f.parts()
	content := contentHash(f.Contents)
	f.Seal = fileSeal{content, hash(key.Public()), hex.EncodeToString(key.SignBundle(seal.Hash(content)))}
	encoded, err := f.encode()
	if err != nil {
		return nil, problem.New("a bundle's names and attachments must be UTF-8", "the bundle cannot be written: %w", err)
	}
	sealed, err := Parse(encoded)
	if err != nil {
		return nil, problem.New("`crosscheck verify` checks the ledger; a run that is too large needs to be split", "nothing was sealed: %w", err)
	}
	return sealed, nil
}

// Bytes returns the file's content.
func (s *Sealed) Bytes() []byte { return s.encoded }

// Write puts the whole file at path or nothing, in place of what is there.
func (s *Sealed) Write(path string) error { return atomicfile.Write(path, s.encoded) }

func entryForFile(e seal.Linked) fileEntry {
	entry := fileEntry{Seq: e.Seq, Time: e.Time.UTC(), Kind: e.Kind, Scope: e.Scope, Actor: e.Actor, Owner: e.Owner,
		Digest: hash(e.Digest), Previous: hash(e.Previous), Link: hash(e.Link)}
	text := string(e.Payload)
	if jsontext.Value(text).IsValid() && string(compact(e.Payload)) == text && escape.JSON(text) == text {
		entry.Payload = jsontext.Value(text)
	} else {
		entry.Base64 = e.Payload
	}
	return entry
}

// encode gives each entry and each part one line, so that grep and diff work on the file.
func (f *file) encode() ([]byte, error) {
	indented := jsontext.WithIndent("  ")
	nested := json.JoinOptions(indented, jsontext.WithIndentPrefix("  "))
	header, err := json.Marshal(f.fileHeader, indented)
	out := bytes.NewBuffer(bytes.TrimSuffix(header, []byte("\n}")))
	member := func(name string, encoded []byte, failed error) {
		fmt.Fprintf(out, ",\n  %q: %s", name, encoded)
		if err == nil {
			err = failed
		}
	}
	encoded, failed := oneALine(f.Entries)
	member("entries", encoded, failed)
	encoded, failed = json.Marshal(f.Attachments, nested)
	member("attachments", encoded, failed)
	encoded, failed = oneALine(f.Contents)
	member("contents", encoded, failed)
	encoded, failed = json.Marshal(f.Seal, nested)
	member("seal", encoded, failed)
	return []byte(escape.JSON(out.String()) + "\n}\n"), err
}

func oneALine[T any](items list[T]) ([]byte, error) {
	out := []byte("[")
	for _, item := range items {
		line, err := json.Marshal(item, jsontext.PreserveRawStrings(true))
		if err != nil {
			return nil, err
		}
		out = fmt.Appendf(out, "\n    %s,", line)
	}
	return append(bytes.TrimSuffix(out, []byte(",")), "\n  ]"...), nil
}
