package yamlnode

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"
)

var lastWord = regexp.MustCompile(`\w*$`)

// vetJSON refuses a .json file that is not JSON. As YAML it might mean something else: NaN would be text.
func (f *File) vetJSON(text string) error {
	if !strings.EqualFold(filepath.Ext(f.source), ".json") || strings.TrimSpace(text) == "" {
		return nil
	}
	syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !broken {
		return nil
	}
	at := min(max(int(syntax.Offset)-1, 0), len(text)-1)
	cause, hint := jsonCause(text[:at], text[at:], syntax.Error())
	return f.errorf(1+strings.Count(text[:at], "\n"), hint, "this is not valid JSON: %s", cause)
}

// jsonCause names the slip at the start of rest.
func jsonCause(before, rest, message string) (cause, hint string) {
	word := lastWord.FindString(before[max(0, len(before)-len("null")):]) + rest
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case strings.Contains(message, "unexpected end"):
		return "the file ends too soon", "close each bracket and quote"
	case strings.Contains(message, "in string"):
		return message, `close the quote; inside text write \n, \t and \\`
	case strings.HasPrefix(rest, "```"):
		return "it has a Markdown code fence", "remove the lines that start with ```"
	case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "/*"), first == '#':
		return "JSON has no comments", "remove the comment"
	case strings.HasPrefix(word, "NaN"), strings.HasPrefix(word, "nan"), strings.HasPrefix(word, "Infinity"):
		return "JSON has no NaN or Infinity", "write a number or null, or put it in quotes if it is text"
	case (first == '}' || first == ']') && strings.HasSuffix(strings.TrimSpace(before), ","):
		return "a comma comes before the closing " + string(first), "remove the comma after the last item"
	case strings.ContainsRune("'“”„‘’", first):
		return string(first) + " does not quote anything in JSON", `use straight double quotes (")`
	default:
		return message, "check the commas and quotes; if the file is YAML, end its name with .yaml"
	}
}
