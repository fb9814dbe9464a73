package bench

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// given returns a path that the user names, without which there is nothing to measure.
func given(b *testing.B, variable string) string {
	b.Helper()
	if os.Getenv(variable) == "" {
		b.Skipf("%s is not set", variable)
	}
	return os.Getenv(variable)
}

func browserAt(b *testing.B, name string) string {
	b.Helper()
	path, err := exec.LookPath(name)
	check(b, err)
	return path
}

var browsers = []string{"chromium", "chromium-headless-shell"}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func medianMS(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2].Microseconds()) / 1000
}

func reportResident(b *testing.B, pid int) {
	b.Helper()
	megabytes := statusMB(pid, "VmRSS")
	if megabytes == 0 {
		b.Fatalf("/proc gives no memory for process %d", pid)
	}
	b.ReportMetric(megabytes, "MB-resident")
}

// statusMB is 0 for a process that has gone.
func statusMB(pid int, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	figure, _, _ := strings.Cut(rest, "kB")
	kilobytes, _ := strconv.ParseFloat(strings.TrimSpace(figure), 64)
	return kilobytes / 1024
}

func reportSeconds(b *testing.B, times []time.Duration) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMS(times)/1000, "s")
}
