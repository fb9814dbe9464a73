//go:build linux

package boxtest

import (
	"crypto/ed25519"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine/wake"
	"crosscheck/tui/cli/clitest"
	"crosscheck/witness/record"
)

const (
	shop = `observe: {state: {http: /state}}`
	// The till reads only a metric, so that orders in the shop void no approval there.
	till = `incident: {title: Too few orders, metrics: {orders: {http: /state, path: n}}, recovered: {checks: [{path: orders, at_least: 1}]}}`
)

// box is what outlives a restart: a home, a site with the sessions shop and till, and alice's key.
type box struct {
	clitest.Home
	t         *testing.T
	site      *site
	scenarios string
	// keyFile is the private key, and keys the authorized ones.
	keyFile, keys string
	signer        ssh.Signer
}

func newBox(t *testing.T) *box {
	b := &box{Home: seededHome(t), t: t, site: newSite(t), scenarios: t.TempDir(), keyFile: filepath.Join(t.TempDir(), "alice")}
	scenario := "site: " + b.site.URL + "/\ntimeout: 2m\ntools: {add: {access: allow}, slow: {access: allow}}\n"
	for name, text := range map[string]string{"shop.yaml": scenario + shop, "till.yaml": scenario + till} {
		must(t, os.WriteFile(filepath.Join(b.scenarios, name), []byte(text), 0o600))
	}
	_, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	b.signer, err = ssh.NewSignerFromKey(private)
	must(t, err)
	block, err := ssh.MarshalPrivateKey(private, "")
	must(t, err)
	must(t, os.WriteFile(b.keyFile, pem.EncodeToMemory(block), 0o600))
	b.keys = b.keyFile + ".pub"
	must(t, os.WriteFile(b.keys,
		fmt.Appendf(nil, "%s alice\n", strings.TrimSpace(string(ssh.MarshalAuthorizedKey(b.signer.PublicKey())))), 0o600))
	return b
}

// server is one process of a box.
type server struct {
	*box
	SSH     string `json:"ssh"`
	HostKey string `json:"host_key"`
	MCP     string `json:"mcp"`

	cmd    *exec.Cmd
	log    output
	exited chan struct{}
}

func (b *box) command(flags ...string) *exec.Cmd {
	return b.Command(slices.Concat([]string{"serve", b.scenarios, "--authorized-keys", b.keys, "--ssh",
		"127.0.0.1:0", "--http", "127.0.0.1:0"}, flags)...)
}

// serve starts the box on loopback, and waits until it is ready.
func (b *box) serve(flags ...string) *server {
	b.t.Helper()
	s := &server{box: b, cmd: b.command(append(flags, "--json")...), exited: make(chan struct{})}
	var announced output
	s.cmd.Stdout, s.cmd.Stderr = &announced, &s.log
	must(b.t, s.cmd.Start())
	go func() {
		_ = s.cmd.Wait() // wait reads its state
		close(s.exited)
		announced.grew.Fire()
	}()
	b.t.Cleanup(func() {
		s.signal(syscall.SIGTERM)
		defer s.signal(syscall.SIGKILL)
		if s.wait(); b.t.Failed() {
			b.t.Logf("the server's log:\n%s", &s.log)
		}
	})
	until(b.t, "the box is ready", announced.grew.Next, func() bool {
		return json.Valid([]byte(announced.String())) || s.gone()
	})
	if err := json.Unmarshal([]byte(announced.String()), s); err != nil || s.SSH == "" {
		b.t.Fatalf("the box did not start: %s", &announced)
	}
	return s
}

func (s *server) gone() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

func (s *server) signal(signal syscall.Signal) { _ = s.cmd.Process.Signal(signal) } // it may have ended

func (s *server) wait() (status int) {
	s.t.Helper()
	until(s.t, "the server ends", func() <-chan struct{} { return s.exited }, s.gone)
	return s.cmd.ProcessState.ExitCode()
}

func (s *server) kill() {
	s.signal(syscall.SIGKILL)
	s.wait()
}

func (s *server) stop() {
	s.t.Helper()
	s.signal(syscall.SIGTERM)
	if status := s.wait(); status != 0 {
		s.t.Fatalf("the server ended with %d", status)
	}
}

func (s *server) logs(text string) {
	s.t.Helper()
	until(s.t, "the log has "+text, s.log.grew.Next, func() bool { return strings.Contains(s.log.String(), text) })
}

// entries reads the ledger as another process does.
func (b *box) entries(kinds ...record.Kind) (entries []record.Entry) {
	b.t.Helper()
	store, err := ledger.OpenExisting(b.Dir)
	must(b.t, err)
	defer store.Close()
	for entry, err := range store.Entries(ledger.Query{Kinds: kinds}) {
		must(b.t, err)
		entries = append(entries, entry)
	}
	return entries
}

// verify returns the number of entries in an intact ledger.
func (b *box) verify(flags ...string) string {
	b.t.Helper()
	document, status := b.JSON(append([]string{"verify"}, flags...)...)
	if status != 0 {
		b.t.Fatalf("verify says %s", document)
	}
	return document.Get("entries").String()
}

// output collects what a process prints.
type output struct {
	grew wake.Signal
	mu   sync.Mutex
	text []byte
}

func (o *output) Write(p []byte) (int, error) {
	const kept = 1 << 17
	o.mu.Lock()
	o.text = append(o.text[max(0, len(o.text)-kept):], p...)
	o.mu.Unlock()
	o.grew.Fire()
	return len(p), nil
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(o.text)
}
