// Package markdown writes GitHub-flavoured Markdown in which untrusted text stays text: it cannot become
// HTML, a link, an image, a mention or a new cell, row or block.
package markdown

import (
	"fmt"
	"regexp"
	"strings"

	"crosscheck/witness/escape"
)

// Inline is one line of safe Markdown. The zero Inline is empty.
type Inline struct{ source string }

// String returns the Markdown.
func (i Inline) String() string { return i.source }

var (
	plainWord = regexp.MustCompile(`^([("']?[\pL\pN]+([-'’/][\pL\pN]+|[.,:][0-9]+)*%?[)"']?[.,;:!?]?|[→…])$`)
	// These words look plain, and still become links.
	linkingWord = regexp.MustCompile(`(?i)www\.|gh-[0-9]`)
	listMarker  = regexp.MustCompile(`^[0-9]+[.)]$`)
	backticks   = regexp.MustCompile("`+")
)

// Text is prose. Any word that is not plainly harmless goes in a code span, because a backslash
// stops neither GitHub's mentions nor every renderer's bare links.
func Text(text string) Inline {
	var words, odd []string
	flush := func() {
		if len(odd) > 0 {
			words, odd = append(words, span(strings.Join(odd, " "))), nil
		}
	}
	fields := strings.Fields(escape.Line(text))
	// What the writer put between backticks stays in one span, and so does JSON.
	seen, total, depth := 0, strings.Count(text, "`"), 0
	for i, word := range fields {
		quoted := seen%2 == 1 && seen < total || depth > 0
		depth = max(0, depth+strings.Count(word, "{")+strings.Count(word, "[")-strings.Count(word, "}")-strings.Count(word, "]"))
		seen += strings.Count(word, "`")
		if quoted || !plainWord.MatchString(word) || linkingWord.MatchString(word) || i == 0 && listMarker.MatchString(word) {
			odd = append(odd, word)
			continue
		}
		flush()
		words = append(words, word)
	}
	flush()
	return Inline{strings.Join(words, " ")}
}

// Code is text in one code span, for names, values and log lines.
func Code[T ~string](text T) Inline {
	if strings.Trim(string(text), " ") == "" {
		return Inline{}
	}
	return Inline{span(escape.Line(string(text)))}
}

func span(text string) string {
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	// Renderers give up on long fences, and a line that starts with three backticks looks like a block.
	if len(fence) > 2 {
		text, fence = strings.ReplaceAll(text, "`", `\x60`), "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Format fills each %s of a trusted format, which must keep its parts from touching one another.
func Format(format string, parts ...Inline) Inline {
	args := make([]any, len(parts))
	for i, part := range parts {
		args[i] = part
	}
	return Inline{fmt.Sprintf(format, args...)}
}

// Join puts a trusted separator between the parts that are not empty.
func Join(separator string, parts ...Inline) Inline {
	var sources []string
	for _, part := range parts {
		if part.source != "" {
			sources = append(sources, part.source)
		}
	}
	return Inline{strings.Join(sources, separator)}
}
