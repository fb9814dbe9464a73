package yamlnode

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/token"

	"crosscheck/witness/escape"
)

const (
	syntaxHint  = "check the indentation, and put quotes around text that holds any of : # , [ ] { }"
	commentHint = `put the value in quotes, as in "#cart-count": an unquoted # starts a comment`
	tabHint     = "indent with spaces"
	// No node takes more tokens than this: a key, a colon, an anchor, a tag, brackets, a comma and a comment.
	maxTokens = 8 * MaxNodes
)

var (
	// An odd space is text to YAML, so it does harm where a plain space was meant: at an edge, or after : or -.
	oddSpace      = regexp.MustCompile(`(?:^-?|:)([^\P{Zs} ]|[\x{200b}\x{2060}\x{feff}])|([^\P{Zs} ]|[\x{200b}\x{2060}\x{feff}])$`)
	curlyQuote    = regexp.MustCompile(`^[“”„‘’]`)
	tabIndent     = regexp.MustCompile(`^ *\t\s*[^\s#]`)
	commentedOut  = regexp.MustCompile(`[:,\[-]\s+#[^\s#]`)
	unquotedEnv   = regexp.MustCompile(`[{\[].*[:,\[]\s*[^"'\s]*\$\{`)
	unquotedIndex = regexp.MustCompile(`[{\[].*\w\[`)
)

// vet refuses what the parser would be slow on, and the slips that it would silently read as something else.
func (f *File) vet(tokens token.Tokens) error {
	if len(tokens) > maxTokens {
		return f.errorf(tokens[maxTokens].Position.Line, splitFile, "the file holds more than %d values", MaxNodes)
	}
	var (
		shape          shape
		started, ended bool
	)
	for _, t := range tokens {
		line := t.Position.Line
		switch {
		case t.Type == token.CommentType, strings.HasPrefix(f.line(line), "%"):
			continue
		case t.Type == token.DocumentHeaderType, t.Type == token.DocumentEndType:
			ended = started
			continue
		case ended:
			return f.errorf(line, "keep one scenario in each file, and run their folder", "a second YAML document starts here")
		}
		started = true
		if excess := shape.add(t); excess != "" {
			return f.errorf(line, "flatten or shorten the data", "%s", excess)
		}
		if t.PreviousType() == token.LiteralType || t.PreviousType() == token.FoldedType {
			continue
		}
		if shape.flow == 0 && t.Type == token.MappingValueType && tabIndent.MatchString(f.line(line)) {
			return f.errorf(line, tabHint, "this line is indented with a tab, which YAML does not allow")
		}
		if t.Type == token.StringType {
			if err := f.vetPlain(t.Value, line); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *File) vetPlain(text string, line int) error {
	if found := oddSpace.FindStringSubmatch(text); found != nil {
		return f.errorf(line, "type a plain space in its place, or put the text in quotes if it belongs there",
			"there is a non-breaking or invisible space (%U) here", []rune(found[1] + found[2])[0])
	}
	if quote := curlyQuote.FindString(text); quote != "" {
		return f.errorf(line, `use straight quotes ("), around the curly ones if they belong to the text`,
			"the curly quote %s does not quote anything in YAML", quote)
	}
	return nil
}

// syntaxError names the likely cause, which the parser's own message seldom does.
func (f *File) syntaxError(line int, message string) error {
	for _, near := range []int{line, line - 1} {
		switch text := f.line(near); {
		case tabIndent.MatchString(text):
			return f.errorf(near, tabHint, "this line is indented with a tab, which YAML does not allow")
		case commentedOut.MatchString(text) && strings.ContainsAny(text, "{["):
			return f.errorf(near, commentHint, "the rest of this line, from #, is a comment")
		}
	}
	hint := syntaxHint
	switch text := f.line(line); {
	case strings.Contains(message, "escape"):
		hint = `a backslash is special in "double quotes"; use 'single quotes' for patterns and Windows paths`
	case unquotedEnv.MatchString(text):
		hint = `inside { } or [ ], put it in quotes: "${env:NAME}"`
	case unquotedIndex.MatchString(text):
		hint = `inside { } or [ ], put a path or selector that has brackets in quotes: "cart.items[0].name"`
	}
	return f.errorf(line, hint, "this is not valid YAML: %s", escape.Clip(message, 120))
}
