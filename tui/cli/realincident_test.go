package cli_test

import (
	"bufio"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"crosscheck/tui/cli/clitest"
)

const example = "../../docs/examples/real-incident"

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// serve starts a program in dir, and waits until it prints ready.
func serve(t *testing.T, dir, ready string, argv ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	output, err := cmd.StderrPipe()
	cmd.Dir, cmd.Stdout = dir, cmd.Stderr
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.Contains(lines.Text(), ready) {
			go func() {
				for lines.Scan() {
					continue // a full pipe would stall it
				}
			}()
			return cmd
		}
	}
	t.Fatalf("%s ended before it was ready", argv[0])
	return nil
}

// The documented example: a real service under traffic, a real Prometheus, and twins started by command.
func TestTheRealIncidentExample(t *testing.T) {
	t.Parallel()
	dir, live, monitor := t.TempDir(), freeAddress(t), freeAddress(t)
	if out, err := exec.Command("go", "build", "-o", filepath.Join(dir, "service"), example).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, name := range []string{"incident.yaml", "prometheus.yml"} {
		text, err := os.ReadFile(filepath.Join(example, name))
		if err == nil {
			moved := strings.NewReplacer("127.0.0.1:18080", live, "127.0.0.1:19090", monitor).Replace(string(text))
			err = os.WriteFile(filepath.Join(dir, name), []byte(moved), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	prometheus := serve(t, dir, "ready to receive web requests", "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address="+monitor)
	serve(t, dir, "is serving", "./service", "serve", "-listen", live, "-prometheus", "http://"+monitor)

	home := clitest.NewHome(t)
	console := home.Console(filepath.Join(dir, "incident.yaml"), "--allow-commands")
	console.See(`error_rate`)
	agent := home.Agent("oncall")
	var forks sync.WaitGroup
	for fork, action := range map[string]string{"back": "rollback", "flag": "disable_unit_prices", "restart": "restart_workers"} {
		forks.Go(func() { rehearse(t, agent, fork, action) })
	}
	forks.Wait()
	clitest.Want(t, agent.Use("scenario_compare", `{}`), "ranking[*].fork", `["back","flag","restart"]`, "ranking[*].recovers", `[true,true,false]`)
	clitest.Want(t, resolveWith(agent, 1, agent.Use("run_verification", `{}`)), "code", `"VERIFICATION_REQUIRED"`)
	clitest.Want(t, apply(t, agent, console, "flag"), "status", `"applied"`, "recovered", `true`)
	clitest.Want(t, resolveWith(agent, 1, agent.Use("run_verification", `{}`)), "state", `"resolved"`)

	// With Prometheus down, a healthy service is a gap: not zero, and not recovered.
	_ = prometheus.Process.Kill()
	_ = prometheus.Wait()
	clitest.Want(t, agent.Use("incident_snapshot", `{}`), "metrics[0].now", `null`)
	clitest.Want(t, agent.Use("run_verification", `{}`), "passed", `false`, "checks[0].outcome", `"unobserved"`)
}
