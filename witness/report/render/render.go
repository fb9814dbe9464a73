// Package render writes a report.Document for people and for CI servers. Pick a Format from Formats, or by its name
// with Named, and call its Render. Annotations and MarkdownWithin are for a job of GitHub Actions.
package render

import (
	"fmt"
	"strings"

	"crosscheck/witness/report"
	"crosscheck/witness/value"
)

// Format is one kind of report file.
type Format struct {
	// Name is the format's flag, and what an agent asks for.
	Name string
	// Ending is that of a file which Crosscheck names itself.
	Ending string
	// FlagHelp describes the flag. A format without it has no flag that names a file.
	FlagHelp string
	Render   func(report.Document) ([]byte, error)
}

// The formats.
var (
	Markdown = Format{"markdown", ".md", "write a report for a pull request to this `file`", markdownComment}
	JUnit    = Format{"junit", ".xml", "write JUnit XML to this `file`", junitXML}
	HTML     = Format{"html", ".html", "write a self-contained page, with screenshots, to this `file`", htmlPage}
	JSON     = Format{"json", ".json", "", indentedJSON}

	// Formats lists them all. One that is added here gets its flag, and agents can ask for it.
	Formats = []Format{Markdown, JUnit, HTML, JSON}
)

// Named returns the format with that name. Its error lists the names.
func Named(name string) (Format, error) {
	var names []string
	for _, format := range Formats {
		if format.Name == name {
			return format, nil
		}
		names = append(names, format.Name)
	}
	last := len(names) - 1
	return Format{}, fmt.Errorf("there is no format %q; choose %s or %s",
		name, strings.Join(names[:last], ", "), names[last])
}

func indentedJSON(document report.Document) ([]byte, error) {
	encoded, err := value.From(document)
	return []byte(encoded.Indented() + "\n"), err
}
