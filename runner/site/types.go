package site

import (
	"io"
	"path"
	"strings"
	"unicode/utf8"
)

// Browsers refuse these under a wrong type, and the system's own table differs from machine to machine.
var contentTypes = map[string]string{
	".html":        "text/html",
	".htm":         "text/html",
	".css":         "text/css",
	".js":          "text/javascript",
	".mjs":         "text/javascript",
	".cjs":         "text/javascript",
	".json":        "application/json",
	".map":         "application/json",
	".webmanifest": "application/manifest+json",
	".wasm":        "application/wasm",
	".svg":         "image/svg+xml",
	".woff2":       "font/woff2",
}

const charsetSample = 1 << 20

// contentType returns "" for a file that net/http can be left to name. Text that is not UTF-8 gets no charset,
// so that its own declaration counts.
func contentType(name string, file io.ReaderAt) string {
	kind := contentTypes[strings.ToLower(path.Ext(name))]
	if !strings.HasPrefix(kind, "text/") {
		return kind
	}
	sample, _ := io.ReadAll(io.NewSectionReader(file, 0, charsetSample)) // serving the file meets the same error
	if len(sample) == charsetSample || utf8.Valid(sample) {
		return kind + "; charset=utf-8"
	}
	return kind
}
