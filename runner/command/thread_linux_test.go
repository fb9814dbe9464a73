package command_test

import (
	"runtime"
	"sync"
	"testing"

	"crosscheck/runner/command"
)

// endThreads ends idle threads, as each start of root's browser ends one.
func endThreads() {
	const threads = 64
	var locked sync.WaitGroup
	locked.Add(threads)
	for range threads {
		go func() {
			runtime.LockOSThread()
			locked.Done()
			locked.Wait()
		}()
	}
	locked.Wait()
}

func TestAProgramOutlivesCrosschecksThreads(t *testing.T) {
	for range 5 {
		process, err := command.Start("", []string{"sleep", "60"})
		if err != nil {
			t.Fatal(err)
		}
		defer process.Stop()
		for range 3 {
			endThreads()
			if _, err := command.Output(t.Context(), "", []string{"true"}); err != nil {
				t.Fatal(err)
			}
		}
		if err := process.Err(); err != nil {
			t.Fatal(err)
		}
	}
}
