package scenarios

import (
	"path"

	"crosscheck/scenarios/yamlnode"
)

const folderExample = "site: {dir: dist, path: /app/, spa: true}"

// readFolderSite reads the long form of a folder.
func readFolderSite(s *Scenario, n *node) error {
	if n.Get("dir") == nil {
		return n.Errorf("write it like "+folderExample+", or give a URL as plain text", `the site has no "dir"`)
	}
	return yamlnode.Table[*Scenario]{What: "a site", Example: folderExample, Keys: []yamlnode.Key[*Scenario]{
		{Name: "dir", Read: func(s *Scenario, n *node) error {
			if err := readSite(s, n); err != nil || s.Site.Dir != "" {
				return err
			}
			return n.Expected("a folder", "build the site first, or check the path")
		}},
		{Name: "path", Read: func(s *Scenario, n *node) error {
			mount, err := n.Text()
			if s.Site.Mount = path.Clean("/" + mount); s.Site.Mount == "/" {
				s.Site.Mount = ""
			}
			return err
		}},
		{Name: "spa", Read: func(s *Scenario, n *node) (err error) { s.Site.SPA, err = n.Bool(); return err }},
	}}.Decode(n, s)
}
