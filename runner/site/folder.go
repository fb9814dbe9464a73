package site

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

const indexPage = "index.html"

// folder serves the regular files below a directory, whose path has no symbolic links.
type folder string

// openFolder makes sure that there is a first page to open.
func openFolder(dir, page string) (folder, error) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", problem.New(fmt.Errorf("cannot serve %s: %w", escape.Line(dir), errors.Unwrap(err)),
			"check the path of the site")
	}
	f := folder(resolved)
	first, err := url.Parse("/" + strings.TrimPrefix(page, "/"))
	if err != nil {
		return "", problem.New(fmt.Errorf("%q is not a page", page), "check the path of the site")
	}
	name := fileName(first.Path)
	file, err := f.open(name)
	if errors.Is(err, errIsFolder) {
		return f, nil
	}
	if err != nil {
		return "", problem.New(fmt.Errorf("%s has no %s that can be served", escape.Line(dir), escape.Line(name)),
			f.suggestPage(dir))
	}
	return f, file.Close()
}

func (f folder) suggestPage(dir string) string {
	for _, pattern := range []string{"*.html", "*/" + indexPage} {
		pages, _ := fs.Glob(os.DirFS(string(f)), pattern) // the patterns are well formed
		for _, page := range pages {
			if file, err := f.open(page); err == nil {
				_ = file.Close()
				return "name the page to open, such as " + escape.Line(filepath.Join(dir, page))
			}
		}
	}
	return "name the folder that holds the built site; hidden files and links that leave it are not served"
}

func (f folder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "A folder can only be read.", http.StatusMethodNotAllowed)
		return
	}
	name := fileName(r.URL.Path)
	file, err := f.open(name)
	if errors.Is(err, errIsFolder) { // its page's relative links need the slash
		http.Redirect(w, r, (&url.URL{Path: mountOf(r) + "/" + name + "/", RawQuery: r.URL.RawQuery}).String(), http.StatusFound)
		return
	}
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	if kind := contentType(name, file); kind != "" {
		w.Header().Set("Content-Type", kind)
	}
	http.ServeContent(w, r, name, time.Time{}, file)
}

// mountOf returns the prefix that has been stripped from a request's path.
func mountOf(r *http.Request) string {
	whole, err := url.ParseRequestURI(r.RequestURI)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(whole.Path, r.URL.Path)
}

// withFallback serves the first page for a navigation to any page that the folder lacks, as a single-page app needs.
// Other requests still fail, so that an observer does not take the page for data.
func (f folder) withFallback() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if file, err := f.open(fileName(r.URL.Path)); err == nil {
			_ = file.Close()
		} else if !errors.Is(err, errIsFolder) && strings.Contains(r.Header.Get("Accept"), "text/html") {
			r.URL.Path = "/"
		}
		f.ServeHTTP(w, r)
	})
}

// fileName returns the file that a URL's path asks for, relative to the folder.
func fileName(urlPath string) string {
	name := strings.TrimPrefix(path.Clean("/"+urlPath), "/")
	if name == "" || strings.HasSuffix(urlPath, "/") {
		return path.Join(name, indexPage)
	}
	return name
}

var errIsFolder = errors.New("is a folder")

// open refuses what is hidden or outside the folder, both by its name and by where its links lead.
func (f folder) open(name string) (*os.File, error) {
	resolved, err := filepath.EvalSymlinks(filepath.Join(string(f), name))
	if err != nil {
		return nil, err
	}
	target, err := filepath.Rel(string(f), resolved)
	if err != nil || hidden(name) || hidden(target) {
		return nil, fs.ErrNotExist
	}
	info, err := os.Stat(resolved)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir() && path.Base(name) != indexPage:
		return nil, errIsFolder
	case !info.Mode().IsRegular(): // opening a pipe would block
		return nil, fs.ErrNotExist
	}
	return os.OpenInRoot(string(f), target)
}

// hidden reports whether any part of a path starts with a dot, as ".." does too.
func hidden(name string) bool { return strings.Contains("/"+filepath.ToSlash(name), "/.") }
