package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"crosscheck/witness/explore"
)

// countersPage has ten times as many tools as the pizza maker.
const countersPage = `<!doctype html><title>Counters</title><body><script>for (let n = 0; n < 70; n++) {
	const shown = document.body.appendChild(document.createElement('p'));
	let count = 0;
	shown.id = 'counter-' + n;
	shown.textContent = 'Counter ' + n + ' is at 0';
	document.modelContext.registerTool({name: 'add_to_counter_' + n, description: 'Adds to counter ' + n + '.',
		inputSchema: {type: 'object', properties: {amount: {type: 'integer', minimum: 1, maximum: 9}}, required: ['amount']},
		execute: ({amount}) => shown.textContent = 'Counter ' + n + ' is at ' + (count += amount)});
}</script>`

// BenchmarkExplore counts what explore gets done. It stops by the clock, so its time says little.
func BenchmarkExplore(b *testing.B) {
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(filepath.Join(given(b, "WEBMCP_TOOLS"), "demos"))))
	mux.HandleFunc("/70-tools/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, countersPage) })
	site := httptest.NewServer(mux)
	defer site.Close()
	for _, page := range []string{"pizza-maker", "70-tools"} {
		b.Run(page, func(b *testing.B) {
			besideBaseline(b, func(b *testing.B, program string) {
				document, took := runForJSON[explore.Document](b, program, "explore", site.URL+"/"+page+"/", "--time", "10s")
				var called float64
				for _, tool := range document.Tools {
					if tool.Calls > 0 {
						called++
					}
				}
				if called == 0 {
					b.Fatalf("no tool was called: %v", document.Notes)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(took.Seconds(), "s")
				b.ReportMetric(float64(document.Sequences), "sequences")
				b.ReportMetric(called, "tools-called")
				b.ReportMetric(float64(len(document.Suite)), "tools-in-suite")
			})
		})
	}
}
