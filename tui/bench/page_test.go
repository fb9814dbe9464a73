package bench

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"crosscheck/witness/value"
)

// BenchmarkPage gives the median of 60 calls that each change one text, above a list of about 30 or 50,000 elements.
// The browser paints the page after each change, and a call that follows at once waits for that. An agent's call does not
// follow at once, so the calls are timed after a pause too.
func BenchmarkPage(b *testing.B) {
	for _, rows := range []int{10, 16_667} {
		site := servePage(b, `<!doctype html><title>List</title><p id=count>0</p><ul>`+
			strings.Repeat(`<li><span>Row</span><b>1</b></li>`, rows)+`</ul>
			<script>document.modelContext.registerTool({name: 'ping', description: 'Counts.', inputSchema: {type: 'object'},
				execute: ({n}) => 'pong ' + (count.textContent = n)})</script>`)
		b.Run(fmt.Sprintf("%d-elements/crosscheck", 3*rows), func(b *testing.B) {
			c, use := connect(b, exec.Command(given(b, "CROSSCHECK"), "mcp", site, "--allow", "ping",
				"--home", b.TempDir(), "--browser", browserAt(b, "chromium")))
			defer c.stop()
			timeChanges(b, func(n int) {
				use("call_page_tool", fmt.Sprintf(`{"name":"ping","arguments":{"n":%d}}`, n), fmt.Sprintf(`"after":"%d"`, n))
			})
		})
		b.Run(fmt.Sprintf("%d-elements/floor", 3*rows), func(b *testing.B) {
			c, stop := startBare(b, browserAt(b, "chromium"))
			defer stop()
			c.open(site)
			timeChanges(b, func(n int) { c.call("ping", value.ObjectOf(value.Field("n", value.Int(n)))) })
		})
	}
}

func timeChanges(b *testing.B, change func(n int)) {
	const changes = 60
	n := 0
	for _, way := range []struct {
		unit  string
		pause time.Duration
	}{{"ms/call-at-once", 0}, {"ms/call-after-pause", 100 * time.Millisecond}} {
		var times []time.Duration
		for range changes {
			time.Sleep(way.pause)
			n++
			began := time.Now()
			change(n)
			times = append(times, time.Since(began))
		}
		b.ReportMetric(medianMS(times), way.unit)
	}
	b.ReportMetric(0, "ns/op")
}
