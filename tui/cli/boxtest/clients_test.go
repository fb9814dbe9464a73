//go:build linux

package boxtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/crypto/ssh"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/server/httpapi"
	"crosscheck/tui/cli/clitest"
	"crosscheck/witness/value"
)

// agent is an MCP client over HTTP.
type agent struct {
	*mcp.ClientSession
	t *testing.T
}

// connect uses a seeded credential. The client calls itself something else, which must count for nothing.
func (s *server) connect(ctx context.Context, name, session string) (agent, error) {
	transport, err := httpapi.Transport(s.MCP, seed.secrets[name], session, nil)
	if err != nil {
		return agent{}, err
	}
	// The port of a server that has ended may soon be someone else's.
	transport.(*mcp.StreamableClientTransport).MaxRetries = -1
	client, err := mcp.NewClient(&mcp.Implementation{Name: "someone-else"}, nil).Connect(ctx, transport, nil)
	return agent{client, s.t}, err
}

func (s *server) agent(t *testing.T, name, session string) agent {
	t.Helper()
	a, err := s.connect(t.Context(), name, session)
	must(t, err)
	t.Cleanup(func() { _ = a.Close() })
	a.t = t
	return a
}

func (a agent) try(ctx context.Context, tool, arguments string) (value.Value, error) {
	ctx, cancel := context.WithTimeout(ctx, clitest.Patience)
	defer cancel()
	result, err := a.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: value.MustParse(arguments)})
	if err != nil {
		return value.Value{}, err
	}
	return value.ParseOrText(result.Content[0].(*mcp.TextContent).Text), nil
}

func (a agent) use(tool, arguments string) value.Value {
	a.t.Helper()
	result, err := a.try(a.t.Context(), tool, arguments)
	must(a.t, err)
	return result
}

func ordering(tool, order string) string {
	return fmt.Sprintf(`{"name": %q, "arguments": {"order": %q}}`, tool, order)
}

func waitingFor(call value.Value) string { return `{"call_id": ` + call.Get("call_id").String() + `}` }

func isOpen(call value.Value) bool {
	status := call.Get("status").Str()
	return status == "pending" || status == "running"
}

func (a agent) order(tool, order string) value.Value {
	a.t.Helper()
	return a.use("call_page_tool", ordering(tool, order))
}

// follow asks about a call until it has a status, and fails if it ends with another.
func (a agent) follow(call value.Value, status string) value.Value {
	a.t.Helper()
	for ctx := enginetest.Context(a.t); isOpen(call) && call.Get("status").Str() != status && ctx.Err() == nil; {
		call = a.use("wait_for_call", waitingFor(call))
	}
	if call.Get("status").Str() != status {
		a.t.Fatalf("want %s: %s", status, call)
	}
	return call
}

// sit opens alice's console with OpenSSH's client, which reads none of this machine's keys or settings.
// It refuses a host key that differs from the one before a restart.
func (s *server) sit(t *testing.T) *clitest.Terminal {
	host, port, err := net.SplitHostPort(s.SSH)
	must(t, err)
	args := []string{"-F", os.DevNull, "-i", s.keyFile, "-p", port}
	for _, option := range []string{"IdentitiesOnly=yes", "IdentityAgent=none", "BatchMode=yes",
		"HostKeyAlias=box", "KexAlgorithms=curve25519-sha256",
		"StrictHostKeyChecking=accept-new", "GlobalKnownHostsFile=" + os.DevNull, "UserKnownHostsFile=" + s.keyFile + ".hosts"} {
		args = append(args, "-o", option)
	}
	cmd := exec.Command("ssh", append(args, "operator@"+host)...)
	cmd.Env = []string{"TERM=xterm-256color"}
	return clitest.Start(t, cmd)
}

// watcher is a console that is cheap enough to have many of.
type watcher struct {
	*ssh.Client
	screen output
}

func (s *server) watch() *watcher {
	s.t.Helper()
	client, err := ssh.Dial("tcp", s.SSH, &ssh.ClientConfig{Auth: []ssh.AuthMethod{ssh.PublicKeys(s.signer)},
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			if got := ssh.FingerprintSHA256(key); got != s.HostKey {
				return fmt.Errorf("the host key is %s", got)
			}
			return nil
		}})
	must(s.t, err)
	s.t.Cleanup(func() { _ = client.Close() })
	w := &watcher{Client: client}
	session, err := client.NewSession()
	must(s.t, err)
	session.Stdout = &w.screen
	_, err = session.StdinPipe()
	must(s.t, err)
	must(s.t, session.RequestPty("xterm-256color", 40, 120, nil))
	must(s.t, session.Shell())
	return w
}

func (w *watcher) see(t *testing.T, text string) {
	t.Helper()
	until(t, "a console shows "+text, w.screen.grew.Next, func() bool {
		return strings.Contains(ansi.Strip(w.screen.String()), text)
	})
}
