// Package site gives a scenario's site a URL, serving folders and practice sites on loopback, and starting servers.
//
// Call Open, then Servers.Use if the scenario names a server, and close what Open returned.
package site

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"crosscheck/scenarios"
	"crosscheck/scenarios/practice"
	"crosscheck/witness/problem"
)

// Served is a site that a browser can open.
type Served struct {
	// URL is the page to open.
	URL string

	server *http.Server
	// process is the command that was started for it, if any.
	process *process
	release sync.Once
}

// Open serves a folder or a practice site until Close. A URL passes through.
func Open(s scenarios.Site) (*Served, error) {
	if s.URL != "" {
		return &Served{URL: s.URL}, nil
	}
	handler, err := handlerFor(s)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, problem.New(fmt.Errorf("cannot serve the site: %w", err),
			"allow this program to listen on 127.0.0.1")
	}
	server := &http.Server{
		Handler:           loopbackOnly(handler),
		ReadHeaderTimeout: 10 * time.Second,
		ErrorLog:          log.New(io.Discard, "", 0), // it would write over the console
	}
	go func() { _ = server.Serve(listener) }() // ends with Close
	return &Served{URL: "http://" + listener.Addr().String() + s.Mount + "/" + strings.TrimPrefix(s.Page, "/"),
		server: server}, nil
}

// Close stops serving. It may be called more than once.
func (s *Served) Close() {
	if s.process != nil {
		s.release.Do(func() { s.process.users.Add(-1) })
	}
	if s.server != nil {
		_ = s.server.Close() // nothing can be done about a listener that will not close
	}
}

func handlerFor(s scenarios.Site) (http.Handler, error) {
	if s.Practice != "" {
		return practice.Handler(s.Practice)
	}
	files, err := openFolder(s.Dir, s.Page)
	var handler http.Handler = files
	if s.SPA {
		handler = files.withFallback()
	}
	return http.StripPrefix(s.Mount, handler), err
}

// loopbackOnly refuses other host names, so that a web page cannot read the site by pointing its own name here.
func loopbackOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if host, _, _ := net.SplitHostPort(r.Host); host != "127.0.0.1" && !strings.EqualFold(host, "localhost") {
			http.Error(w, "This site answers only to 127.0.0.1 and localhost.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
