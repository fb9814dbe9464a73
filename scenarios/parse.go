package scenarios

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
	_ "time/tzdata" // a scenario's timezone must not depend on the machine

	"crosscheck/scenarios/yamlnode"
)

type node = yamlnode.Node

// Sources come before the observers that ask them, and tools before the actions that restrict them.
// Observers come before every key that holds paths, which must start with an observer's name.
var scenarioTable = yamlnode.Table[*Scenario]{
	What:    "a scenario",
	Example: "site: http://localhost:3000",
	Keys: []yamlnode.Key[*Scenario]{
		{Name: "$schema", Read: func(*Scenario, *node) error { return nil }}, // for editors
		{Name: "name", Read: func(s *Scenario, n *node) (err error) { s.Name, err = n.Text(); return err }},
		{Name: "include"}, // merged before any key is read
		{Name: "site", Read: readSite},
		{Name: "state", Read: leftToReadLogin},
		{Name: "headers", Read: leftToReadLogin},
		{Name: "basic_auth", Read: leftToReadLogin},
		{Name: "trust_cert", Read: leftToReadLogin},
		{Name: "server", Read: readServer},
		{Name: "browser", Read: func(s *Scenario, n *node) error { return browserTable.Decode(n, &s.Browser) }},
		{Name: "serial", Read: func(s *Scenario, n *node) (err error) { s.Serial, err = n.Bool(); return err }},
		{Name: "timeout", Read: readTimeout},
		{Name: "fork", Read: readTwin},
		{Name: "sources", Read: readLiveSources},
		{Name: "observe", Read: readObservers},
		{Name: "setup", Read: func(s *Scenario, n *node) (err error) { s.Setup, err = readActs(s, n); return err }},
		{Name: "teardown", Read: func(s *Scenario, n *node) (err error) { s.Teardown, err = readActs(s, n); return err }},
		{Name: "given", Read: func(s *Scenario, n *node) (err error) { s.Given, err = readChecks(n, inGiven(s)); return err }},
		{Name: "steps", Read: readSteps},
		{Name: "task", Read: readTask},
		{Name: "rewordings", Read: readRewordings},
		{Name: "expect", Read: func(s *Scenario, n *node) (err error) { s.Expect, err = readChecks(n, atEnd(s)); return err }},
		{Name: "tools", Read: readTools},
		{Name: "expect_calls", Read: readExpectedCalls},
		{Name: "policies", Read: func(s *Scenario, n *node) error { return policyTable.Decode(n, s) }},
		{Name: "incident", Read: readIncident},
	},
}

var browserTable = yamlnode.Table[*Browser]{
	What:    "browser",
	Example: "browser: {timezone: America/Los_Angeles, locale: en-US}",
	Keys: []yamlnode.Key[*Browser]{
		{Name: "timezone", Read: readTimezone},
		{Name: "locale", Read: func(b *Browser, n *node) (err error) { b.Locale, err = n.Text(); return err }},
	},
}

// Parse reads a scenario. Errors start with source, and relative paths start from dir.
func Parse(data []byte, source, dir string, opts LoadOptions) (*Scenario, error) {
	if opts.Untrusted {
		opts.Env = func(string) (string, bool) { return "", false }
	} else if opts.Env == nil {
		opts.Env = os.LookupEnv
	}
	file, err := yamlnode.Parse(data, source, opts.Env)
	if err != nil {
		return nil, err
	}
	if file.OnDisk = opts.onDisk; file.Root.IsNull() {
		return nil, file.Root.Errorf("start with a line like "+scenarioTable.Example, "the file is empty")
	}
	base := filepath.Base(source)
	s := &Scenario{Name: strings.TrimSuffix(base, filepath.Ext(base)), Source: source, Tools: map[string]ToolPolicy{}}
	if s.Dir, err = filepath.Abs(dir); err != nil {
		return nil, fmt.Errorf("find the folder of %s: %w", source, err)
	}
	if opts.Site != "" {
		if s.Site, err = parseSite(opts.Site, "."); err != nil {
			return nil, fmt.Errorf("--site: %w", err)
		}
	}
	includes := includer{opts: opts}
	root, err := includes.expand(file, dir, []string{filepath.Clean(source)})
	if err != nil {
		return nil, err
	}
	known := variablesOf(s, root)
	for _, included := range includes.files {
		included.Verbatim = known.escape
	}
	if !opts.ExactSite {
		if err := keepPath(s, root.Get("site")); err != nil {
			return nil, err
		}
	}
	if err := scenarioTable.Decode(root, s); err != nil {
		return nil, err
	}
	if err := checkVariables(s, root); err != nil {
		return nil, err
	}
	if err := settleServer(s, root, opts); err != nil {
		return nil, err
	}
	s.Document, s.locations = root.With("$schema", nil).Raw().With("server", s.ServerFrom(s.Dir)), locationsOf(root)
	if s.Site.Label == "" {
		return nil, file.Root.Errorf("add a line like "+scenarioTable.Example+", or pass --site", `the scenario has no "site"`)
	}
	if err := readLogin(s, root, opts); err != nil {
		return nil, err
	}
	s.Secrets = append(includes.secrets(), s.passwords()...)
	return s, nil
}

func (s *Scenario) passwords() []string {
	found := append(passwordsIn(s.Site.URL), s.Sources.secrets()...)
	if t := s.Twin.For(sampleVars); t != nil {
		found = append(append(found, passwordsIn(t.Site.URL)...), t.Sources.secrets()...)
	}
	return found
}

func passwordsIn(text string) []string {
	if address, err := url.Parse(text); err == nil {
		if password, _ := address.User.Password(); password != "" {
			return []string{password}
		}
	}
	return nil
}

func readTimezone(b *Browser, n *node) (err error) {
	if b.Timezone, err = n.Text(); err != nil {
		return err
	}
	if _, err := time.LoadLocation(b.Timezone); err != nil || b.Timezone == "Local" {
		return n.Expected("a time zone", "give its IANA name, such as America/Los_Angeles or UTC")
	}
	return nil
}

func readTimeout(s *Scenario, n *node) (err error) {
	if s.Timeout, err = n.Duration(); err == nil && s.Timeout == 0 {
		return n.Expected("longer than 0s", "leave it out for the default of "+DefaultTimeout.String())
	}
	return err
}
