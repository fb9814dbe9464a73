// Package filetext turns the bytes of a user's file into text. A byte order mark picks UTF-16, and all else is UTF-8.
// It guesses at nothing, since a wrong guess would change the user's words without telling them.
package filetext

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Cure is what to do about an Error.
const Cure = "save the file as UTF-8"

// Error names the first line whose bytes are not text.
type Error struct{ Line int }

// Error holds the cure too, since a caller's hint is about the file's kind and would hide one of its own.
func (e Error) Error() string { return fmt.Sprintf("line %d is not UTF-8 text; %s", e.Line, Cure) }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode returns a file as UTF-8 with no byte order mark. With an Error, the text still holds the bytes at fault.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, Error{Line: 1}
	}
	if at := firstFault(text, data); at >= 0 {
		return text, Error{Line: 1 + strings.Count(lineEnds.Replace(string(text[:at])), "\n")}
	}
	return text, nil
}

// DecodeLines is Decode for a file that is read by its lines. They all end in \n, however they ended in the file.
func DecodeLines(data []byte) (string, error) {
	text, err := Decode(data)
	return lineEnds.Replace(string(text)), err
}

// replacementUnits has U+FFFD in each byte order of UTF-16, by that order's mark.
var replacementUnits = map[string][]byte{"\xff\xfe": {0xfd, 0xff}, "\xfe\xff": {0xff, 0xfd}}

// firstFault finds broken UTF-8, a U+FFFD that the decoder made up for broken UTF-16, or a zero byte, which UTF-16
// with no mark is full of. It returns its index in text, or -1.
func firstFault(text, data []byte) int {
	if utf8.Valid(text) && !bytes.ContainsRune(text, 0) && !bytes.Contains(text, []byte("\ufffd")) {
		return -1
	}
	const unitBytes = 2
	replacement, isUTF16 := replacementUnits[string(data[:min(unitBytes, len(data))])]
	for at, source := 0, unitBytes; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		if r == 0 || r == utf8.RuneError && (size == 1 || isUTF16 && !bytes.HasPrefix(data[source:], replacement)) {
			return at
		}
		at, source = at+size, source+unitBytes*utf16.RuneLen(r)
	}
	return -1
}
