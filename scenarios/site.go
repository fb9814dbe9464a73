package scenarios

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crosscheck/scenarios/practice"
	"crosscheck/witness/escape"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

const (
	practicePrefix = "practice:"
	siteHint       = "give a URL such as http://localhost:3000, a folder, an .html file, or practice:store"
)

var (
	domainName  = regexp.MustCompile(`^([\pL\d_-]+\.)+\pL[\pL\d-]+$`)
	urlScheme   = regexp.MustCompile(`^[\w+.-]*://`)
	urlPassword = regexp.MustCompile(`^((?:\w+://)?[^/:@]*):[^/?#]+@`)
)

func readSite(s *Scenario, n *node) error {
	if s.Site.Label != "" { // --site wins, even over a folder or variable that is missing here
		return nil
	}
	if n.IsMapping() {
		return readFolderSite(s, n)
	}
	text, err := n.Text()
	if err != nil {
		return err
	}
	dir, err := folderOf(s, n)
	if err != nil {
		return err
	}
	if s.Site, err = parseSite(text, dir); err != nil {
		return n.Rejected("a site", err, problem.Hint(err))
	}
	if text != n.Written() {
		s.Site.Label = n.Written()
	}
	return nil
}

// parseSite reads a URL, a practice site, or a folder or page whose path may start from dir.
func parseSite(text, dir string) (site Site, err error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		err = problem.New(errors.New("the site is empty"), siteHint)
	case isPractice(text):
		site, err = practiceSite(strings.TrimPrefix(text, practicePrefix))
	case strings.HasPrefix(strings.ToLower(text), "file:/"):
		site, err = fileURLSite(text)
	case urlScheme.MatchString(text):
		site.URL, err = webAddress(text)
	default:
		site, err = pathOrHostSite(text, dir)
	}
	site.Label = withoutPassword(text)
	return site, err
}

func isPractice(text string) bool { return strings.HasPrefix(text, practicePrefix) }

func isPage(path string) bool {
	return slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(path)))
}

func withoutPassword(text string) string { return urlPassword.ReplaceAllString(text, "$1@") }

// cutQuery splits text before its query or fragment.
func cutQuery(text string) (path, rest string) {
	if i := strings.IndexAny(text, "?#"); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

func practiceSite(text string) (Site, error) {
	name, page := cutQuery(text)
	name = strings.Trim(name, "/ ")
	return Site{Practice: name, Page: page}, practice.Check(name, page)
}

func webAddress(text string) (string, error) {
	shown := escape.Line(withoutPassword(text))
	address, err := url.Parse(text)
	switch {
	case err != nil, address.Hostname() == "":
		return "", problem.New(fmt.Errorf("%s is not a valid URL", shown), "write it like http://localhost:3000/shop")
	case address.Scheme != "http" && address.Scheme != "https":
		return "", problem.New(fmt.Errorf("%s is not a web address", shown), "start it with http:// or https://")
	}
	if port, err := strconv.ParseUint(address.Port(), 10, 16); address.Port() != "" && (err != nil || port == 0) {
		return "", problem.New(fmt.Errorf("%s has no valid port", shown), "a port is a number from 1 to 65535")
	}
	if err := origin.CheckPort(text, shown); err != nil {
		return "", err
	}
	return address.Scheme + text[len(address.Scheme):], nil
}

func fileURLSite(text string) (Site, error) {
	address, err := url.Parse(text)
	if err != nil || address.Host != "" && address.Host != "localhost" {
		return Site{}, problem.New(fmt.Errorf("%s is not the URL of a local file", escape.Line(text)),
			"write three slashes, as in file:///home/me/site, or just the path")
	}
	path := address.Path
	if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" {
		path = drive
	}
	_, rest := cutQuery(text)
	return localSite(path, filepath.Clean(path), rest)
}

// pathOrHostSite reads text that has no scheme. What exists on disk wins over a host name.
func pathOrHostSite(text, dir string) (Site, error) {
	path, rest := cutQuery(text)
	if exists(absolute(text, dir)) {
		path, rest = text, ""
	}
	full := absolute(path, dir)
	if scheme := impliedScheme(text); scheme != "" && !exists(full) {
		address, err := webAddress(scheme + "://" + text)
		return Site{URL: address}, err
	}
	return localSite(path, full, rest)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func absolute(path, dir string) string {
	if below, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, below)
		}
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// impliedScheme returns the scheme that a pasted address left out, or "" for text that is no address.
func impliedScheme(text string) string {
	address, err := url.Parse("//" + text)
	if err != nil {
		return ""
	}
	host := strings.ToLower(address.Hostname())
	switch {
	case host == "", isPage(host):
		return ""
	case address.Port() == "443":
		return "https"
	case address.Port() != "", host == "localhost", strings.HasSuffix(host, ".localhost"), net.ParseIP(host) != nil:
		return "http"
	case domainName.MatchString(host):
		return "https"
	}
	return ""
}

func localSite(written, path, query string) (Site, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Site{}, missing(withoutPassword(written), path)
	case err != nil:
		return Site{}, problem.New(fmt.Errorf("cannot read %s: %w", escape.Line(written), errors.Unwrap(err)), siteHint)
	case info.IsDir():
		return Site{Dir: path, Page: query}, nil
	case !isPage(path):
		return Site{}, problem.New(fmt.Errorf("%s is neither a folder nor an .html file", escape.Line(written)),
			siteHint)
	}
	return Site{Dir: filepath.Dir(path), Page: url.PathEscape(filepath.Base(path)) + query}, nil
}
