package render

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the page and its style
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/report"
	"crosscheck/witness/trials"
)

const htmlCharacters = 2000

var (
	//go:embed page.html
	page string
	//go:embed style.css
	style string
)

// htmlPage is one file that runs no script and loads nothing. The runs that did not pass come first and open, with
// their screenshots.
func htmlPage(document report.Document) ([]byte, error) {
	// A browser drops carriage returns before it hashes the style.
	css := strings.ReplaceAll(style, "\r", "")
	digest := sha256.Sum256([]byte(css))
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"text":     func(v any) string { return escape.Line(escape.Clip(fmt.Sprint(v), htmlCharacters)) },
		"headline": report.Headline,
		"where":    report.Where,
		"remarks":  trials.Remarks,
		"words":    func(o witness.Outcome) string { return strings.ReplaceAll(string(o), "_", " ") },
		"png": func(image []byte) template.URL {
			return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(image))
		},
	}).Parse(page)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = parsed.Execute(&out, struct {
		report.Document
		Style     template.CSS
		StyleHash string
	}{document, template.CSS(css), base64.StdEncoding.EncodeToString(digest[:])})
	return out.Bytes(), err
}
