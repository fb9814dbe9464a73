package scenarios

import (
	"cmp"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness/origin"
	"crosscheck/witness/value"
)

// DefaultServerTimeout is how long a server may take to answer.
const DefaultServerTimeout = time.Minute

// Server is the command that starts a site.
type Server struct {
	// Argv runs in Dir. Label is the command as it was written.
	Argv       []string
	Dir, Label string
	// URL answers once the server is ready.
	URL     string
	Timeout time.Duration
	// Reuse says whether a server that already answers is used as it is. Nil means yes, except in CI.
	Reuse *bool

	written value.Value
}

// ServerFor returns what starts the scenario's site, or nil. A command line, if given, takes the place of the file's.
func (s *Scenario) ServerFor(line string) *Server {
	if line == "" && s.Server == nil {
		return nil
	}
	server := *cmp.Or(s.Server, &Server{Timeout: DefaultServerTimeout})
	if line != "" {
		server.Argv, server.Label, server.Dir = inShell(line), line, ""
	}
	server.URL = cmp.Or(server.URL, s.Site.URL)
	return &server
}

// ServerFrom returns the server key as a file in another folder must write it. It is absent if there is no server.
func (s *Scenario) ServerFrom(folder string) value.Value {
	if s.Server == nil {
		return value.Value{}
	}
	dir, err := filepath.Rel(folder, s.Server.Dir)
	if err != nil {
		dir = s.Server.Dir
	}
	if dir == "." {
		return s.Server.written.With("cwd", value.Value{})
	}
	return s.Server.written.With("cwd", Literal(value.Text(filepath.ToSlash(dir))))
}

var serverTable = yamlnode.Table[*Server]{
	What:    "server",
	Example: "server: {command: npm run dev, url: http://localhost:5173}",
	Keys: []yamlnode.Key[*Server]{
		{Name: "command", Read: readServerCommand},
		{Name: "url", Read: readServerURL},
		{Name: "cwd", Read: func(s *Server, n *node) error {
			dir, err := n.Text()
			s.Dir = absolute(dir, s.Dir)
			return err
		}},
		{Name: "timeout", Read: func(s *Server, n *node) (err error) {
			if s.Timeout, err = n.Duration(); err == nil && s.Timeout == 0 {
				return n.Expected("longer than 0s", "leave it out for the default of a minute")
			}
			return err
		}},
		{Name: "reuse", Read: func(s *Server, n *node) error {
			reuse, err := n.Bool()
			s.Reuse = &reuse
			return err
		}},
	},
}

func readServer(s *Scenario, n *node) (err error) {
	if n.IsNull() {
		return nil
	}
	s.Server = &Server{Timeout: DefaultServerTimeout, written: n.Raw()}
	if s.Server.Dir, err = folderOf(s, n); err != nil {
		return err
	}
	if err := serverTable.Decode(n, s.Server); err != nil {
		return err
	}
	if s.Server.Argv == nil {
		return n.Errorf("write it like "+serverTable.Example, `the server has no "command"`)
	}
	return nil
}

func readServerCommand(s *Server, n *node) (err error) {
	if n.IsList() {
		s.Argv, err = readArgv(n, false)
		s.Label = strings.Join(s.Argv, " ")
		return err
	}
	if _, err := n.Text(); err != nil {
		return err
	}
	// The shell reads the environment itself, so that no value can become part of the command.
	s.Label = n.Written()
	s.Argv = inShell(envReference.ReplaceAllStringFunc(s.Label, func(reference string) string {
		name, isVariable := strings.CutPrefix(strings.TrimSuffix(reference, "}"), "${env:")
		switch {
		case !isVariable:
			return "${"
		case runtime.GOOS == "windows":
			return "%" + name + "%"
		default:
			return "${" + name + "}"
		}
	}))
	return nil
}

func inShell(line string) []string {
	if runtime.GOOS == "windows" {
		return []string{"cmd", "/C", line}
	}
	return []string{"/bin/sh", "-c", line}
}

func readServerURL(s *Server, n *node) error {
	text, err := n.Text()
	if err != nil {
		return err
	}
	site, err := parseSite(text, s.Dir)
	if s.URL = site.URL; err != nil || s.URL == "" {
		return n.Expected("a web address", "write it like http://localhost:5173")
	}
	return nil
}

// settleServer relates the server to the site, once both have been read.
func settleServer(s *Scenario, root *node, opts LoadOptions) error {
	if s.Server == nil {
		return nil
	}
	n := root.Get("server")
	own := s.Server.URL
	if site := root.Get("site"); site != nil {
		text, _ := site.Text() // with --site, it may be a mapping or name a variable that is not set
		written, _ := parseSite(text, s.Dir)
		own = written.URL
	}
	switch served := origin.Backend(cmp.Or(s.Server.URL, own)); {
	case opts.Untrusted:
		return n.Errorf("leave it out; the site is the operator's", "this file may not start a server")
	case opts.Site != "" && own != "" && served == origin.Backend(own) && served != origin.Backend(s.Site.URL):
		// It serves the site that --site has replaced.
		s.Server = nil
	case s.Server.URL == "" && s.Site.URL == "":
		return n.Errorf("write it like "+serverTable.Example, `the server has no "url", and the site is no address to wait for`)
	case s.Site.Label == "":
		s.Site = Site{Label: withoutPassword(n.Get("url").Written()), URL: s.Server.URL}
	}
	return nil
}
