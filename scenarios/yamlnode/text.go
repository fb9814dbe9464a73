package yamlnode

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const saveAsUTF8 = "save the file as UTF-8 text"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// decode turns a file's bytes into text with \n line ends.
func (f *File) decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(encodingOf(data).NewDecoder()), data)
	if err != nil {
		return "", f.errorf(1, saveAsUTF8, "the file is not text")
	}
	text := strings.TrimSuffix(lineEnds.Replace(string(decoded)), "\x1a") // DOS's end-of-file mark
	for i, r := range text {
		control := r < ' ' && r != '\n' && r != '\t'
		broken := r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd")
		if !control && !broken {
			continue
		}
		line := 1 + strings.Count(text[:i], "\n")
		if control {
			return "", f.errorf(line, saveAsUTF8, "the control character %U is not allowed", r)
		}
		return "", f.errorf(line, saveAsUTF8, "this line is not UTF-8, though other parts of the file are")
	}
	if json.Valid([]byte(text)) {
		// JSON may be indented with tabs, which YAML forbids, and holds none inside its strings.
		text = strings.ReplaceAll(text, "\t", " ")
	}
	return text, nil
}

// encodingOf names the encoding of a file that has no byte order mark. A scenario starts with an ASCII character.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case len(data) > 1 && data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case len(data) > 1 && data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case bytes.ContainsFunc(data, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError }), utf8.Valid(data):
		return encoding.Nop
	default:
		return charmap.Windows1252
	}
}
