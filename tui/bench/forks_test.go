package bench

import (
	"fmt"
	"os/exec"
	"testing"
	"time"
)

// BenchmarkForks opens four forks of the practice outage one after another, simulates a fix in each, and compares them.
func BenchmarkForks(b *testing.B) {
	for _, browser := range browsers {
		b.Run(browser, func(b *testing.B) {
			var times []time.Duration
			for range starts {
				agent, use := connect(b, exec.Command(given(b, "CROSSCHECK"), "mcp", "practice:outage",
					"--home", b.TempDir(), "--browser", browserAt(b, browser)))
				use("incident_snapshot", `{}`, "rollback_deploy")
				began := time.Now()
				for n, tool := range []string{"rollback_deploy", "bypass_response_cache", "scale_web", "purge_edge_cache"} {
					use("scenario_fork", fmt.Sprintf(`{"name":"fix-%d","hypothesis":"It helps."}`, n), "fix-")
					use("scenario_simulate", fmt.Sprintf(`{"fork":"fix-%d","tool":%q}`, n, tool), `"status":"ok"`)
				}
				use("scenario_compare", `{}`, `"ranking":[{"fork":"fix-0"`)
				times = append(times, time.Since(began))
				agent.stop()
			}
			reportSeconds(b, times)
		})
	}
}
