package scenarios

import (
	"strings"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness/value"
)

var sourceKinds = []ObserverKind{ObservePrometheus, ObserveAlertmanager, ObserveLoki}

// Sources are where a site's monitoring is.
type Sources struct {
	Prometheus, Alertmanager, Loki Source
}

// Source is a base URL, which may be relative to the site, and the headers that each request to it carries.
type Source struct {
	URL     string
	Headers value.Value
}

// For returns the source that a kind of observer asks. Its URL is empty if there is none.
func (s Sources) For(kind ObserverKind) Source {
	if !kind.queries() {
		return Source{}
	}
	return *s.field(kind)
}

// Conflict reports whether s names sources, and they are not just those of other.
func (s Sources) Conflict(other Sources) bool {
	return !s.equal(Sources{}) && !s.equal(other)
}

func (s Sources) equal(other Sources) bool {
	return s.Prometheus.equal(other.Prometheus) && s.Alertmanager.equal(other.Alertmanager) && s.Loki.equal(other.Loki)
}

func (s Source) equal(other Source) bool {
	return s.URL == other.URL && value.Equal(s.Headers, other.Headers)
}

func (s *Sources) field(kind ObserverKind) *Source {
	switch kind {
	case ObserveAlertmanager:
		return &s.Alertmanager
	case ObserveLoki:
		return &s.Loki
	default:
		return &s.Prometheus
	}
}

func (s Sources) filled(v ForkVars) Sources {
	for _, kind := range sourceKinds {
		source := s.field(kind)
		source.URL = v.fill(source.URL)
		source.Headers = source.Headers.Map(func(_ string, text value.Value) value.Value {
			return value.Text(v.fill(text.Str()))
		})
	}
	return s
}

// tenant is the header by which Loki and Mimir choose whose data to read. It is a name, and no secret.
const tenant = "X-Scope-OrgID"

func (s Source) tenant() string {
	for _, header := range s.Headers.Members() {
		if strings.EqualFold(header.Key, tenant) {
			return header.Value.Str()
		}
	}
	return ""
}

// secrets lists the passwords in the sources' URLs, and their headers' values without a scheme such as Bearer.
func (s Sources) secrets() (found []string) {
	for _, kind := range sourceKinds {
		source := s.For(kind)
		found = append(found, passwordsIn(source.URL)...)
		for _, header := range source.Headers.Members() {
			if words := strings.Fields(header.Value.Str()); len(words) > 0 && !strings.EqualFold(header.Key, tenant) {
				found = append(found, words[len(words)-1])
			}
		}
	}
	return found
}

func readSources(n *node, twinOnly bool) (Sources, error) {
	table := yamlnode.Table[*Sources]{What: "sources", Example: "sources: {prometheus: http://localhost:9090}"}
	for _, kind := range sourceKinds {
		table.Keys = append(table.Keys, yamlnode.Key[*Sources]{Name: string(kind), Read: func(s *Sources, n *node) error {
			return s.field(kind).read(n, twinOnly)
		}})
	}
	var sources Sources
	err := table.Decode(n, &sources)
	return sources, err
}

func (s *Source) read(n *node, twinOnly bool) error {
	readURL := func(s *Source, n *node) (err error) { s.URL, err = readEndpoint(n, twinOnly); return err }
	if !n.IsMapping() {
		return readURL(s, n)
	}
	table := yamlnode.Table[*Source]{What: "a source", Example: "{url: http://localhost:3100, headers: {" + tenant + ": shop}}",
		Keys: []yamlnode.Key[*Source]{
			{Name: "url", Read: readURL},
			{Name: "headers", Read: func(s *Source, n *node) (err error) {
				s.Headers, err = readHeaders(n, func(n *node) (string, error) { return readTemplate(n, twinOnly) })
				return err
			}},
		}}
	err := table.Decode(n, s)
	if err == nil && s.URL == "" {
		return n.Errorf("write it like "+table.Example, `the source has no "url"`)
	}
	return err
}

// readLiveSources hands a source that has a variable on to the twin, unless that names its own.
func readLiveSources(s *Scenario, n *node) error {
	written, err := readSources(n, false)
	s.Sources = written.filled(liveVars)
	for _, kind := range sourceKinds {
		if s.Twin != nil && s.Twin.Sources.For(kind).URL == "" && !written.For(kind).equal(s.Sources.For(kind)) {
			*s.Twin.Sources.field(kind) = written.For(kind)
		}
	}
	return err
}
