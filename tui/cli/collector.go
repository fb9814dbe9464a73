package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector has large replies and readings count for a quarter towards the next collection. Go lets the heap grow
// by as much as is in use, to pay for marking it, but text takes no marking. GOGC, if set, has the last word.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const leastGrowth = 16 << 20
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(heap)
	live, marked := heap[0].Value.Uint64(), heap[1].Value.Uint64()
	growth := max(leastGrowth, (live+3*marked)/4)
	debug.SetGCPercent(int(min(100, 100*growth/max(live, 1))))
	// This runs again after the next collection.
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{})
}
