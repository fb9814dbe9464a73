package scenarios

import (
	"regexp"
	"strings"

	"crosscheck/witness/problem"
)

var webScheme = regexp.MustCompile(`^(?i)https?://`)

// MovedTo returns the site that takes this one's place. A bare origin keeps a URL's path, query and fragment.
func (s Site) MovedTo(other Site) Site {
	if s.URL != "" && other.URL != "" && afterOrigin(other.URL) == "" {
		other.URL += afterOrigin(s.URL)
		other.Label += afterOrigin(s.Label)
	}
	return other
}

func afterOrigin(address string) string {
	address = urlScheme.ReplaceAllString(address, "")
	if i := strings.IndexAny(address, "/?#"); i >= 0 {
		return address[i:]
	}
	return ""
}

// keepPath gives a bare --site the path that the file writes. A variable in the file's host is not read, so it may be unset.
func keepPath(s *Scenario, n *node) error {
	if n == nil || s.Site.URL == "" || afterOrigin(s.Site.URL) != "" {
		return nil
	}
	written := strings.TrimSpace(n.Written())
	if !webScheme.MatchString(written) && !isPastedAddress(s, n, written) {
		return nil
	}
	own := Site{URL: written, Label: written}
	if strings.Contains(afterOrigin(written), "${") {
		text, err := n.Text()
		if err != nil {
			return err
		}
		own.URL = strings.TrimSpace(text)
	}
	s.Site = own.MovedTo(s.Site)
	if _, err := webAddress(s.Site.URL); err != nil {
		return n.Rejected("a site", err, problem.Hint(err))
	}
	return nil
}

func isPastedAddress(s *Scenario, n *node, written string) bool {
	dir, err := folderOf(s, n)
	if err != nil {
		return false
	}
	site, err := parseSite(written, dir)
	return err == nil && site.URL != ""
}
