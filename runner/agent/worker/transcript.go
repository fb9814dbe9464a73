package worker

import (
	"bytes"
	"strings"
)

const (
	keptBytes = 16 << 10
	saidLines = 500
)

// transcript passes on a command's first lines and keeps its last, however much it prints.
type transcript struct {
	say  func(string)
	said int
	line []byte
	tail []byte
}

func (t *transcript) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		t.line = append(t.line, piece[:min(len(piece), keptBytes-len(t.line))]...)
		if piece[len(piece)-1] == '\n' {
			t.endLine()
		}
	}
	t.tail = append(t.tail, data...)
	t.tail = t.tail[max(0, len(t.tail)-keptBytes):]
	return len(data), nil
}

func (t *transcript) endLine() {
	if t.said++; t.said <= saidLines {
		t.say(strings.TrimRight(strings.ToValidUTF8(string(t.line), ""), "\r\n"))
	}
	t.line = t.line[:0]
}

// end passes on an unfinished line, and returns what was kept.
func (t *transcript) end() string {
	t.endLine()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.tail), ""))
}
