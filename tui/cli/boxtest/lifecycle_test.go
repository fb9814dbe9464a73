//go:build linux

package boxtest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/tui/cli/clitest"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func TestABoxOutlivesItsProcessAndItsBrowser(t *testing.T) {
	t.Parallel()
	b := newBox(t)
	notices := make(chan string, 16)
	webhook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short one fails the test
		fmt.Fprint(w, `{"decision": "approved", "approve": true}`)
		notices <- string(body)
	}))
	t.Cleanup(webhook.Close)

	first := b.serve("--hold", "50ms", "--webhook", webhook.URL)
	ada, cashier, alice := first.agent(t, "ada", "shop"), first.agent(t, "cashier", ""), first.sit(t)
	responder := first.agent(t, "ada", "till")
	incident := responder.use("incident_snapshot", "{}").Get("incident").String()
	clitest.Want(t, responder.use("submit_handoff", `{"revision": 1, "summary": "look at the cache"}`), "revision", "2")
	clitest.Want(t, value.MustParse(nextNotice(t, notices)), "event", `"opened"`, "incident", incident)
	approved := cashier.order("pay", "approved")
	wantNotice(t, notices, "approved")
	alice.See("1 waiting")
	alice.Approve()
	cashier.follow(approved, "ok")
	first.logs("logged in: alice")
	first.logs("in session till: approved by operator:alice")
	if closed := b.entries(record.KindRequestClosed); !strings.HasPrefix(string(closed[len(closed)-1].Actor),
		"operator:alice SHA256:") {
		t.Errorf("the ledger names %s as the approver", closed[len(closed)-1].Actor)
	}
	waiting := cashier.follow(cashier.order("pay", "unanswered"), "pending")
	wantNotice(t, notices, "unanswered")
	flying := ada.order("slow", "killed")
	b.site.await(t, "killed")
	first.kill()

	s := b.serve("--hold", "50ms")
	ada, cashier, alice = s.agent(t, "ada", "shop"), s.agent(t, "cashier", ""), s.sit(t)
	clitest.Want(t, s.agent(t, "ada", "till").use("read_handoff", "{}"), "incident", incident,
		"revision", "2", "handoff.summary", `"look at the cache"`)
	cashier.follow(approved, "ok")
	clitest.Want(t, cashier.follow(waiting, "denied"), "code", `"CANCELED"`)
	ada.follow(flying, "unknown")
	started := b.entries(record.KindCallStarted)
	shown, _ := b.JSON("show", started[len(started)-1].Run)
	clitest.Want(t, shown, "runs[0].verdict", `"inconclusive"`, "runs[0].calls[0].status", `"unknown"`)
	b.site.wantOnly(t, "approved", "killed")

	s.loseTheBrowser(ada, alice)
	s.drain(ada, cashier, alice)
	b.site.wantOnly(t, "approved", "killed", "crashed", "recovered", "drained")
	b.verify()
}

func nextNotice(t *testing.T, notices <-chan string) string {
	t.Helper()
	select {
	case notice := <-notices:
		return notice
	case <-enginetest.Context(t).Done():
		t.Fatal("the webhook was not called")
		return ""
	}
}

func wantNotice(t *testing.T, notices <-chan string, order string) {
	t.Helper()
	notice := nextNotice(t, notices)
	clitest.Want(t, value.MustParse(notice), "session", `"till"`, "asked_by", `"agent:cashier"`)
	if strings.Contains(notice, order) {
		t.Errorf("the notice has the call's arguments: %s", notice)
	}
}

func (s *server) loseTheBrowser(ada agent, alice *clitest.Terminal) {
	flying := ada.order("slow", "crashed")
	s.site.await(s.t, "crashed")
	must(s.t, syscall.Kill(-s.browser(), syscall.SIGKILL))
	ada.follow(flying, "unknown")
	alice.See("was restarted")
	s.logs("session shop had failed")
	s.logs("session till had failed")
	s.wantHealth(s.t, http.StatusOK, "ok")
	ada.follow(ada.order("add", "recovered"), "ok")
}

// browser returns the server's child that leads the browser's process group.
func (s *server) browser() int {
	files, err := filepath.Glob("/proc/[0-9]*/status")
	must(s.t, err)
	for _, file := range files {
		status, _ := os.ReadFile(file) // a process may have ended
		if statusField(status, "PPid") != s.cmd.Process.Pid {
			continue
		}
		if command, _ := os.ReadFile(filepath.Join(filepath.Dir(file), "cmdline")); strings.Contains(string(command),
			"--user-data-dir=") {
			return statusField(status, "Pid")
		}
	}
	s.t.Fatal("the server has no browser")
	return 0
}

// statusField reads a number from a process's status file. It is 0 where there is none.
func statusField(status []byte, name string) int {
	_, rest, _ := strings.Cut(string(status), "\n"+name+":")
	number, _ := strconv.Atoi(append(strings.Fields(rest), "")[0])
	return number
}

func (s *server) drain(ada, cashier agent, alice *clitest.Terminal) {
	t := s.t
	waiting, flying := cashier.follow(cashier.order("pay", "voided"), "pending"), ada.order("slow", "drained")
	s.site.await(t, "drained")
	s.signal(syscall.SIGTERM)
	cashier.follow(waiting, "denied")
	clitest.Want(t, cashier.order("add", "late"), "code", `"UNAVAILABLE"`)
	close(s.site.release)
	if status := s.wait(); status != 0 {
		t.Errorf("the server ended with %d", status)
	}
	alice.See("goodbye")
	if got := s.calls()[flying.Get("call_id").Str()]; got.status != "ok" {
		t.Errorf("the call in flight ended as %+v", got)
	}
}
