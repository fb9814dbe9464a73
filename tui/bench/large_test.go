package bench

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"crosscheck/data/ledger"
)

const largeCalls = 5

// Each shape is a reply of about so many megabytes, all of which differs with n. The page makes it before the call.
const largePage = `<!doctype html><title>Large</title><script>
const list = (length, item) => Array.from({length}, (_, i) => item(i));
const rows = (mb, n) => ({rows: list(mb * 12000, (i) => ({id: i, name: 'Item ' + i, price: i %% 997 + 0.5, stock: n, tags: ['new', 'sale'], open: true}))});
const shapes = {
	rows,
	strings: (mb, n) => ({pages: list(5, (i) => ('Page ' + i + ' of call ' + n + ' has many words. ').repeat(mb * 6400))}),
	deep: (mb, n) => list(mb * 1450, (i) => list(90, () => 0).reduce((child) => ({in: child}), {id: i, n})),
	numbers: (mb, n) => list(mb * 500000, (i) => (i * i + n) %% 7),
	'text-block': (mb, n) => ({content: [{type: 'text', text: JSON.stringify(rows(mb * 0.85, n))}]}),
};
const replies = list(%d, (n) => JSON.stringify(shapes[%q](%g, n)));
const state = rows(4.75, 0), save = () => localStorage.setItem('state', JSON.stringify(state));
const tool = (name, execute) => document.modelContext.registerTool({name, description: 'Works on much data.', execute,
	inputSchema: {type: 'object', properties: {n: {type: 'number'}}}, annotations: {readOnlyHint: name === 'read' || name === 'ping'}});
const edit = (n) => state.rows[n * 9001].stock = n + 1;
if (location.search) save();
tool('ping', () => 'pong');
tool('read', ({n}) => replies[n]);
tool('http', ({n}) => fetch('/state?n=' + n, {method: 'POST'}).then(() => 'saved'));
tool('js', ({n}) => (edit(n), 'saved'));
tool('storage', ({n}) => (edit(n), save(), 'saved'));
</script>`

// largeSite has a state of 5 MB, in which a POST changes one field.
func largeSite(b *testing.B, replies int, shape string, megabytes float64) (url string) {
	var edits atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/state":
			_, _ = fmt.Fprintf(w, largePage, replies, shape, megabytes)
		case r.Method == http.MethodPost:
			edits.Add(1)
		default:
			rows := make([]string, 60_000)
			for i := range rows {
				stock := 0
				if i%9001 == 0 && i/9001 < int(edits.Load()) {
					stock = i/9001 + 1
				}
				rows[i] = fmt.Sprintf(
					`{"id":%d,"name":"Item %d","price":%d.50,"stock":%d,"tags":["new","sale"],"open":true}`, i, i, i%997, stock)
			}
			_, _ = io.WriteString(w, `{"rows":[`+strings.Join(rows, ",")+`]}`)
		}
	}))
	b.Cleanup(site.Close)
	return site.URL
}

// BenchmarkLargeReply gives the cost of five replies of 5 MB in each shape, and of one just within the limit.
func BenchmarkLargeReply(b *testing.B) {
	read := func(b *testing.B, calls int, shape string, megabytes float64) {
		measureLarge(b, largeSite(b, calls, shape, megabytes), "read", calls, `"clipped":true`)
	}
	for _, shape := range []string{"rows", "strings", "deep", "numbers", "text-block"} {
		b.Run(shape, func(b *testing.B) { read(b, largeCalls, shape, 5) })
	}
	b.Run("rows-32MB", func(b *testing.B) { read(b, 1, "rows", 29.5) })
	b.Run("run", func(b *testing.B) {
		runLarge(b, "site: "+largeSite(b, largeCalls, "rows", 5), func(n int) string {
			return fmt.Sprintf(`{call: read, args: {n: %d}, expect: [{path: "reply.rows[-1].stock", equals: %d}]}`, n, n)
		})
	})
}

// BenchmarkLargeState gives the cost of five calls that each change one field of an observed state of 5 MB.
func BenchmarkLargeState(b *testing.B) {
	for _, o := range []struct{ kind, target, query string }{{"http", "/state", ""}, {"js", "state", ""},
		{"storage", "state", "?stored"}} {
		scenario := func(b *testing.B) string {
			return fmt.Sprintf("site: %s/%s\nobserve: {state: {%s: %s}}\ntools: {%[3]s: {access: allow}}",
				largeSite(b, 0, "rows", 0), o.query, o.kind, o.target)
		}
		b.Run(o.kind, func(b *testing.B) {
			measureLarge(b, writeLarge(b, scenario(b)), o.kind, largeCalls, `"path":"state.rows[`)
		})
		if o.kind != "http" {
			continue
		}
		b.Run("run", func(b *testing.B) {
			runLarge(b, scenario(b), func(n int) string {
				return fmt.Sprintf(
					`{call: %s, args: {n: %d}, expect: [{path: "state.rows[?@.id == %d].stock", changed_by: %d}]}`,
					o.kind, n, n*9001, n+1)
			})
		})
	}
}

func writeLarge(b *testing.B, scenario string) (path string) {
	path = filepath.Join(b.TempDir(), "large.yaml")
	check(b, os.WriteFile(path, []byte(scenario), 0o600))
	return path
}

// measureLarge calls a tool through `crosscheck mcp`.
func measureLarge(b *testing.B, target, tool string, calls int, want string) {
	home := b.TempDir()
	c, use := connect(b, exec.Command(given(b, "CROSSCHECK"), "mcp", target, "--home", home, "--browser",
		browserAt(b, "chromium-headless-shell")))
	use("list_page_tools", `{}`, tool)
	// This call has the first reading of the state recorded.
	use("call_page_tool", `{"name":"ping"}`, "pong")
	opening, cpu := ledgerBytes(b, home), cpuSeconds(b, c.pid)
	var times []time.Duration
	for n := range calls {
		began := time.Now()
		use("call_page_tool", fmt.Sprintf(`{"name":%q,"arguments":{"n":%d}}`, tool, n), want)
		times = append(times, time.Since(began))
	}
	b.ReportMetric(statusMB(c.pid, "VmHWM"), "MB-peak")
	b.ReportMetric((cpuSeconds(b, c.pid)-cpu)/float64(calls), "cpu-s/call")
	c.stop()
	reportSeconds(b, times)
	b.ReportMetric(float64(ledgerBytes(b, home)-opening)/1024/float64(calls), "KB-ledger/call")
}

// runLarge runs five steps, which must pass.
func runLarge(b *testing.B, scenario string, step func(n int) string) {
	scenario += "\nsteps:\n"
	for n := range largeCalls {
		scenario += "  - " + step(n) + "\n"
	}
	home := b.TempDir()
	cmd := exec.Command(given(b, "CROSSCHECK"), "run", writeLarge(b, scenario), "--home", home,
		"--browser", browserAt(b, "chromium-headless-shell"))
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	began, done, peak := time.Now(), make(chan error), 0.0
	check(b, cmd.Start())
	go func() { done <- cmd.Wait() }()
	// The peak that the system keeps for an ended process includes its browser's.
	for {
		select {
		case <-time.After(10 * time.Millisecond):
			peak = max(peak, statusMB(cmd.Process.Pid, "VmHWM"))
		case err := <-done:
			if err != nil {
				b.Fatalf("%v\n%.2000s", err, &out)
			}
			b.ReportMetric(peak, "MB-peak")
			reportSeconds(b, []time.Duration{time.Since(began)})
			b.ReportMetric(float64(ledgerBytes(b, home))/(1<<20), "MB-ledger")
			return
		}
	}
}

// ledgerBytes is the size of a copy, which leaves out the log.
func ledgerBytes(b *testing.B, home string) int64 {
	store, err := ledger.OpenExisting(home)
	check(b, err)
	defer store.Close()
	snapshot := b.TempDir()
	check(b, store.CopyTo(snapshot))
	file, err := os.Stat(filepath.Join(snapshot, ledger.DatabaseFile))
	check(b, err)
	return file.Size()
}

// cpuSeconds is the time that a process has run, without its children's.
func cpuSeconds(b *testing.B, pid int) float64 {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	check(b, err)
	_, rest, _ := strings.Cut(string(stat), ") ")
	user, _ := strconv.Atoi(strings.Fields(rest)[11])
	system, _ := strconv.Atoi(strings.Fields(rest)[12])
	return float64(user+system) / 100
}
