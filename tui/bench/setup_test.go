package bench

import (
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
	out, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	check(b, err)
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	check(b, err)
	b.ReportMetric(kilobytes/1024, "MB-resident")
}
