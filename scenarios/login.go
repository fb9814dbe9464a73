package scenarios

import (
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"crosscheck/scenarios/login"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// LoginKeys are the keys that say how to get in to the site.
var LoginKeys = []string{"state", "headers", "basic_auth", "trust_cert"}

var notInVariable = regexp.MustCompile(`[^A-Z0-9]+`)

// WithLoginOnlyFor returns options whose Login goes to no other site. It is for files that the operator has not named.
func (o LoadOptions) WithLoginOnlyFor(site Site) LoadOptions {
	o.loginSite = &site
	return o
}

// givenLogin is what comes from outside the file, for the site that it names.
func (o LoadOptions) givenLogin(site Site) login.Settings {
	if only := o.loginSite; only != nil &&
		(origin.Of(only.URL) != origin.Of(site.URL) || only.Dir != site.Dir || only.Practice != site.Practice) {
		return login.Settings{}
	}
	return o.Login
}

func leftToReadLogin(*Scenario, *node) error { return nil }

// readLogin reads the LoginKeys, once the site is known. A key that a flag replaces is not read, so its variable may be unset.
// The Document gets all that was given, with a variable in the place of each secret.
func readLogin(s *Scenario, root *node, opts LoadOptions) (err error) {
	for _, key := range LoginKeys {
		if n := root.Get(key); n != nil && opts.Untrusted {
			return n.Errorf("the operator gives it, as a flag or in a scenario", "this file may not set %q", key)
		}
	}
	given := opts.givenLogin(s.Site)
	var own login.Settings
	if own.State, err = readLoginFile(s, root, "state", given.State); err != nil {
		return err
	}
	if own.TrustCert, err = readLoginFile(s, root, "trust_cert", given.TrustCert); err != nil {
		return err
	}
	if err := readSiteHeaders(s, root.Get("headers"), &own, given); err != nil {
		return err
	}
	n := root.Get("basic_auth")
	_, inSiteFlag, _ := strings.Cut(login.InAddress(s.Site.URL).BasicAuth, ":")
	if n != nil && given.BasicAuth == "" && (opts.Site == "" || inSiteFlag == "") {
		text, err := n.Text()
		if err != nil {
			return err
		}
		if err := own.SetBasicAuth(text); err != nil {
			return n.Errorf(problem.Hint(err), "%v", err)
		}
	}
	if n != nil || given.BasicAuth != "" {
		s.Document = s.Document.With("basic_auth", asVariable(n, "BASIC_AUTH"))
	}
	s.Login = given.Over(own)
	return nil
}

func readSiteHeaders(s *Scenario, n *node, own *login.Settings, given login.Settings) error {
	written := map[string]*node{}
	for name := range given.Headers {
		written[name] = nil
	}
	if n != nil {
		const hint = `write them like headers: {X-Preview-Bypass: "${env:BYPASS}"}`
		if !n.IsMapping() && !n.IsNull() {
			return n.Errorf(hint, "headers must be a mapping of names to values")
		}
		entries, err := n.Entries(hint)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			name := http.CanonicalHeaderKey(entry.Name)
			if written[name] = entry.Value; given.Headers[name] != "" {
				continue
			}
			text, err := entry.Value.Text()
			if err != nil {
				return err
			}
			if err := own.AddHeader(name, text); err != nil {
				return entry.Key.Errorf(problem.Hint(err), "%v", err)
			}
		}
	}
	var headers value.Value
	for _, name := range slices.Sorted(maps.Keys(written)) {
		headers = headers.With(name,
			asVariable(written[name], "HEADER_"+notInVariable.ReplaceAllString(strings.ToUpper(name), "_")))
	}
	s.Document = s.Document.With("headers", headers)
	return nil
}

// asVariable writes a secret for the Document: as the file does if that reads the environment, and else as a variable.
func asVariable(n *node, name string) value.Value {
	if n != nil && len(EnvNames(n.Raw())) > 0 {
		return n.Raw()
	}
	return value.Text("${env:CROSSCHECK_" + name + "}")
}

// readLoginFile returns the absolute path under a key, unless one is given.
func readLoginFile(s *Scenario, root *node, key, given string) (path string, err error) {
	n := root.Get(key)
	if path = given; path == "" && n != nil {
		if path, err = n.Text(); err != nil {
			return "", err
		}
		dir, err := folderOf(s, n)
		if err != nil {
			return "", err
		}
		if key != "trust_cert" || path != login.TrustSite {
			path = absolute(path, dir)
		}
		if len(EnvNames(n.Raw())) > 0 {
			return path, nil
		}
	}
	if path != "" {
		s.Document = s.Document.With(key, pathFrom(s.Dir, path))
	}
	return path, nil
}

func pathFrom(folder, path string) value.Value {
	if relative, err := filepath.Rel(folder, path); err == nil && relative != login.TrustSite {
		path = filepath.ToSlash(relative)
	}
	return Literal(value.Text(path))
}

// WithLoginFrom returns document with the scenario's LoginKeys, as a file in another folder must write them.
func (s *Scenario) WithLoginFrom(folder string, document value.Value) value.Value {
	for _, key := range LoginKeys {
		document = document.With(key, s.Document.Get(key))
	}
	for key, path := range map[string]string{"state": s.Login.State, "trust_cert": s.Login.TrustCert} {
		if path != "" && len(EnvNames(s.Document.Get(key))) == 0 {
			document = document.With(key, pathFrom(folder, path))
		}
	}
	return document
}
