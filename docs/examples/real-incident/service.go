package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	goodRelease = "1.4.0"
	badRelease  = "1.5.0"
	keptLines   = 100
)

var started = time.Now().UTC()

//go:embed index.html
var page string

// One product in four is sold loose, and has no pack size.
var catalog = []struct {
	cents    int
	packSize string
}{{1200, "6"}, {450, "1"}, {300, ""}, {2400, "12"}}

type state struct {
	Release    string `json:"release"`
	UnitPrices string `json:"unit_prices"`
	Restarts   int    `json:"restarts"`
}

type event struct {
	Time    time.Time `json:"time"`
	Level   string    `json:"level,omitempty"`
	Service string    `json:"service,omitempty"`
	Version string    `json:"version,omitempty"`
	Message string    `json:"message"`
}

type service struct {
	fork string

	mu             sync.Mutex
	state          state
	served, failed int
	logs, deploys  []event
}

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, handler http.HandlerFunc) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			handler(w, r)
		})
	}
	action := func(pattern string, act func(*http.Request)) {
		handle(pattern, func(w http.ResponseWriter, r *http.Request) {
			act(r)
			s.log("info", "POST "+r.URL.Path)
			respond(w, s.state)
		})
	}
	handle("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	handle("GET /price/{product}", s.price)
	handle("GET /metrics", s.metrics)
	handle("GET /state", func(w http.ResponseWriter, _ *http.Request) { respond(w, s.state) })
	handle("GET /logs", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, append([]event{{Time: started, Level: "info", Message: "started"}}, s.logs...))
	})
	handle("GET /deploys", func(w http.ResponseWriter, _ *http.Request) { respond(w, append([]event{}, s.deploys...)) })
	action("POST /deploy/{version}", func(r *http.Request) { s.deploy(r.PathValue("version")) })
	action("POST /restart/{count}", func(r *http.Request) {
		count, _ := strconv.Atoi(r.PathValue("count"))
		s.state.Restarts += count
		client.CloseIdleConnections()
	})
	action("POST /flag/on", func(*http.Request) { s.state.UnitPrices = "on" })
	action("POST /flag/off", func(*http.Request) { s.state.UnitPrices = "off" })
	return http.NewCrossOriginProtection().Handler(mux)
}

func (s *service) price(w http.ResponseWriter, r *http.Request) {
	id, err := strconv.Atoi(r.PathValue("product"))
	if err != nil || id < 0 || id >= len(catalog) {
		http.NotFound(w, r)
		return
	}
	price := map[string]int{"cents": catalog[id].cents}
	if s.state.Release == badRelease && s.state.UnitPrices == "on" {
		units, err := strconv.Atoi(catalog[id].packSize) // the release's bug
		if err != nil {
			if s.failed++; s.failed%25 == 1 {
				s.log("error", fmt.Sprintf("GET /price/%d 500: unit price: %v", id, err))
			}
			http.Error(w, "no unit price", http.StatusInternalServerError)
			return
		}
		price["unit_cents"] = catalog[id].cents / units
	}
	s.served++
	respond(w, price)
}

// metrics always has both series, so that no failures reads as zero and not as a gap.
func (s *service) metrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	fmt.Fprintln(w, "# TYPE http_requests_total counter")
	fmt.Fprintf(w, "http_requests_total{fork=%q,code=\"200\"} %d\n", s.fork, s.served)
	fmt.Fprintf(w, "http_requests_total{fork=%q,code=\"500\"} %d\n", s.fork, s.failed)
}

func (s *service) deploy(release string) {
	message := map[string]string{badRelease: "Show unit prices", goodRelease: "Roll back"}[release]
	if s.state.Release != release {
		s.state.Release = release
		s.deploys = append(s.deploys, event{Time: time.Now().UTC(), Service: "prices", Version: release, Message: message})
		s.log("info", "running release "+release)
	}
}

func (s *service) log(level, message string) {
	s.logs = append(s.logs[max(0, len(s.logs)+1-keptLines):], event{Time: time.Now().UTC(), Level: level, Message: message})
}

func respond[Body any](w http.ResponseWriter, body Body) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // fails only when the caller has left
}
