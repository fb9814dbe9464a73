//go:build steadiness

package steadiness_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"crosscheck/witness"
)

// pageCases call one tool of a page in testdata and make one check. Each faulty check holds for a while, and each honest
// one fails for a while or has work behind it.
var pageCases = []struct {
	page, tool, check string
	faulty            bool
}{
	{"plain", "like_and_take_back", "{path: likes, equals: 1}", true},
	{"plain", "like_and_lose_it_late", "{path: likes, equals: 1}", true},
	{"plain", "like_with_a_toast", "{path: likes, equals: 1}", false},
	{"plain", "like_on_the_second_try", "{path: likes, equals: 1}", false},
	{"plain", "fade_out_by_animation", "{path: cards, count: 1}", true},
	{"plain", "fade_out_by_transition", "{path: cards, count: 1}", true},
	{"plain", "fade_out_by_frames", "{path: cards, count: 1}", true},
	{"plain", "fade_out_by_animation", "{path: cards, count: 0}", false},
	{"react", "like_and_lose_it", "{path: likes, equals: 1}", true},
	{"react", "like_and_keep_it", "{path: likes, equals: 1}", false},
	{"react", "show_calendar", "{path: cards, contains: Weather}", true},
	{"react", "show_calendar", "{path: cards, equals: [Calendar]}", false},
	{"react", "reload_cards", "{path: cards, count: 0}", true},
	{"react", "reload_cards", "{path: cards, unchanged: true}", false},
}

// pageTallies serves the pages, with the React that `make steadiness` has installed, and writes a scenario for each case.
func pageTallies(t *testing.T) (all []tally) {
	site := http.NewServeMux()
	site.Handle("/", http.FileServer(http.Dir("testdata")))
	site.Handle("/modules/", http.StripPrefix("/modules", http.FileServer(http.Dir(os.Getenv("NODE_MODULES")))))
	for path, status := range map[string]int{"/keep": http.StatusNoContent, "/lose": http.StatusInternalServerError} {
		site.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(100 * time.Millisecond) // a server's latency, which the page hides
			w.WriteHeader(status)
		})
	}
	server, folder := httptest.NewServer(site), t.TempDir()
	t.Cleanup(server.Close)
	for i, c := range pageCases {
		file := filepath.Join(folder, fmt.Sprintf("%d.yaml", i))
		scenario := fmt.Sprintf("site: %s/%s.html\nobserve: {likes: {dom: '#likes', as: number}, cards: {dom_all: .card}}\n"+
			"steps: [{call: %s, expect: %s}]\n", server.URL, c.page, c.tool, c.check)
		if err := os.WriteFile(file, []byte(scenario), 0o600); err != nil {
			t.Fatal(err)
		}
		all = append(all, tally{c.page + " " + c.tool + " " + c.check, file, c.faulty, map[witness.Verdict]int{}})
	}
	return all
}
