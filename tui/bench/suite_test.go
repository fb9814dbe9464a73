package bench

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"crosscheck/witness/value"
)

// A run that takes this long mostly sleeps, and so varies too little to be worth repeating.
const slowRun = 8 * time.Second

// BenchmarkSuite runs two of webmcp-evals' own suites from start to exit, with --jobs and in order.
func BenchmarkSuite(b *testing.B) {
	checkout := given(b, "WEBMCP_TOOLS")
	site := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(checkout, "demos"))))
	defer site.Close()
	for _, demo := range []string{"pizza-maker", "doors"} {
		url, suite := site.URL+"/"+demo+"/", filepath.Join(checkout, "webmcp-evals", "examples", demo, "evals.json")
		b.Run(demo+"/webmcp-evals", func(b *testing.B) {
			timeCommand(b, "node", given(b, "WEBMCP_EVALS"), "--chrome-channel", "chrome", "smoke", "-u", url, "-e", suite)
		})
		for _, browser := range browsers {
			run := func(b *testing.B, flags ...string) {
				timeCommand(b, given(b, "CROSSCHECK"), append([]string{"run", suite, "--site", url,
					"--home", b.TempDir(), "--browser", browserAt(b, browser)}, flags...)...)
			}
			b.Run(demo+"/crosscheck-jobs/"+browser, func(b *testing.B) { run(b, "--jobs", "6") })
			b.Run(demo+"/crosscheck-in-order/"+browser, func(b *testing.B) { run(b) })
			b.Run(demo+"/floor/"+browser, func(b *testing.B) { timeFloor(b, browserAt(b, browser), url, suite) })
		}
	}
}

func timeCommand(b *testing.B, program string, arguments ...string) {
	reportMedian(b, func() {
		cmd := exec.Command(program, arguments...)
		cmd.Dir = b.TempDir()
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
	})
}

func reportMedian(b *testing.B, run func()) {
	var times []time.Duration
	for range starts {
		began := time.Now()
		run()
		if times = append(times, time.Since(began)); times[0] > slowRun {
			break
		}
	}
	reportSeconds(b, times)
}

func timeFloor(b *testing.B, browser, url, suite string) {
	data, err := os.ReadFile(suite)
	check(b, err)
	cases, err := value.Parse(data)
	check(b, err)
	reportMedian(b, func() {
		c, stop := startBare(b, browser)
		for _, one := range cases.Items() {
			closeIt := c.open(url)
			c.callAll(one.Get("expectedCall"))
			closeIt()
		}
		stop()
	})
}

func (c *bare) callAll(expected value.Value) {
	for _, call := range expected.Items() {
		if name := call.Get("functionName").Str(); name != "" {
			c.call(name, call.Get("arguments").Or(value.ObjectOf()))
		}
		c.callAll(call.Get("ordered").Or(call.Get("unordered")))
	}
}
