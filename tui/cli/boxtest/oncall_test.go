//go:build linux

package boxtest

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/tui/cli/clitest"
	"crosscheck/witness/value"
)

const example = "../../../docs/examples/real-incident"

// priceService is the documented example, on free ports.
type priceService struct {
	t                  *testing.T
	dir, live, alerter string
	prometheus         *exec.Cmd
}

func freeAddress(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func startPriceService(t *testing.T) *priceService {
	p, monitor := &priceService{t: t, dir: t.TempDir(), live: freeAddress(t), alerter: freeAddress(t)}, freeAddress(t)
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", filepath.Join(p.dir, "service"),
		example).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	moved := strings.NewReplacer("127.0.0.1:18080", p.live, "127.0.0.1:19090", monitor, "127.0.0.1:19093", p.alerter)
	for _, name := range []string{"incident.yaml", "prometheus.yml", "rules.yml", "alertmanager.yml"} {
		text, err := os.ReadFile(filepath.Join(example, name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(p.dir, name), []byte(moved.Replace(string(text))), 0o600))
	}
	debians, _ := exec.LookPath("prometheus-alertmanager")
	p.start("Listening on", cmp.Or(debians, "alertmanager"), "--config.file=alertmanager.yml", "--storage.path=data/alerts",
		"--web.listen-address="+p.alerter, "--cluster.listen-address=")
	p.prometheus = p.start("ready to receive web requests", "prometheus", "--config.file=prometheus.yml",
		"--storage.tsdb.path=data",
		"--web.listen-address="+monitor)
	p.start("is serving", "./service", "serve", "-listen", p.live)
	return p
}

// start waits until the program has printed ready.
func (p *priceService) start(ready, program string, args ...string) *exec.Cmd {
	var log output
	cmd := exec.CommandContext(p.t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, &log, &log
	must(p.t, cmd.Start())
	p.t.Cleanup(func() { _ = cmd.Wait() }) // the test's end has killed it
	until(p.t, program+" is ready", log.grew.Next, func() bool { return strings.Contains(log.String(), ready) })
	return cmd
}

func (p *priceService) ask(method, address string) value.Value {
	request, err := http.NewRequestWithContext(enginetest.Context(p.t), method, "http://"+address, http.NoBody)
	must(p.t, err)
	response, err := http.DefaultClient.Do(request)
	must(p.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(p.t, err)
	return value.ObjectOf(value.Field("answer", value.ParseOrText(string(body))))
}

func (p *priceService) deployBadRelease() { p.ask(http.MethodPost, p.live+"/deploy/1.5.0") }

func TestAShiftOnTheRealExample(t *testing.T) {
	t.Parallel()
	prices, b := startPriceService(t), newBox(t)
	var paged output
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&paged, r.Body) }))
	defer chat.Close()
	b.scenarios = filepath.Join(prices.dir, "incident.yaml")
	flags := []string{"--allow-commands", "--webhook", chat.URL}
	s := b.serve(flags...)
	console, oncall := s.sit(t), b.Agent("oncall")
	console.See(`HEALTHY`)

	prices.deployBadRelease()
	console.See(`OPEN`)
	console.See(`PriceErrors`)
	until(t, "the chat is told", paged.grew.Next, func() bool {
		return strings.Contains(paged.String(), "Price requests fail") && strings.Contains(paged.String(), "ssh ")
	})
	clitest.Want(t, oncall.Use("incident_snapshot", `{}`), "state", `"open"`, "revision", `1`)

	var forks sync.WaitGroup
	for fork, action := range map[string]string{"back": "rollback", "flag": "disable_unit_prices",
		"restart": "restart_workers"} {
		forks.Go(func() {
			clitest.Want(t, oncall.Use("scenario_fork", fmt.Sprintf(`{"name":%q}`, fork)), "mode", `"twin"`)
			clitest.Want(t, oncall.Use("scenario_simulate", fmt.Sprintf(`{"fork":%q,"tool":%q}`, fork, action)),
				"status", `"ok"`)
		})
	}
	forks.Wait()
	clitest.Want(t, oncall.Use("scenario_compare", `{}`), "ranking[*].recovers", `[true,true,false]`,
		"ranking[2].fork", `"restart"`)
	clitest.Want(t, prices.ask(http.MethodGet, prices.alerter+`/api/v2/alerts?filter=fork="restart"`),
		"answer[*].receivers[*].name", `["nobody"]`)
	console.See(`(?i)twin.*alert|alert.*twin`)

	proposal := oncall.Use("mitigation_stage", `{"fork":"back","rationale":"It recovered in its twin."}`)
	clitest.Want(t, proposal, "status", `"pending"`, "calls[0].arguments.version", `"1.4.0"`)
	console.See(`1 waiting`)
	console.Approve()
	console.See(`(?i)applied`)
	s.kill()

	s = b.serve(flags...)
	console, oncall = s.sit(t), b.Agent("oncall")
	clitest.Want(t, oncall.Finish(oncall.Use("wait_for_call", waitingFor(proposal))), "status", `"applied"`, "recovered", `true`)
	clitest.Want(t, prices.ask(http.MethodGet, prices.live+"/deploys"), "answer[*].version", `["1.5.0","1.4.0"]`)
	receipt := oncall.Use("run_verification", `{}`)
	clitest.Want(t, receipt, "passed", `true`)
	resolution := fmt.Sprintf(`{"revision":1,"receipt":%s,"summary":"Rolled back to 1.4.0."}`, receipt.Get("receipt"))
	clitest.Want(t, oncall.Use("submit_resolution", resolution), "state", `"resolved"`)
	console.See(`RESOLVED`)
	wantPostMortem(t, b, "Price requests fail", "PriceErrors", "1.5.0", "rollback", "alice", "Peak")

	prices.deployBadRelease()
	console.See(`(?i)reopen`)
	console.See(`2\d(\.\d+)? ?%`)

	// With Prometheus down, the last figures are no longer the present.
	must(t, prices.prometheus.Process.Kill())
	console.See(`(?i)stale`)
	clitest.Want(t, oncall.Use("incident_snapshot", `{}`), "metrics[0].now", `null`)
}

func wantPostMortem(t *testing.T, b *box, words ...string) {
	t.Helper()
	dir := t.TempDir()
	cmd := b.Command("export")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	written, _ := filepath.Glob(filepath.Join(dir, "*.md"))
	if len(written) != 1 {
		t.Fatalf("export wrote %q", written)
	}
	text, err := os.ReadFile(written[0])
	must(t, err)
	t.Logf("the post-mortem:\n%s", text)
	for _, word := range words {
		if !strings.Contains(string(text), word) {
			t.Errorf("the post-mortem lacks %q", word)
		}
	}
}
