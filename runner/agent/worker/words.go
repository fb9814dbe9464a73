package worker

import (
	"errors"
	"strings"
	"unicode"

	"crosscheck/witness/problem"
)

// splitWords splits a line by a shell's quotes and backslashes, and expands nothing.
// The go-shlex module would drop an empty word, as in --tools "".
func splitWords(line string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote rune
	var started, escaped bool
	for _, r := range line + " " {
		switch {
		case escaped:
			if quote == '"' && !strings.ContainsRune("\"\\$`", r) {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'':
			started, escaped = true, true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			started, quote = true, r
		case quote != 0 || !unicode.IsSpace(r):
			started = true
			word.WriteRune(r)
		case started:
			words, started = append(words, word.String()), false
			word.Reset()
		}
	}
	if started {
		return nil, problem.New(errors.New("the command ends inside a quote or after a backslash"),
			"close it, as you would in a shell")
	}
	return words, nil
}
