package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/witness/value"
)

// workload is one home folder, with inputs that are scale times the small ones.
type workload struct {
	b      *testing.B
	scale  int
	home   string
	folder string
	site   string
	// rows are in the order that they were timed.
	rows    []string
	seconds map[string]float64
}

// BenchmarkCommands times each command and agent tool once on a small input, and once on one ten times as large.
// The small ones are 40 tools, 30 steps, 2 trials, 4 reports, an audit of 5 calls, and 50 claims.
func BenchmarkCommands(b *testing.B) {
	var loads []*workload
	for _, scale := range []int{1, 10} {
		w := &workload{b: b, scale: scale, folder: b.TempDir(), seconds: map[string]float64{}}
		w.site = browsertest.Serve(b, map[string]string{"/": pageOfTools(40 * scale), "/steps": stepsPage}, nil)
		var credential string
		w.home, credential = homeWithCredential(b)
		w.timeBox(w.timeCommands(), credential)
		loads = append(loads, w)
	}
	for _, row := range loads[0].rows {
		b.Run(row, func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(loads[0].seconds[row], "s-small")
			b.ReportMetric(loads[1].seconds[row], "s-ten-times")
		})
	}
}

func (w *workload) time(row string, work func()) {
	began := time.Now()
	work()
	w.rows, w.seconds[row] = append(w.rows, row), time.Since(began).Seconds()
}

func (w *workload) command(arguments ...string) *exec.Cmd {
	cmd := exec.Command(given(w.b, "CROSSCHECK"), arguments...)
	cmd.Dir = w.folder
	cmd.Env = append(os.Environ(), "TERM=xterm-256color", "CROSSCHECK_HOME="+w.home,
		"CROSSCHECK_BROWSER="+browserAt(w.b, "chromium-headless-shell"))
	return cmd
}

// run times a command that must succeed, and returns what it printed.
func (w *workload) run(row string, arguments ...string) string {
	var out, problems strings.Builder
	cmd := w.command(arguments...)
	cmd.Stdout, cmd.Stderr = &out, &problems
	w.time(row, func() {
		if err := cmd.Run(); err != nil {
			w.b.Fatalf("%s: %v\n%.2000s\n%s", row, err, &out, &problems)
		}
	})
	return out.String()
}

// onTerminal starts a command in a pty, and returns once it has drawn first.
func onTerminal(b *testing.B, cmd *exec.Cmd, first string) *terminal {
	t := &terminal{b: b, cmd: cmd, wanted: first, seen: make(chan time.Time, 1)}
	var err error
	t.pty, err = pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
	check(b, err)
	go t.read()
	t.await()
	return t
}

// timeCommands returns the id of the run of many steps that it leaves in the ledger.
func (w *workload) timeCommands() (run string) {
	b, site := w.b, w.site+"/steps"
	w.run("lint", "lint", w.site, "--wait", "200ms")
	pack := "observe:\n  cart: {http: /cart.js, ignore: [token]}\ntools: {get_cart: {changes: []}}\nsteps:\n" +
		strings.Repeat("  - {call: get_cart, expect: {path: cart.item_count, same_as: reply.item_count}}\n", 5*w.scale)
	w.run("audit", "audit", "practice:shopfront", "--pack", writeTemporary(b, "pack.yaml", pack))
	w.run("trials", "run", counting.scenario(b, site, 3), "--trials", strconv.Itoa(2*w.scale))
	w.run("benchmarks", "benchmarks", "last")

	report := w.run("run", "run", counting.scenario(b, site, 30*w.scale), "--json")
	run = value.MustPath("runs[0].id").Select(value.MustParse(report)).Str()
	w.run("runs", "runs")
	w.run("show", "show", run)
	w.run("export", "export", run, "--out", "proof.json")
	w.run("verify/ledger", "verify")
	w.run("verify/bundle", "verify", "proof.json")
	w.run("diff", "diff", run, "proof.json")
	merge := []string{"merge", "--html", "merged.html", "--junit", "merged.xml", "--markdown", "merged.md"}
	short := w.run("run/short", "run", counting.scenario(b, site, 30), "--json")
	id := value.MustPath("runs[0].id").Select(value.MustParse(short)).Str()
	for n := range 4 * w.scale {
		merge = append(merge, writeTemporary(b, "part.json", strings.ReplaceAll(short, id, fmt.Sprint("part", n))))
	}
	w.run("merge", merge...)

	var player *terminal
	w.time("replay/open", func() {
		player = onTerminal(b, w.command("replay", filepath.Join(w.folder, "proof.json"), "--paused"), "REPLAY")
	})
	defer player.close()
	w.time("replay/seek-to-end", func() { player.press("$", "end: passed") })
	return run
}
