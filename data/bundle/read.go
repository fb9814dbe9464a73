package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"crosscheck/witness/escape"
	"crosscheck/witness/filetext"
	"crosscheck/witness/problem"
)

const (
	hintExport  = "name the .json file that `crosscheck export` wrote"
	hintAltered = "do not rely on this file; ask whoever signed it for a new copy"
)

// Altered is the error for a bundle that is not as it was signed.
type Altered struct {
	// Problem names the first thing that was altered.
	Problem string
}

func (a Altered) Error() string { return "the bundle was altered: " + a.Problem }

func altered(what string) error { return problem.New(Altered{what}, hintAltered) }

// Read returns the bundle at path only if it is intact. For one that is not, the error is an Altered.
func Read(path string) (*Signed, error) {
	data, err := load(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, problem.New(fmt.Errorf("%s cannot be read: %w", path, failure.Err), hintExport)
	}
	var signed *Signed
	if err == nil {
		signed, err = Parse(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return signed, nil
}

func load(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		// Opening a pipe could wait for ever.
		return nil, problem.New(errors.New("this is not an ordinary file"), hintExport)
	case info.Size() > MaxBytes:
		return nil, tooLarge()
	}
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(in, MaxBytes+1))
	return data.Bytes(), err
}

func tooLarge() error {
	return problem.New(fmt.Errorf("a bundle holds at most %d MB, and %d items in a list", MaxBytes>>20, maxItems),
		hintExport)
}

// Parse is Read for a file's content.
func Parse(data []byte) (*Signed, error) {
	if len(data) > MaxBytes {
		return nil, tooLarge()
	}
	// Bytes that are not text go on to the reader, which tells a damaged bundle from a file of another kind.
	if text, err := filetext.Decode(data); err == nil {
		data = text
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	// The reader is strict: a key that is unknown, repeated or in another case could show two readers two things.
	var f file
	err := json.Unmarshal(data, &f, json.RejectUnknownMembers(true))
	switch {
	case !f.isBundle(data):
		return nil, problem.New(errors.New("this is not a Crosscheck bundle"), hintExport)
	case errors.Is(err, errTooMany):
		return nil, tooLarge()
	case f.isNewer(data):
		return nil, problem.New(fmt.Errorf("the bundle has version %d, and this Crosscheck knows only up to %d",
			f.Version, formatVersion),
			"upgrade Crosscheck")
	case err != nil:
		return nil, altered(describe(err, data))
	}
	signed, fault := f.open()
	if fault != "" {
		return nil, altered(fault)
	}
	signed.encoded = data
	return signed, nil
}

// isBundle goes by either end of the file, so that damage to one end is told as damage. f may be partly read.
func (f *file) isBundle(data []byte) bool {
	if f.Format == formatName {
		return true
	}
	start := bytes.TrimSpace(data[:min(len(data), 1024)])
	return bytes.HasPrefix(start, []byte("{")) &&
		(bytes.Contains(start, []byte(`"`+formatName+`"`)) ||
			bytes.Contains(data, []byte(`"ed25519_key"`)) && bytes.Contains(data, []byte(`"contents"`)))
}

// isNewer tells a later version from a bundle of this one whose version was edited, and from broken JSON.
func (f *file) isNewer(data []byte) bool {
	ours := f.fileHeader
	ours.Version = formatVersion
	return f.Version > formatVersion && (len(f.Contents) == 0 || f.Contents[0] != ours.part()) && jsontext.Value(data).IsValid()
}

// describe says where the strict reader stopped.
func describe(err error, data []byte) string {
	var offset int64
	var pointer jsontext.Pointer
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, pointer = syntax.ByteOffset, syntax.JSONPointer
	} else if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		offset, pointer = meaning.ByteOffset, meaning.JSONPointer
	}
	line := 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
	key := escape.Clip(pointer.LastToken(), 60)
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Sprintf("the unknown key %q was added on line %d", key, line)
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Sprintf("the key %q is there twice, on line %d", key, line)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Sprintf("the file is cut short at line %d", line)
	case pointer == "":
		return fmt.Sprintf("line %d is damaged", line)
	default:
		return fmt.Sprintf("line %d is damaged, at %s", line, escape.Clip(string(pointer), 80))
	}
}
