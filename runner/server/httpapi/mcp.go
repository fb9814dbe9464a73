package httpapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"

	"crosscheck/runner/agent"
	"crosscheck/runner/agent/mcpserver"
	"crosscheck/runner/engine/wake"
	"crosscheck/runner/server/credentials"
	"crosscheck/witness"
	"crosscheck/witness/problem"
)

const (
	// An agent that has no request open for this long has gone.
	idleLimit = 30 * time.Minute
	bodyTime  = time.Minute
	// maxMCPSessions bounds the MCP sessions of one agent in one session, for clients that never end theirs.
	maxMCPSessions = 64
	// From this version on, MCP has no sessions.
	statelessSince = "2026-07-28"
)

// agents holds an endpoint for each credential, session and choice of toolsets that is in use.
type agents struct {
	mu        sync.Mutex
	endpoints map[string]*endpoint
	limiters  map[witness.EvidenceID]*rate.Limiter
	answering int
	answered  wake.Signal
}

// endpoint has MCP sessions of its own, so that no credential can use another's.
type endpoint struct {
	server              *mcp.Server
	stateful, stateless http.Handler
	life                context.Context
	end                 context.CancelFunc
	idle                *time.Timer
}

// authenticate returns a request's credential and a context that ends with that, or else answers with the refusal.
func (s *Server) authenticate(w http.ResponseWriter,
	r *http.Request) (credential agent.Credential, life context.Context, ok bool) {
	credential, life, err := s.options.Credentials.Authenticate(secretOf(r))
	switch {
	case err != nil:
		refuseCredential(w, err)
	case !s.agents.limiter(credential.ID, s.options.Rate).Allow():
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusTooManyRequests, fmt.Sprintf("more than %d requests a second", s.options.Rate),
			"slow down, or ask an operator to raise --rate")
	default:
		ok = true
	}
	return credential, life, ok
}

func secretOf(r *http.Request) string {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(secret)
}

func refuseCredential(w http.ResponseWriter, err error) {
	if !errors.Is(err, credentials.ErrInvalid) {
		refuse(w, http.StatusServiceUnavailable, "the ledger cannot be read", "")
		return
	}
	w.Header().Set("WWW-Authenticate", `Bearer realm="crosscheck"`)
	refuse(w, http.StatusUnauthorized, err.Error(), "ask an operator for one, and send it as Authorization: Bearer")
}

// readBody takes a request's whole body into memory, or else answers with the refusal.
func readBody(w http.ResponseWriter, r *http.Request) bool {
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(bodyTime)) // it fails only on a connection that has gone
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over %d MB", MaxBodyBytes>>20), "send less")
	} else if err != nil {
		refuse(w, http.StatusBadRequest, "the body did not arrive whole", "send it within "+bodyTime.String())
	} else {
		_ = connection.SetReadDeadline(time.Time{}) // or it would end an answer that streams
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	return err == nil
}

func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request) {
	credential, life, ok := s.authenticate(w, r)
	if !ok || !readBody(w, r) {
		return
	}
	// A client chooses when its body ends, and the credential may not have lasted until then.
	if _, _, err := s.options.Credentials.Authenticate(secretOf(r)); err != nil {
		refuseCredential(w, err)
		return
	}
	e, err := s.endpointFor(life, credential, r)
	if err != nil {
		refuse(w, http.StatusForbidden, err.Error(), problem.Hint(err))
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(e.life, cancel)()
	defer e.idle.Reset(idleLimit)
	if r.Method == http.MethodPost && r.Header.Get("Mcp-Method") != "subscriptions/listen" {
		s.agents.count(+1)
		defer s.agents.count(-1)
	}
	if r.Header.Get("Mcp-Protocol-Version") >= statelessSince {
		e.stateless.ServeHTTP(w, r.WithContext(ctx))
		return
	}
	if r.Header.Get("Mcp-Session-Id") == "" {
		e.makeRoom()
	}
	e.stateful.ServeHTTP(w, r.WithContext(ctx))
}

// makeRoom ends the oldest MCP session of an agent that has too many.
func (e *endpoint) makeRoom() {
	if sessions := slices.Collect(e.server.Sessions()); len(sessions) >= maxMCPSessions {
		go sessions[0].Close()
	}
}

func (s *Server) endpointFor(life context.Context, credential agent.Credential, r *http.Request) (*endpoint, error) {
	toolsets := strings.FieldsFunc(r.URL.Query().Get("tools"), func(r rune) bool { return r == ',' })
	source, err := s.options.Source(credential, r.URL.Query().Get("session"), toolsets)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprint(credential.ID, source.Caller.Session, source.Registry.Names())
	s.agents.mu.Lock()
	defer s.agents.mu.Unlock()
	if e := s.agents.endpoints[key]; e != nil && e.life.Err() == nil {
		e.idle.Reset(idleLimit)
		return e, nil
	}
	e := &endpoint{}
	source.Caller.Credential = life
	e.life, e.end = context.WithCancel(life)
	e.idle, e.server = time.AfterFunc(idleLimit, e.end), mcpserver.New(e.life, source, s.options.Version)
	handler := func(stateless bool) http.Handler {
		// Host and Origin have been checked, with the public address in mind.
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server {
			return e.server
		}, &mcp.StreamableHTTPOptions{Stateless: stateless,
			SessionTimeout: idleLimit, MaxRequestBodyBytes: MaxBodyBytes, DisableLocalhostProtection: true,
			PropagateRequestCancellation: true})
	}
	e.stateful, e.stateless = handler(false), handler(true)
	if s.agents.endpoints == nil {
		s.agents.endpoints = map[string]*endpoint{}
	}
	s.agents.endpoints[key] = e
	context.AfterFunc(e.life, func() { s.agents.remove(key, e) })
	return e, nil
}

func (a *agents) remove(key string, e *endpoint) {
	e.end()
	e.idle.Stop()
	for session := range e.server.Sessions() {
		_ = session.Close() // it has ended either way
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.endpoints[key] == e {
		delete(a.endpoints, key)
	}
}

func (a *agents) limiter(id witness.EvidenceID, perSecond uint16) *rate.Limiter {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.limiters == nil {
		a.limiters = map[witness.EvidenceID]*rate.Limiter{}
	}
	if a.limiters[id] == nil {
		a.limiters[id] = rate.NewLimiter(rate.Limit(perSecond), int(perSecond))
	}
	return a.limiters[id]
}

func (a *agents) count(change int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.answering += change
	a.answered.Fire()
}

func (a *agents) awaitAnswers(ctx context.Context) {
	for {
		answered := a.answered.Next()
		a.mu.Lock()
		open := a.answering
		a.mu.Unlock()
		if open == 0 {
			return
		}
		select {
		case <-answered:
		case <-ctx.Done():
			return
		}
	}
}

func (a *agents) closeAll() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, e := range a.endpoints {
		e.end()
	}
}
