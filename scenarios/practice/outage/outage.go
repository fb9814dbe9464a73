// Package outage is the practice outage: the ops app of a shop whose checkout is failing, with its own clock. New
// returns its handler.
package outage

import (
	"embed"
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	forecastFault = "forecast"
	longestRun    = 7 * 24 * time.Hour
)

//go:embed web
var web embed.FS

// Faults lists the names that ?fault= takes. A fault lasts as long as the instance.
func Faults() []string { return []string{forecastFault} }

// site is one instance, which all its visitors share.
type site struct {
	mu    sync.Mutex
	world world
}

// New returns a site at 14:32, where nobody has acted yet.
func New() http.Handler {
	s := &site{world: world{now: opening, taken: map[action]time.Time{}}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.servePage)
	mux.HandleFunc("GET /assets/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, web, "web/"+r.PathValue("file"))
	})
	mux.Handle("GET /api/service", view(s, world.service))
	mux.Handle("GET /api/deploys", view(s, world.deploys))
	mux.Handle("GET /api/clock", view(s, world.clock))
	mux.HandleFunc("POST /api/clock/advance", s.advance)
	mux.HandleFunc("POST /api/actions/{name}", s.act)
	mux.Handle("GET /alertmanager/api/v2/alerts", view(s, world.alerts))
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		mux.Handle(method+" /prometheus/api/v1/query", s.prometheus(world.instantQuery))
		mux.Handle(method+" /prometheus/api/v1/query_range", s.prometheus(world.rangeQuery))
		mux.HandleFunc(method+" /loki/loki/api/v1/query_range", s.loki)
	}
	return http.NewCrossOriginProtection().Handler(mux)
}

// update changes the world, and returns a copy that is safe to read without the lock.
func (s *site) update(change func(*world)) world {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.world)
	copied := s.world
	copied.taken = maps.Clone(copied.taken)
	return copied
}

func (s *site) snapshot() world { return s.update(func(*world) {}) }

func (s *site) servePage(w http.ResponseWriter, r *http.Request) {
	for _, name := range r.URL.Query()["fault"] {
		if name != forecastFault {
			http.Error(w, "There is no such fault. The only fault is: "+forecastFault, http.StatusBadRequest)
			return
		}
	}
	s.update(func(state *world) {
		if r.URL.Query().Has("fault") && state.stubbornSince.IsZero() {
			state.stubbornSince = state.now
		}
	})
	w.Header().Set("Cache-Control", "no-store")
	http.ServeFileFS(w, r, web, "web/index.html")
}

type clock struct {
	Now time.Time `json:"now"`
}

func (w world) clock() clock { return clock{w.now} }

type refusal struct {
	Success bool   `json:"success"`
	Error   string `json:"error"`
}

func (s *site) advance(w http.ResponseWriter, r *http.Request) {
	seconds, err := strconv.ParseFloat(r.FormValue("seconds"), 64)
	var fits bool
	after := s.update(func(state *world) {
		if fits = err == nil && seconds >= 0 && seconds <= (longestRun-state.now.Sub(opening)).Seconds(); fits {
			state.now = state.now.Add(duration(seconds))
		}
	})
	if !fits {
		respond(w, http.StatusBadRequest,
			refusal{Error: "seconds must be a number from 0 up, and the clock runs for a week at most"})
		return
	}
	respond(w, http.StatusOK, after.clock())
}

func (s *site) act(w http.ResponseWriter, r *http.Request) {
	a := action(r.PathValue("name"))
	message, known := announcements[a]
	if !known {
		respond(w, http.StatusNotFound, refusal{Error: "there is no such action"})
		return
	}
	after := s.update(func(state *world) {
		if _, taken := state.taken[a]; taken {
			message = "already done: " + message
			return
		}
		state.taken[a] = state.now
	})
	respond(w, http.StatusOK, struct {
		Success bool    `json:"success"`
		Message string  `json:"message"`
		Service service `json:"service"`
	}{true, message, after.service()})
}

func view[View any](s *site, of func(world) View) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { respond(w, http.StatusOK, of(s.snapshot())) }
}

func respond[Body any](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the visitor has left
}
