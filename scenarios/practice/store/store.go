// Package store is the practice store: a small web shop with WebMCP tools and a cart for each visitor. New returns its
// handler.
package store

import (
	"embed"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
)

const maxBodyBytes = 4 << 10

//go:embed web
var web embed.FS

// New returns a store that nobody has visited yet.
func New() http.Handler {
	vs := &visitors{byID: map[string]*visitor{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", vs.servePage)
	mux.HandleFunc("GET /assets/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, web, "web/"+r.PathValue("file"))
	})
	mux.HandleFunc("GET /api/products", serveProducts)
	mux.Handle("GET /api/cart", read(vs, (*visitor).viewCart))
	mux.Handle("GET /api/orders", read(vs, (*visitor).viewOrders))
	mux.Handle("GET /api/profile", read(vs, (*visitor).viewProfile))
	mux.Handle("POST /api/cart", write(vs, (*visitor).updateCart))
	mux.Handle("POST /api/discount", write(vs, (*visitor).applyDiscount))
	mux.Handle("POST /api/checkout", write(vs, (*visitor).checkout))
	return http.NewCrossOriginProtection().Handler(mux)
}

func (vs *visitors) servePage(w http.ResponseWriter, r *http.Request) {
	var chosen defects
	for _, name := range r.URL.Query()["fault"] {
		turnOn, known := faults[name]
		if !known {
			http.Error(w, "There is no such fault. The faults are: "+strings.Join(Faults(), ", "), http.StatusBadRequest)
			return
		}
		turnOn(&chosen)
	}
	vs.with(w, r, func(v *visitor) { v.defects = chosen })
	w.Header().Set("Cache-Control", "no-store")
	http.ServeFileFS(w, r, web, "web/index.html")
}

func serveProducts(w http.ResponseWriter, r *http.Request) {
	found := search(r.URL.Query().Get("query"))
	respond(w, http.StatusOK, struct {
		Count    int       `json:"count"`
		Products []product `json:"products"`
	}{len(found), found})
}

func read[View any](vs *visitors, view func(*visitor) View) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body View
		vs.with(w, r, func(v *visitor) { body = view(v) })
		respond(w, http.StatusOK, body)
	}
}

type refusal struct {
	Success bool   `json:"success"`
	Error   string `json:"error"`
}

func write[Request, Reply any](vs *visitors, act func(*visitor, Request) (Reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&request)
		if err != nil && !errors.Is(err, io.EOF) {
			respond(w, http.StatusBadRequest,
				refusal{Error: "the request must be a small JSON object with fields of the right types"})
			return
		}
		var reply Reply
		vs.with(w, r, func(v *visitor) { reply, err = act(v, request) })
		if err != nil {
			respond(w, http.StatusUnprocessableEntity, refusal{Error: err.Error()})
			return
		}
		respond(w, http.StatusOK, reply)
	}
}

func respond[Body any](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the visitor has left
}
