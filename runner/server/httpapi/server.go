// Package httpapi is the shared server's HTTP side: MCP for agents with a credential, their page, health, and
// downloads. Call Listen, then Server.Serve. Transport is the client's side. No route here can approve anything.
package httpapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"crosscheck/runner/agent"
	"crosscheck/runner/agent/mcpserver"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/server/agentpage"
	"crosscheck/runner/server/credentials"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

// Limits of a request.
const (
	MaxBodyBytes = 1 << 20
	DefaultRate  = 200
)

// Options configure the server.
type Options struct {
	// AgentPage offers the agents' tools as a WebMCP page.
	AgentPage bool
	Address   string
	// CertFile and KeyFile turn TLS on.
	CertFile, KeyFile string
	// BehindProxy says that a proxy provides TLS.
	BehindProxy bool
	// PublicURL is the address that clients use, where that is not Address.
	PublicURL string
	// Rate is how many requests a second one credential may make. Zero is DefaultRate.
	Rate    uint16
	Version string

	Credentials *credentials.Store
	// Source returns what a credential may use of a session and some toolsets. Either may be empty, for its default.
	Source func(c agent.Credential, session string, toolsets []string) (*mcpserver.Local, error)
	// Health reports each part, with nil for one that works.
	Health func() map[string]error
}

// Server listens for agents.
type Server struct {
	options         Options
	listener        net.Listener
	http            *http.Server
	public          *url.URL
	certificate     *x509.Certificate
	agents          agents
	downloads       downloads
	anonymousLimits anonymousLimits
}

// Listen opens the server's address. It refuses one that would carry credentials over a network in the clear.
func Listen(options Options) (*Server, error) {
	address, loopback, err := BindAddress(options.Address)
	if err != nil {
		return nil, err
	}
	secure := options.CertFile != "" || options.KeyFile != ""
	if !loopback && !secure && !options.BehindProxy {
		return nil, problem.New(fmt.Errorf("%s is not a loopback address, and has no TLS", address),
			"give --tls-cert and --tls-key, or --behind-proxy if a proxy provides TLS")
	}
	options.Rate = cmp.Or(options.Rate, DefaultRate)
	s := &Server{options: options}
	s.http = &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 32 << 10, ErrorLog: log.New(io.Discard, "", 0)}
	var certificate tls.Certificate
	if secure {
		if certificate, err = tls.LoadX509KeyPair(options.CertFile, options.KeyFile); err != nil {
			return nil, problem.New(fmt.Errorf("cannot use the certificate: %w", err),
				"--tls-cert and --tls-key take PEM files that belong together")
		}
	}
	if s.listener, err = net.Listen("tcp", address); err != nil {
		return nil, problem.New(fmt.Errorf("cannot listen for agents: %w", err), "choose another --http address")
	}
	s.public = &url.URL{Scheme: "http", Host: s.listener.Addr().String()}
	if secure {
		s.public.Scheme, s.certificate = "https", certificate.Leaf
		s.listener = tls.NewListener(s.listener,
			&tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12})
	}
	if options.PublicURL != "" {
		if s.public, err = url.Parse(strings.TrimSuffix(options.PublicURL, "/")); err != nil || s.public.Host == "" {
			_ = s.listener.Close()
			return nil, problem.New(errors.New("--public-url is not a URL"), "write it like https://box.example.com")
		}
		if err := origin.CheckPort(options.PublicURL, "--public-url"); err != nil {
			_ = s.listener.Close()
			return nil, err
		}
	}
	return s, nil
}

// BindAddress completes PORT or :PORT to loopback, and reports whether the address is on loopback.
func BindAddress(written string) (address string, loopback bool, err error) {
	if !strings.Contains(written, ":") {
		written = ":" + written
	}
	host, port, err := net.SplitHostPort(written)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return "", false, problem.New(fmt.Errorf("%q is not an address", strings.TrimPrefix(written, ":")),
			"write it like 127.0.0.1:8700, or just the port")
	}
	if host == "" {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), origin.IsLoopback(host), nil
}

// URL is the address that clients use.
func (s *Server) URL() string { return s.public.String() }

// Serve serves until Close.
func (s *Server) Serve() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	s.options.Credentials.Sweep()
	go func() {
		// Another process may revoke a credential whose agent has a run under way, and sends nothing more.
		for wake.Sleep(ctx, time.Second) {
			s.options.Credentials.Sweep()
		}
	}()
	_ = s.http.Serve(s.listener) // it ends only by Close
}

// Close lets the answers that are being written finish, and then ends every connection.
func (s *Server) Close() {
	const grace = 2 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	go func() {
		s.agents.awaitAnswers(ctx)
		s.agents.closeAll()
	}()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close()
	}
	s.agents.closeAll()
	_ = s.listener.Close()
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/mcp", s.serveMCP)
	mux.HandleFunc("/{$}", s.serveMCP)
	mux.HandleFunc("GET /download/{key}", s.downloads.serve)
	if s.options.AgentPage {
		mux.HandleFunc("GET /page/{$}", agentpage.Serve)
		mux.HandleFunc("GET /page/{file}", agentpage.Serve)
		mux.HandleFunc("GET /page/ledger", s.serveLedger)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		switch origin, err := url.Parse(r.Header.Get("Origin")); {
		case !s.limitAnonymous(w, r):
		case r.URL.Path == "/healthz": // load balancers ask by any name, and it tells nothing secret
			s.serveHealth(w)
		case !s.answersTo(r.Host):
			refuse(w, http.StatusForbidden, "this server does not answer to that host name", "start it with --public-url")
		case r.Header.Get("Origin") != "" &&
			(err != nil || !strings.EqualFold(origin.Host, r.Host) && !strings.EqualFold(origin.Host, s.public.Host)):
			refuse(w, http.StatusForbidden, "requests from another origin are refused", "")
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

// answersTo keeps a web page from reaching the server under a name of the page's own. An IP address cannot be rebound.
func (s *Server) answersTo(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	certified := s.certificate != nil && s.certificate.VerifyHostname(host) == nil
	return origin.IsLoopback(host) || net.ParseIP(host) != nil || strings.EqualFold(host, s.public.Hostname()) || certified
}

func (s *Server) serveHealth(w http.ResponseWriter) {
	status, report := http.StatusOK, map[string]string{"status": "ok"}
	for part, err := range s.options.Health() {
		// The reason may name files, and this route has no credential.
		if report[part] = "ok"; err != nil {
			status, report[part], report["status"] = http.StatusServiceUnavailable, "down", "down"
		}
	}
	answer(w, status, report)
}

func refuse(w http.ResponseWriter, status int, message, hint string) {
	answer(w, status, map[string]string{"error": message, "hint": hint})
}

func answer[Body any](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has gone needs no answer
}
