//go:build steadiness

// Package steadiness_test holds the real binary to its verdicts on a busy machine. Run it with `make steadiness`.
package steadiness_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"crosscheck/scenarios/practice"
	"crosscheck/witness"
	"crosscheck/witness/report"
)

var (
	rounds = flag.Int("rounds", 65, "how often each scenario runs")
	jobs   = flag.Int("jobs", 12, "how many scenarios run at once")
)

// With one round in each, most of the time would go to starting browsers and to the last slow run.
const roundsInABrowser = 5

type tally struct {
	name, target string
	faulty       bool
	verdicts     map[witness.Verdict]int
}

// tallies lists the built-in scenarios, and each fault's own scenario on the honest store.
func tallies() (all []tally) {
	add := func(target string) {
		faulty := strings.Contains(target, "?fault=") || strings.Contains(target, "?build=")
		all = append(all, tally{target, target, faulty, map[witness.Verdict]int{}})
	}
	for _, builtin := range practice.Builtins() {
		add(builtin.Target)
		// The discount fault is caught by the store's plain scenario.
		if fault, found := strings.CutPrefix(builtin.Target, "practice:store?fault="); found && fault != "discount" {
			add("practice:store?scenario=" + fault)
		}
	}
	for _, query := range []string{"", "?fault=cart_errors", "?fault=silent_add", "?fault=challenge", "?fault=no_cart_js"} {
		add("practice:shopfront" + query)
	}
	return all
}

func TestVerdictsHoldOnABusyMachine(t *testing.T) {
	if os.Getenv("CROSSCHECK") == "" || *rounds < 1 {
		t.Fatal("run this with `make steadiness`, for at least one round")
	}
	keepCoresBusy(t)
	all, began := append(tallies(), pageTallies(t)...), time.Now()
	defer printCounts(all)
	for done := 0; done < *rounds; {
		batch := min(roundsInABrowser, *rounds-done)
		for i, run := range runOnce(t, slices.Repeat(all, batch)) {
			each := all[i%len(all)]
			each.verdicts[run.Verdict]++
			if passed := run.Verdict == witness.Passed; passed == each.faulty {
				t.Errorf("round %d: %s is %s: %+v", done+1+i/len(all), each.name, run.Verdict, run.Findings)
			}
		}
		done += batch
		t.Logf("round %d of %d ended after %s", done, *rounds, time.Since(began).Round(time.Second))
	}
}

func keepCoresBusy(t *testing.T) {
	var spinners sync.WaitGroup
	t.Cleanup(spinners.Wait)
	for range runtime.NumCPU() {
		spinners.Go(func() { spin(t.Context()) })
	}
}

func spin(ctx context.Context) {
	for ctx.Err() == nil {
		continue
	}
}

// runOnce returns a run for each tally, in their order.
func runOnce(t *testing.T, all []tally) []report.Run {
	home := t.TempDir()
	defer os.RemoveAll(home)
	args := []string{"run", "--json", "--home", home, "--jobs", strconv.Itoa(*jobs)}
	for _, each := range all {
		args = append(args, each.target)
	}
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), os.Getenv("CROSSCHECK"), args...)
	command.Stderr = &complaints
	output, exit := command.Output() // the faulty scenarios make it exit 1
	var document report.Document
	if err := json.Unmarshal(output, &document); err != nil || len(document.Runs) != len(all) {
		t.Fatalf("%d runs of %d were reported (%v, %v):\n%s", len(document.Runs), len(all), exit, err, &complaints)
	}
	return document.Runs
}

func printCounts(all []tally) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "scenario\tsite\tpassed\tfailed\tinconclusive")
	for _, each := range all {
		site := "honest"
		if each.faulty {
			site = "faulty"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\n", each.name, site,
			each.verdicts[witness.Passed], each.verdicts[witness.Failed], each.verdicts[witness.Inconclusive])
	}
}
