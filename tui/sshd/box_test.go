package sshd_test

import (
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/engine/wake"
	"crosscheck/tui/cli/clitest"
	"crosscheck/tui/sshd"
)

var must = enginetest.Must

// person holds a private key.
type person struct {
	name, file string
	signer     ssh.Signer
}

func newPerson(t *testing.T, name string) person {
	_, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	block, err := ssh.MarshalPrivateKey(private, name)
	must(t, err)
	p := person{name: name, file: filepath.Join(t.TempDir(), name)}
	must(t, os.WriteFile(p.file, pem.EncodeToMemory(block), 0o600))
	p.signer, err = ssh.NewSignerFromKey(private)
	must(t, err)
	return p
}

func (p person) line() string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(p.signer.PublicKey()))) + " " + p.name
}

// signature is how the ledger names the key.
func (p person) signature() string {
	return "operator:" + p.name + " " + ssh.FingerprintSHA256(p.signer.PublicKey())[:19]
}

// box is a server on loopback.
type box struct {
	*sshd.Server
	t      *testing.T
	opts   sshd.Options
	logged wake.Signal

	mu  sync.Mutex
	log string
}

func newBox(t *testing.T, console func(context.Context, sshd.Client) error, lines ...string) *box {
	b := &box{t: t}
	b.opts = sshd.Options{Address: "127.0.0.1:0", Home: t.TempDir(), AuthorizedKeys: filepath.Join(t.TempDir(), "keys"),
		Console: console,
		Log: func(text string) {
			b.mu.Lock()
			b.log += text + "\n"
			b.mu.Unlock()
			b.logged.Fire()
		}}
	b.authorize(lines...)
	return b.listen()
}

func (b *box) listen() *box {
	var err error
	b.Server, err = sshd.Listen(b.opts)
	must(b.t, err)
	b.t.Cleanup(b.Close)
	return b
}

func (b *box) serve() *box {
	go b.Serve()
	return b
}

// authorize replaces the file by a rename.
func (b *box) authorize(lines ...string) {
	draft := b.opts.AuthorizedKeys + ".new"
	must(b.t, os.WriteFile(draft, []byte(strings.Join(lines, "\n")), 0o600))
	must(b.t, os.Rename(draft, b.opts.AuthorizedKeys))
}

func (b *box) logs(text string) {
	b.t.Helper()
	for deadline := time.After(clitest.Patience); ; {
		next := b.logged.Next()
		b.mu.Lock()
		log := b.log
		b.mu.Unlock()
		if strings.Contains(log, text) {
			return
		}
		select {
		case <-next:
		case <-deadline:
			b.t.Fatalf("the log never had %q:\n%s", text, log)
		}
	}
}

// ssh returns OpenSSH's client, which reads none of this machine's keys or settings. Everyone claims to be root.
func (b *box) ssh(p person, args ...string) *exec.Cmd {
	host, port, err := net.SplitHostPort(b.Address())
	must(b.t, err)
	base := []string{"-F", os.DevNull, "-i", p.file, "-p", port}
	for _, option := range []string{"IdentitiesOnly=yes", "IdentityAgent=none", "BatchMode=yes",
		"HostKeyAlias=box", "KexAlgorithms=curve25519-sha256",
		"StrictHostKeyChecking=accept-new", "GlobalKnownHostsFile=" + os.DevNull, "UserKnownHostsFile=" + p.file + ".hosts"} {
		base = append(base, "-o", option)
	}
	cmd := exec.CommandContext(enginetest.Context(b.t), "ssh", append(append(base, "root@"+host), args...)...)
	cmd.Env = []string{"TERM=xterm-256color"}
	return cmd
}

func (b *box) sit(p person, args ...string) *clitest.Terminal {
	return clitest.Start(b.t, b.ssh(p, args...))
}

// dial logs in with Go's client, which can do what OpenSSH's does not.
func (b *box) dial(p person) *ssh.Client {
	client, err := ssh.Dial("tcp", b.Address(), &ssh.ClientConfig{Auth: []ssh.AuthMethod{ssh.PublicKeys(p.signer)},
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			if got := ssh.FingerprintSHA256(key); got != b.Fingerprint() {
				return fmt.Errorf("the host key is %s", got)
			}
			return nil
		}})
	must(b.t, err)
	b.t.Cleanup(func() { _ = client.Close() })
	return client
}

// open starts a console whose input stays open.
func open(t *testing.T, client *ssh.Client, width, height int) (*ssh.Session, io.Reader) {
	session, err := client.NewSession()
	must(t, err)
	_, err = session.StdinPipe()
	must(t, err)
	output, err := session.StdoutPipe()
	must(t, err)
	must(t, session.RequestPty("xterm", height, width, nil))
	must(t, session.Shell())
	return session, output
}

// describe is a console that prints what it was given and each size. q quits, and ! panics.
func describe(ctx context.Context, c sshd.Client) error {
	fmt.Fprintf(c.Output, "%s approver=%t %v\n", c.Operator, c.Approver, c.Environ)
	go func() {
		for {
			select {
			case size := <-c.Sizes:
				fmt.Fprintf(c.Output, "%dx%d\n", size.Width, size.Height)
			case <-ctx.Done():
				return
			}
		}
	}()
	for key := make([]byte, 1); ; {
		if _, err := c.Input.Read(key); err != nil || key[0] == 'q' {
			return err
		}
		if key[0] == '!' {
			fmt.Fprint(c.Output, "\x1b[?1049h")
			panic("a secret payload")
		}
		fmt.Fprintf(c.Output, "got %s\n", key)
	}
}

func ends(t *testing.T, term *clitest.Terminal, pattern string, status int) {
	t.Helper()
	term.See(pattern)
	if got := term.Exit(); got != status {
		t.Errorf("ssh exited with %d after %q, want %d", got, pattern, status)
	}
}

func stillThere(term *clitest.Terminal) {
	term.Send("k")
	term.See("got k")
}
