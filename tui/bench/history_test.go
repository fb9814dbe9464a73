package bench

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"testing"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/witness/record"
)

// BenchmarkHistory opens the console on a small and a large ledger, and verifies each.
func BenchmarkHistory(b *testing.B) {
	site := trivialSite(b)
	for _, size := range []int{1000, 100_000, 1_000_000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			home := filledHome(b, site, size)
			var opens []time.Duration
			for range starts {
				began := time.Now()
				t := openConsole(b, home, site, toolRow)
				opens = append(opens, time.Since(began))
				t.close()
			}
			began := time.Now()
			peak := peakResident(b, exec.Command(given(b, "CROSSCHECK"), "verify", "--home", home))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(time.Since(began).Seconds(), "s-to-verify")
			b.ReportMetric(peak, "MB-to-verify")
			b.ReportMetric(medianMS(opens), "ms-to-open")
		})
	}
}

// filledHome repeats the entries of one real run of 50 calls, each time as a run of its own.
func filledHome(b *testing.B, site string, size int) string {
	home := b.TempDir()
	agent, use := connect(b, exec.Command(given(b, "CROSSCHECK"), "mcp", site, "--home", home))
	for n := range 50 {
		pingPage(use, n)
	}
	agent.stop()
	store, err := ledger.Open(home)
	check(b, err)
	var run []record.Entry
	for entry, err := range store.Entries(ledger.Query{}) {
		check(b, err)
		run = append(run, entry)
	}
	for filled := len(run); filled < size; filled += len(run) {
		again := slices.Clone(run)
		for i := range again {
			if again[i].Run != "" {
				again[i].Run = fmt.Sprintf("copy%d", filled)
			}
		}
		_, err := store.Append(again...)
		check(b, err)
	}
	check(b, store.Close())
	return home
}

// peakResident runs a command to its end, and gives the most megabytes that it was seen to hold. It needs Linux.
func peakResident(b *testing.B, cmd *exec.Cmd) (megabytes float64) {
	check(b, cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		megabytes = max(megabytes, statusMB(cmd.Process.Pid, "VmHWM"))
		select {
		case err := <-ended:
			check(b, err)
			return megabytes
		case <-time.After(5 * time.Millisecond):
		}
	}
}
