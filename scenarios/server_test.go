package scenarios_test

import (
	"path/filepath"
	"testing"

	"crosscheck/scenarios"
	"crosscheck/witness/value"
)

const withServer = `{"server": {"command": "npm start", "url": "http://localhost:5173", "cwd": "app"}}`

func TestOnlyTheOperatorSetsAServer(t *testing.T) {
	if _, err := scenarios.Confine(value.MustParse(withServer), mustParse(t, "{}")); err == nil {
		t.Error("a draft set a server")
	}
	if _, err := scenarios.Parse([]byte(withServer), "f.yaml", ".", scenarios.LoadOptions{Untrusted: true}); err == nil {
		t.Error("an untrusted file set a server")
	}
}

func TestAServerKeepsItsFolderInAFileElsewhere(t *testing.T) {
	s, err := scenarios.Parse([]byte(withServer), "f.yaml", ".", scenarios.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if got := s.ServerFrom(filepath.Join(s.Dir, "found")).Get("cwd").Str(); got != "../app" ||
		s.Site.URL != "http://localhost:5173" {
		t.Errorf("cwd is %q, and the site %q", got, s.Site.URL)
	}
}
