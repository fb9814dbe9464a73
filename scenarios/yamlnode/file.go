// Package yamlnode reads a YAML file into nodes that know their line, and decodes them with errors that name it. Start
// with Parse, and decode each mapping with a Table.
package yamlnode

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

// The limits of a file. Depth and nodes are counted with aliases expanded.
const (
	MaxBytes = 1 << 20
	MaxDepth = 64
	MaxNodes = 20_000
	MaxKeys  = 2_000
)

const splitFile = "split it into several smaller files"

// File is one YAML document.
type File struct {
	Root *Node
	// Verbatim, if set, protects what was escaped or came from the environment from being filled in later.
	Verbatim func(text string) string
	// OnDisk says that the source is a file with this very text, so that its lines can be pointed at.
	OnDisk bool

	source  string
	lines   []string
	env     func(string) (string, bool)
	secrets []string
}

// Parse reads the one document in data. Errors start with source, and env looks up ${env:NAME}.
func Parse(data []byte, source string, env func(string) (string, bool)) (*File, error) {
	f := &File{source: source, env: env}
	if len(data) > MaxBytes {
		return nil, f.errorf(1, splitFile, "the file is larger than 1 MB")
	}
	text, err := f.decode(data)
	if err != nil {
		return nil, err
	}
	if err := f.vetJSON(text); err != nil {
		return nil, err
	}
	f.lines = strings.Split(text, "\n")
	body, err := f.document(text)
	if err != nil {
		return nil, err
	}
	b := builder{file: f, anchors: map[string]*Node{}}
	if f.Root, err = b.build(body, "the file", 1); err != nil {
		return nil, err
	}
	return f, nil
}

// Secrets returns the values that ${env:NAME} has brought into the nodes read so far.
func (f *File) Secrets() []string { return f.secrets }

// document returns the file's only document, or nil for an empty file.
func (f *File) document(text string) (body ast.Node, err error) {
	defer func() {
		// The YAML library indexes past the end of some malformed input.
		if recover() != nil {
			body, err = nil, f.errorf(1, syntaxHint, "the file is not valid YAML")
		}
	}()
	tokens := lexer.Tokenize(text)
	if err := f.vet(tokens); err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
			return nil, f.syntaxError(syntax.GetToken().Position.Line, syntax.GetMessage())
		}
		return nil, f.syntaxError(1, err.Error())
	}
	for _, doc := range parsed.Docs {
		if doc.Body != nil && doc.Body.Type() != ast.DirectiveType {
			return doc.Body, nil
		}
	}
	return nil, nil
}

func (f *File) line(number int) string {
	if number < 1 || number > len(f.lines) {
		return ""
	}
	return f.lines[number-1]
}

func (f *File) errorf(line int, hint, format string, args ...any) error {
	err := problem.New(fmt.Errorf("%s:%d: %s", escape.Line(f.source), line, escape.Line(fmt.Sprintf(format, args...))),
		escape.Line(hint))
	return witness.ErrorAt(witness.Location{File: f.source, Line: line}, err)
}
