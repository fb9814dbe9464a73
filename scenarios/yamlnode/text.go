package yamlnode

import (
	"encoding/json"
	"errors"
	"strings"

	"crosscheck/witness/filetext"
)

// decode turns a file's bytes into text with \n line ends.
func (f *File) decode(data []byte) (string, error) {
	text, err := filetext.DecodeLines(data)
	if fault, ok := errors.AsType[filetext.Error](err); ok {
		return "", f.errorf(fault.Line, filetext.Cure, "this line is not UTF-8 text")
	}
	text = strings.TrimSuffix(text, "\x1a") // DOS's end-of-file mark
	if i := strings.IndexFunc(text, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }); i >= 0 {
		return "", f.errorf(1+strings.Count(text[:i], "\n"), "save the file as UTF-8 text",
			"the control character %U is not allowed", text[i])
	}
	if json.Valid([]byte(text)) {
		// JSON may be indented with tabs, which YAML forbids, and holds none inside its strings.
		text = strings.ReplaceAll(text, "\t", " ")
	}
	return text, nil
}
