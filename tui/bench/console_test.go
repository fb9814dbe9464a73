package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	"crosscheck/tui/cli/clitest"
)

const (
	// This is more calls than a console keeps in view.
	callsBeforeKeys = 2000
	// The Live tab shows this once the page's tool is listed.
	toolRow    = "read-only"
	keyPresses = 500
	idleFor    = 10 * time.Second
)

// terminal is the console in a pty of 200 by 50 cells.
type terminal struct {
	b   *testing.B
	cmd *exec.Cmd
	pty *os.File

	mu     sync.Mutex
	wanted string
	seen   chan time.Time
}

// openConsole returns once the console has drawn first.
func openConsole(b *testing.B, home, site, first string, flags ...string) *terminal {
	t := &terminal{b: b, cmd: exec.Command(given(b, "CROSSCHECK"), site, "--home", home), wanted: first,
		seen: make(chan time.Time, 1)}
	t.cmd.Args = append(t.cmd.Args, flags...)
	t.cmd.Env = append(os.Environ(), "TERM=xterm-256color")
	var err error
	t.pty, err = pty.StartWithSize(t.cmd, &pty.Winsize{Rows: 50, Cols: 200})
	check(b, err)
	go t.read()
	t.await()
	return t
}

// output is one read of the pty.
type output struct {
	data    []byte
	arrived time.Time
}

// read keeps the emulator's time out of the figures: it stamps each read at once, and leaves the drawing to draw.
func (t *terminal) read() {
	reads := make(chan output, 1024)
	defer close(reads)
	go t.draw(reads)
	for buffer := make([]byte, 1<<16); ; {
		n, err := t.pty.Read(buffer)
		if err != nil {
			return
		}
		reads <- output{slices.Clone(buffer[:n]), time.Now()}
	}
}

func (t *terminal) draw(reads <-chan output) {
	defer close(t.seen)
	screen := clitest.NewScreen(t.b, 200, 50)
	for read := range reads {
		_, _ = screen.Write(read.data)
		t.mu.Lock()
		if t.wanted != "" && strings.Contains(screen.String(), t.wanted) {
			t.wanted = ""
			t.seen <- read.arrived
		}
		t.mu.Unlock()
	}
}

func (t *terminal) await() time.Time {
	select {
	case at, open := <-t.seen:
		if open {
			return at
		}
	case <-time.After(30 * time.Second):
	}
	t.close()
	t.b.Fatalf("the console never drew %q", t.wanted)
	return time.Time{}
}

// press gives the time from a key to the text that it brings up.
func (t *terminal) press(key, text string) time.Duration {
	t.mu.Lock()
	t.wanted = text
	t.mu.Unlock()
	began := time.Now()
	_, err := t.pty.WriteString(key)
	check(t.b, err)
	return t.await().Sub(began)
}

func (t *terminal) close() {
	check(t.b, t.cmd.Process.Signal(os.Interrupt))
	// An ssh client may take no notice of that.
	defer time.AfterFunc(5*time.Second, func() { _ = t.cmd.Process.Kill() }).Stop()
	_ = t.cmd.Wait() // its status is that of a signal
	check(t.b, t.pty.Close())
}

// BenchmarkKeys gives the time from a key to its frame while an agent calls as fast as it can, and then the idle CPU.
func BenchmarkKeys(b *testing.B) {
	site := trivialSite(b)
	home := filledHome(b, site, 1_000_000)
	t := openConsole(b, home, site, toolRow)
	defer t.close()
	agent, use := connect(b, exec.Command(given(b, "CROSSCHECK"), "mcp", "--home", home))
	for n := range callsBeforeKeys {
		pingPage(use, n)
	}
	var streaming sync.WaitGroup
	stop := make(chan struct{})
	streaming.Go(func() {
		for n := callsBeforeKeys; ; n++ {
			select {
			case <-stop:
				return
			default:
				pingPage(use, n)
			}
		}
	})
	var times []time.Duration
	for range keyPresses / 2 {
		times = append(times, t.press("2", "A fork is a copy"), t.press("1", toolRow))
	}
	close(stop)
	streaming.Wait()
	agent.stop()
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMS(times), "ms/key")
	b.ReportMetric(float64(times[len(times)*99/100].Microseconds())/1000, "ms/key-p99")
	reportResident(b, t.cmd.Process.Pid)

	time.Sleep(idleFor) // the measure is of a console at rest, after its last status line has gone
	before := cpuTime(b, t.cmd.Process.Pid)
	time.Sleep(idleFor)
	b.ReportMetric(100*(cpuTime(b, t.cmd.Process.Pid)-before).Seconds()/idleFor.Seconds(), "%CPU-idle")
}

// cpuTime needs Linux.
func cpuTime(b *testing.B, pid int) (total time.Duration) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	if err != nil || len(threads) == 0 {
		b.Fatalf("/proc has no schedstat for the console: %v", err)
	}
	for _, thread := range threads {
		data, err := os.ReadFile(thread)
		check(b, err)
		nanoseconds, err := strconv.ParseInt(strings.Fields(string(data))[0], 10, 64)
		check(b, err)
		total += time.Duration(nanoseconds)
	}
	return total
}
