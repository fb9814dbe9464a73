//go:build linux

package boxtest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	soakFor = flag.Duration("soak.for", 0, "keep the crowd at work for this long, and judge the server's memory")
	rounds  = flag.Int("soak.rounds", 2, "how often to kill the server")
)

const (
	// filled is the number of calls after which every bounded list in the server is full.
	filled = 1100
	// allowedGrowth is above the garbage collector's swing.
	allowedGrowth = 1.10
)

func TestACrowdLosesNothing(t *testing.T) {
	t.Parallel()
	b, l := newBox(t), newLoad()
	s := b.serve()
	watchers := make([]*watcher, crowd)
	for i := range watchers {
		watchers[i] = s.watch()
	}
	started := time.Now()
	var agents sync.WaitGroup
	defer agents.Wait()
	for i := range crowd {
		agents.Go(func() {
			if *soakFor == 0 {
				if err := l.work(t.Context(), s, worker(i), 1, func() bool { return true }); err != nil {
					t.Error(err)
				}
			}
			// Agents come and go, so that whatever a connection leaves behind adds up.
			for more := func() bool { return time.Since(started) < *soakFor && !t.Failed() }; more(); {
				if err := l.work(t.Context(), s, worker(i), 10, more); err != nil {
					t.Error(err)
				}
			}
		})
	}
	if *soakFor > 0 {
		judgeMemory(t, s.sample(l, watchers))
	}
	agents.Wait()
	t.Logf("%d agents and %d consoles: %d calls in %s", crowd, crowd, l.finished(), time.Since(started).Round(time.Second))

	// A console that shows the last request has folded every entry before it.
	cashier, paid := s.agent(t, "cashier", ""), make(chan error, 1)
	go func() { paid <- l.place(t.Context(), cashier, "cashier", "pay") }()
	for _, w := range watchers {
		w.see(t, "1 waiting")
	}
	joined, alice := time.Now(), s.sit(t)
	alice.See("1 waiting")
	t.Logf("a new console caught up in %s", time.Since(joined).Round(time.Millisecond))
	alice.Approve()
	must(t, <-paid)
	s.stop()
	l.audit(t, b)
}

// sample is the server at one moment.
type sample struct{ calls, kilobytes, files int }

// sample reads the server's size each second. Every ten seconds one console leaves and another joins.
func (s *server) sample(l *load, watchers []*watcher) (samples []sample) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	process := fmt.Sprintf("/proc/%d/", s.cmd.Process.Pid)
	for end := time.Now().Add(*soakFor); (<-ticker.C).Before(end) && !s.t.Failed(); {
		status, err := os.ReadFile(process + "status")
		must(s.t, err)
		files, err := os.ReadDir(process + "fd")
		must(s.t, err)
		samples = append(samples, sample{l.finished(), statusField(status, "VmRSS"), len(files)})
		if len(samples)%10 == 0 {
			i := len(samples) / 10 % len(watchers)
			must(s.t, watchers[i].Close())
			watchers[i] = s.watch()
		}
	}
	return samples
}

// judgeMemory compares the first and the last third of the time after the server's lists have filled.
func judgeMemory(t *testing.T, samples []sample) {
	for part := range slices.Chunk(samples, len(samples)/10+1) {
		last := part[len(part)-1]
		t.Logf("after %6d calls: RSS %4d MB, %3d open files", last.calls, medianSize(part)>>10, last.files)
	}
	const fewestSamples = 30
	steady := slices.DeleteFunc(samples, func(s sample) bool { return s.calls < filled })
	if len(steady) < fewestSamples {
		t.Errorf("only %d samples came after the first %d calls, too few to judge memory: give a longer -soak.for",
			len(steady), filled)
		return
	}
	third := len(steady) / 3
	early, late := medianSize(steady[:third]), medianSize(steady[len(steady)-third:])
	t.Logf("RSS once filled: %d MB in the first third, %d MB in the last", early>>10, late>>10)
	if early == 0 || float64(late) > allowedGrowth*float64(early) {
		t.Error("memory is not flat")
	}
}

func medianSize(samples []sample) int {
	return slices.SortedFunc(slices.Values(samples), func(a, b sample) int {
		return a.kilobytes - b.kilobytes
	})[len(samples)/2].kilobytes
}

func TestKillsLoseNothingAndRepeatNothing(t *testing.T) {
	t.Parallel()
	b, l := newBox(t), newLoad()
	for round := 0; round < *rounds && !t.Failed(); round++ {
		l.killUnder(t, b.serve("--hold", "250ms"))
	}

	// Each call that an agent was left waiting for now has an answer, and asking sends nothing.
	s, outcomes := b.serve("--rate", "60000"), map[string]int{} // they are asked for without pause
	agents := map[bool]agent{false: s.agent(t, "ada", "shop"), true: s.agent(t, "ada", "till")}
	for id, told := range l.acknowledged {
		if told.status != "" {
			continue
		}
		result := agents[told.actor == "agent:cashier"].use("wait_for_call", `{"call_id": "`+id+`"}`)
		status := result.Get("status").Str()
		if neverSent := status == "denied" && b.site.counts()[told.order] == 0; status != "ok" &&
			status != "unknown" && !neverSent {
			t.Errorf("after the kill, %s is %s", told.order, result)
		}
		outcomes[status]++
	}
	s.stop()
	t.Logf("%d kills; the calls that agents were left waiting for: %v", *rounds, outcomes)
	l.audit(t, b)
}

// killUnder kills a server at a random point, with the crowd at work and an approval just typed.
func (l *load) killUnder(t *testing.T, s *server) {
	ctx, cancel := context.WithCancel(t.Context())
	var agents sync.WaitGroup
	defer agents.Wait()
	defer cancel()
	var killed atomic.Bool
	run := func(work func() error) {
		agents.Go(func() {
			if err := work(); errors.Is(err, errNotOK) || err != nil && !killed.Load() {
				t.Error(err)
			}
		})
	}
	alive := func() bool { return !killed.Load() }
	for i := range crowd {
		run(func() error { return l.work(ctx, s, worker(i), 1<<30, alive) })
	}
	cashier, alice := s.agent(t, "cashier", ""), s.sit(t)
	defer cashier.Close()
	run(func() (err error) {
		for err == nil && alive() {
			err = l.place(ctx, cashier, "cashier", "pay")
		}
		return err
	})
	progress := func(calls int) {
		goal := l.finished() + calls
		until(t, "the crowd makes progress", l.answered.Next, func() bool { return l.finished() >= goal || t.Failed() })
	}
	progress(1 + rand.N(crowd))
	alice.See("1 waiting")
	alice.Send(alice.OpenRequest() + "\r")
	progress(rand.N(4))
	// Orders arrive in the middle of a call, and answers at its end.
	if rand.N(2) == 0 {
		seen := s.site.Counter.Load()
		until(t, "an order arrives", s.site.arrived.Next, func() bool { return s.site.Counter.Load() > seen || t.Failed() })
	}
	killed.Store(true)
	s.kill()
}
