package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const stepsPage = `<!doctype html><title>Steps</title><p id="n">0</p><script>
	const list = [], inputSchema = {type: 'object', properties: {n: {type: 'number'}}};
	const offer = (name, execute) => document.modelContext.registerTool({name, description: 'Changes the page.', inputSchema, execute});
	localStorage.list = '[]';
	offer('count', ({n}) => { document.getElementById('n').textContent = n; return {n} });
	offer('append', ({n}) => { list.push(n); localStorage.list = JSON.stringify(list); return {n} });
</script>`

// stepKind is a scenario of any length: its start, and a step with its number as the first argument.
type stepKind struct{ name, start, step string }

var (
	counting = stepKind{"counter", `observe: {n: {dom: "#n", as: number}}`,
		`{call: count, args: {n: %[1]d}, expect: {path: n, equals: %[1]d}}`}
	appending = stepKind{"list", `observe: {list: {storage: list}}`,
		`{call: append, args: {n: %[1]d}, expect: {path: list, count: %[1]d}}`}
)

func (k stepKind) scenario(b *testing.B, site string, steps int) (path string) {
	var text strings.Builder
	fmt.Fprintf(&text, "site: %s\ntools: {count: {access: allow}}\n%s\nsteps:\n", site, k.start)
	for n := 1; n <= steps; n++ {
		fmt.Fprintf(&text, "  - "+k.step+"\n", n)
	}
	return writeTemporary(b, "steps.yaml", text.String())
}

func writeTemporary(b *testing.B, name, text string) (path string) {
	path = filepath.Join(b.TempDir(), name)
	check(b, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// processorTime is what an ended process used, with the children that it waited for.
func processorTime(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// BenchmarkSteps gives the CPU time of a run of 200 calls and of 2,000, from start to exit.
func BenchmarkSteps(b *testing.B) {
	site, browser := servePage(b, stepsPage), browserAt(b, "chromium-headless-shell")
	compare := func(name string, run func(b *testing.B, calls int) time.Duration) {
		b.Run(name, func(b *testing.B) {
			short, long := run(b, 200), run(b, 2000)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(short.Seconds(), "s-cpu-200")
			b.ReportMetric(long.Seconds(), "s-cpu-2000")
			b.ReportMetric(long.Seconds()/short.Seconds(), "times")
		})
	}
	for _, kind := range []stepKind{counting, appending} {
		compare("run/"+kind.name, func(b *testing.B, calls int) time.Duration {
			cmd := exec.Command(given(b, "CROSSCHECK"), "run", kind.scenario(b, site, calls), "--home",
				b.TempDir(), "--browser", browser,
				"--json", "--html", "report.html", "--junit", "report.xml", "--markdown", "report.md")
			cmd.Dir = b.TempDir()
			check(b, cmd.Run())
			return processorTime(cmd)
		})
	}
	compare("mcp", func(b *testing.B, calls int) time.Duration {
		cmd := exec.Command(given(b, "CROSSCHECK"), "mcp", counting.scenario(b, site, calls), "--home",
			b.TempDir(), "--browser", browser)
		agent, use := connect(b, cmd)
		for n := 1; n <= calls; n++ {
			use("call_page_tool", fmt.Sprintf(`{"name": "count", "arguments": {"n": %d}}`, n), `"findings":[]`)
		}
		agent.stop()
		return processorTime(cmd)
	})
}
