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
)

var (
	// An odd space is text to YAML, so it does harm where a plain space was meant: at an edge, or after : or -.
	oddSpace = regexp.MustCompile(
		`(?:^-?|:)([^\P{Zs} ]|[\x{200b}\x{2060}\x{feff}])|([^\P{Zs} ]|[\x{200b}\x{2060}\x{feff}])$`)
	curlyQuote    = regexp.MustCompile(`^[“”„‘’]`)
	tabIndent     = regexp.MustCompile(`^ *\t\s*[^\s#]`)
	innerTab      = regexp.MustCompile(`\S *\t[ \t]*\S`)
	commentedOut  = regexp.MustCompile(`[:,\[-]\s+#[^\s#]`)
	unquotedEnv   = regexp.MustCompile(`[{\[].*[:,\[]\s*[^"'\s]*\$\{`)
	unquotedIndex = regexp.MustCompile(`[{\[].*\w\[`)
)

// vet refuses what the parser would be slow on, and the slips that it would silently read as something else.
func (f *File) vet(tokens token.Tokens) error {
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
		if err := f.vetToken(t); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) vetToken(t *token.Token) error {
	line := t.Position.Line
	switch {
	case (t.Type == token.StringType || t.Type == token.DoubleQuoteType) && innerTab.MatchString(strings.TrimSpace(t.Origin)):
		// The library drops such a tab, or the text after it.
		return f.errorf(line, `use a space, or write \t inside "double quotes"`, "there is a tab inside this text")
	case t.Type == token.SequenceEntryType && isEmptyItem(t):
		// The library would make the next key its content.
		return f.errorf(line, "remove the dash, or indent what belongs to it", "nothing follows this dash")
	case t.Type == token.StringType:
		return f.vetPlain(t.Value, line)
	}
	return nil
}

func isEmptyItem(dash *token.Token) bool {
	next := dash.Next
	for next != nil && next.Type == token.CommentType {
		next = next.Next
	}
	return next == nil || next.Position.Line > dash.Position.Line && next.Position.Column <= dash.Position.Column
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
	case strings.HasPrefix(text, "```"):
		return f.errorf(line, "remove the lines that start with ```", "this is a Markdown code fence, not YAML")
	case strings.Contains(message, "tab character"):
		hint = "use spaces in place of tabs"
	case strings.Contains(message, "escape"):
		hint = `a backslash is special in "double quotes"; use 'single quotes' for patterns and Windows paths`
	case unquotedEnv.MatchString(text):
		hint = `inside { } or [ ], put it in quotes: "${env:NAME}"`
	case unquotedIndex.MatchString(text):
		hint = `inside { } or [ ], put a path or selector that has brackets in quotes: "cart.items[0].name"`
	}
	return f.errorf(line, hint, "this is not valid YAML: %s", escape.Clip(message, 120))
}
