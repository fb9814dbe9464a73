package examples

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeSpan    = regexp.MustCompile("`[^`]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)|\b(?:src|href)="([^"]+)"`)
	heading     = regexp.MustCompile(`^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func TestLinksResolve(t *testing.T) {
	all, found := pages(t), 0
	for _, p := range all {
		for _, line := range p.prose {
			for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
				if target := match[1] + match[2]; !strings.Contains(target, ":") {
					found++
					if err := resolve(all, p.name, target); err != nil {
						t.Errorf("%s links to %s: %v", p.name, target, err)
					}
				}
			}
		}
	}
	atLeast(t, 50, found)
}

func resolve(all []page, from, target string) error {
	file, anchor, _ := strings.Cut(target, "#")
	if file != "" {
		from = path.Join(path.Dir(from), file)
	}
	if _, err := os.Stat(path.Join(root, from)); err != nil || anchor == "" {
		return err
	}
	if !slices.ContainsFunc(all, func(p page) bool { return p.name == from && p.anchors()[anchor] }) {
		return fmt.Errorf("%s has no such heading", from)
	}
	return nil
}

// anchors names the headings as GitHub does.
func (p page) anchors() map[string]bool {
	anchors := map[string]bool{}
	for _, line := range p.prose {
		if match := heading.FindStringSubmatch(line); match != nil {
			first := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
			name := first
			for n := 1; anchors[name]; n++ {
				name = fmt.Sprintf("%s-%d", first, n)
			}
			anchors[name] = true
		}
	}
	return anchors
}

func TestBrokenLinksAreNoticed(t *testing.T) {
	all := pages(t)
	for _, target := range []string{"none.md", "install.md#none", "#none"} {
		if resolve(all, "docs/ci.md", target) == nil {
			t.Errorf("%s resolves", target)
		}
	}
}
