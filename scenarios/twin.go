package scenarios

import (
	"strings"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness/problem"
)

// For returns the twin with its variables filled in. It is nil for no twin.
func (t *Twin) For(v ForkVars) *Twin {
	if t == nil {
		return nil
	}
	filled := *t
	filled.Site.Label, filled.Site.URL, filled.Site.Page = v.fill(t.Site.Label), v.fill(t.Site.URL), v.fill(t.Site.Page)
	filled.Start, filled.Stop, filled.Origins = v.fillEach(t.Start), v.fillEach(t.Stop), v.fillEach(t.Origins)
	filled.Sources = t.Sources.filled(v)
	return &filled
}

// Fixed reports whether the twin is a URL with no variable, which serves one fork at a time.
func (t *Twin) Fixed() bool {
	return t != nil && t.Site.URL != "" && !forkVariable.MatchString(t.Site.URL)
}

var twinTable = yamlnode.Table[*Scenario]{
	What:    "a fork section",
	Example: `fork: {url: "http://localhost:${fork.port}", start: [./twin, "${fork.port}"]}`,
	Keys: []yamlnode.Key[*Scenario]{
		{Name: "url", Read: readTwinSite},
		{Name: "start", Read: func(s *Scenario, n *node) (err error) { s.Twin.Start, err = readArgv(n, true); return err }},
		{Name: "stop", Read: func(s *Scenario, n *node) (err error) { s.Twin.Stop, err = readArgv(n, true); return err }},
		{Name: "sources", Read: func(s *Scenario, n *node) (err error) {
			s.Twin.Sources, err = readSources(n, true)
			return err
		}},
		{Name: "origins", Read: readOrigins},
		{Name: "same_login", Read: func(s *Scenario, n *node) (err error) { s.Twin.SameLogin, err = n.Bool(); return err }},
		{Name: "replay", Read: func(s *Scenario, n *node) error {
			replay, err := n.Bool()
			s.Twin.SkipReplay = !replay
			return err
		}},
	},
}

func readTwin(s *Scenario, n *node) (err error) {
	s.Twin = &Twin{}
	if n.IsMapping() || n.IsList() || n.IsNull() {
		err = twinTable.Decode(n, s)
	} else {
		err = readTwinSite(s, n)
	}
	switch {
	case err != nil:
		return err
	case s.Twin.Site.Label == "":
		return n.Errorf("write it like "+twinTable.Example, `the fork section has no "url"`)
	case s.Twin.Start == nil && strings.Contains(s.Twin.Site.URL, portVariable):
		return n.Errorf("add a start command that is given the port", "nothing starts a twin on %s", portVariable)
	}
	return nil
}

func readTwinSite(s *Scenario, n *node) error {
	text, err := readTemplate(n, true)
	if err != nil {
		return err
	}
	text = strings.TrimSpace(text)
	site, err := parseSite(sampleVars.fill(text), s.Dir)
	path, query := cutQuery(text)
	switch {
	case err != nil:
		return n.Rejected("a site", err, problem.Hint(err))
	case site.URL != "":
		site.URL = withSchemeOf(site.URL, text)
	case forkVariable.MatchString(path):
		return n.Errorf("put the variable in the query, or give a URL",
			"the name of a folder or practice site cannot hold a variable")
	case forkVariable.MatchString(query):
		page, _ := cutQuery(site.Page)
		site.Page = page + query
	}
	site.Label = withoutPassword(n.Written())
	s.Twin.Site = site
	return nil
}

func readOrigins(s *Scenario, n *node) error {
	for _, item := range n.OneOrMore() {
		text, err := readEndpoint(item, true)
		if err != nil {
			return err
		}
		text = strings.TrimSuffix(text, "/")
		if _, host, ok := strings.Cut(text, "://"); !ok || strings.ContainsAny(host, "/?#@") {
			return item.Errorf("give a scheme, a host and a port only, as in http://localhost:4000", "%s is not an origin", item)
		}
		s.Twin.Origins = append(s.Twin.Origins, text)
	}
	return nil
}
