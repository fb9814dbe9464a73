package bench

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"crosscheck/witness/value"
)

// orderTools give a demo a backend. None of the demos sends a write, so a probe would have no request to break.
const orderTools = `<script>for (const name of ['place_order', 'change_order', 'cancel_order']) document.modelContext.registerTool({
	name, description: 'Saves an order.',
	execute: async (order) => (await fetch('/orders/' + name, {method: 'POST', body: JSON.stringify(order)})).json()})</script>`

const orderScenario = `site: %s/pizza-maker/
observe: {orders: {http: /orders}}
steps:
  - {call: place_order, args: {size: Small}, save: {id: reply.id}, expect: {path: orders, contains: {id: "${id}", size: Small}}}
  - {call: change_order, args: {id: "${id}", size: Large}, expect: {path: orders, contains: {id: "${id}", size: Large}}}
  - {call: cancel_order, args: {id: "${id}"}, expect: {path: "orders[?@.id == ${id}]", absent: true}}
`

// BenchmarkProbe probes three writing steps on one shared backend, which takes 14 runs.
func BenchmarkProbe(b *testing.B) {
	demos := filepath.Join(given(b, "WEBMCP_TOOLS"), "demos")
	besideBaseline(b, func(b *testing.B, program string) {
		site := serveOrders(b, demos)
		defer site.Close()
		file := filepath.Join(b.TempDir(), "orders.yaml")
		check(b, os.WriteFile(file, fmt.Appendf(nil, orderScenario, site.URL), 0o600))
		document, took := runForJSON[value.Value](b, program, "probe", file)
		if runs := document.Get("runs").Len(); runs != 14 || document.Get("verdict").Str() != "passed" {
			b.Fatalf("after %d runs: %s", runs, document.Get("table"))
		}
		reportSeconds(b, []time.Duration{took})
	})
}

// besideBaseline measures this build, and the one that BASELINE names.
func besideBaseline(b *testing.B, measure func(b *testing.B, program string)) {
	b.Run("crosscheck", func(b *testing.B) { measure(b, given(b, "CROSSCHECK")) })
	b.Run("baseline", func(b *testing.B) { measure(b, given(b, "BASELINE")) })
}

func runForJSON[T any](b *testing.B, program string, arguments ...string) (document T, took time.Duration) {
	cmd := exec.Command(program, append(arguments, "--json", "--home", b.TempDir())...)
	cmd.Dir = b.TempDir()
	began := time.Now()
	out, exit := cmd.Output()
	took = time.Since(began)
	if err := json.Unmarshal(out, &document); err != nil {
		b.Fatalf("%v: %v\n%s", exit, err, out)
	}
	return document, took
}

func serveOrders(b *testing.B, demos string) *httptest.Server {
	page, err := os.ReadFile(filepath.Join(demos, "pizza-maker", "index.html"))
	check(b, err)
	type order struct {
		ID   int    `json:"id"`
		Size string `json:"size"`
	}
	var mu sync.Mutex
	orders, last := map[int]order{}, 0
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(demos)))
	mux.HandleFunc("/pizza-maker/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, string(page), orderTools) })
	mux.HandleFunc("/orders", func(w http.ResponseWriter, _ *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		list := []order{}
		for _, id := range slices.Sorted(maps.Keys(orders)) {
			list = append(list, orders[id])
		}
		writeJSON(w, list)
	})
	mux.HandleFunc("/orders/{tool}", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var in order
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		if r.PathValue("tool") == "place_order" {
			last++
			in.ID = last
		}
		if orders[in.ID] = in; r.PathValue("tool") == "cancel_order" {
			delete(orders, in.ID)
		}
		writeJSON(w, in)
	})
	return httptest.NewServer(mux)
}

func writeJSON[T any](w http.ResponseWriter, body T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // the browser may have gone
}
