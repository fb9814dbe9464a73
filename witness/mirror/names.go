package mirror

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const maxNameLength = 40

var (
	camelHump = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	unsafeRun = regexp.MustCompile(`[^a-z0-9_]+`)
)

// Names maps page names to safe ones. A name, once given, never comes to mean another tool. Its zero value is ready.
type Names struct {
	safe     map[string]string
	original map[string]string
	reserved []string
}

// Reserve keeps names from being given to a page's tools.
func (n *Names) Reserve(names ...string) { n.reserved = append(n.reserved, names...) }

// Of returns the safe name of a page's tool.
func (n *Names) Of(pageName string) string {
	if name, ok := n.safe[pageName]; ok {
		return name
	}
	if n.safe == nil {
		n.safe, n.original = map[string]string{}, map[string]string{}
	}
	stem := unsafeRun.ReplaceAllString(strings.ToLower(camelHump.ReplaceAllString(pageName, "${1}_$2")), "_")
	if stem == "" || stem[0] < 'a' || slices.Contains(n.reserved, stem) {
		stem = "page_" + stem
	}
	name := stem[:min(len(stem), maxNameLength)]
	for i := 2; n.original[name] != "" || slices.Contains(n.reserved, name); i++ {
		suffix := "_" + strconv.Itoa(i)
		name = stem[:min(len(stem), maxNameLength-len(suffix))] + suffix
	}
	n.safe[pageName], n.original[name] = name, pageName
	return name
}

// Original returns the page's name for a safe one.
func (n *Names) Original(name string) (string, bool) {
	pageName, ok := n.original[name]
	return pageName, ok
}
