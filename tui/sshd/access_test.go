package sshd_test

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"crosscheck/tui/sshd"
	"crosscheck/witness/problem"
)

func TestOnlyAListedKeyWithEnforcedOptionsLogsIn(t *testing.T) {
	t.Parallel()
	alice, bob, eve := newPerson(t, "alice"), newPerson(t, "bob"), newPerson(t, "eve")
	b := newBox(t, describe, alice.line(), `from="127.0.0.1" `+bob.line()).serve()
	b.logs("line 2 is refused")
	ends(t, b.sit(eve), `Permission denied \(publickey\)`, 255)
	b.logs(ssh.FingerprintSHA256(eve.signer.PublicKey()) + " is not listed")
	ends(t, b.sit(bob), `(?s)does not enforce the option from.*Permission denied`, 255)
	b.logs("the key bob SHA256:")

	b.authorize(alice.line(), "viewer "+eve.line())
	b.sit(eve).See(regexp.QuoteMeta(eve.signature() + " approver=false"))
}

// borrowed offers a public key whose private half it does not have.
type borrowed struct {
	ssh.Signer
	public ssh.PublicKey
}

func (b borrowed) PublicKey() ssh.PublicKey { return b.public }

func TestAPublicKeyAloneIsNotEnough(t *testing.T) {
	t.Parallel()
	alice, eve := newPerson(t, "alice"), newPerson(t, "eve")
	b := newBox(t, describe, alice.line(), "viewer "+eve.line()).serve()
	client, err := ssh.Dial("tcp", b.Address(), &ssh.ClientConfig{HostKeyCallback: ssh.InsecureIgnoreHostKey(),
		Auth: []ssh.AuthMethod{ssh.Password(""), ssh.PublicKeys(borrowed{eve.signer, alice.signer.PublicKey()})}})
	if err == nil {
		_ = client.Close()
		t.Fatal("another key's signature was accepted")
	}
}

func TestRemovingOrLoweringAKeyEndsItsConnections(t *testing.T) {
	t.Parallel()
	alice, bob, carol := newPerson(t, "alice"), newPerson(t, "bob"), newPerson(t, "carol")
	b := newBox(t, describe, alice.line(), bob.line(), carol.line()).serve()
	stays, removed, lowered := b.sit(alice), b.sit(bob), b.sit(carol)
	stays.See("approver=true")
	removed.See("approver=true")
	lowered.See("approver=true")
	idle := b.dial(bob)

	b.authorize(alice.line(), `role="viewer" `+carol.line())
	ends(t, removed, "no longer authorized", 1)
	ends(t, lowered, "may now only view", 1)
	_ = idle.Wait()
	stillThere(stays)

	must(t, os.Remove(b.opts.AuthorizedKeys))
	ends(t, stays, "no longer authorized", 1)
	ends(t, b.sit(alice), "Permission denied", 255)
	b.logs("nobody is admitted")
}

func TestNothingButTheConsoleIsOffered(t *testing.T) {
	t.Parallel()
	alice := newPerson(t, "alice")
	b := newBox(t, describe, alice.line()).serve()
	made := filepath.Join(t.TempDir(), "made")
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"touch", made}, "runs no commands"},
		{[]string{"-tt", "touch", made}, "runs no commands"},
		{[]string{"-T"}, "connect with ssh -t"},
		{[]string{"-s", "sftp"}, "subsystem request failed"},
		{[]string{"-W", b.Address()}, "offers no forwarding"},
		{[]string{"-N", "-o", "ExitOnForwardFailure=yes", "-R", "127.0.0.1:0:" + b.Address()}, "remote port forwarding failed"},
	} {
		if output, err := b.ssh(alice, c.args...).CombinedOutput(); err == nil || !strings.Contains(string(output), c.want) {
			t.Errorf("ssh %v: %v, %q; want a failure with %q", c.args, err, output, c.want)
		}
	}
	if _, err := os.Stat(made); err == nil {
		t.Error("the command ran")
	}
	session, err := b.dial(alice).NewSession()
	must(t, err)
	for _, request := range []string{"auth-agent-req@openssh.com", "x11-req", "pty-req", "window-change", "env"} {
		if granted, err := session.SendRequest(request, true, nil); granted || err != nil {
			t.Errorf("%s with no payload: granted %t, %v", request, granted, err)
		}
	}
	b.logs("logged in: alice")
	b.logs("refused a command to alice")
	b.logs("refused forwarding to alice")
}

func TestTheHostKeyOutlivesARestart(t *testing.T) {
	t.Parallel()
	alice := newPerson(t, "alice")
	b := newBox(t, describe, alice.line()).serve()
	first, term := b.Fingerprint(), b.sit(alice)
	term.See("approver=true")
	b.Close()
	ends(t, term, "goodbye", 0)

	// The client now knows the key, and would refuse another.
	b.listen().serve().sit(alice).See("approver=true")
	if b.Fingerprint() != first {
		t.Errorf("the fingerprint went from %s to %s", first, b.Fingerprint())
	}
	path := filepath.Join(b.opts.Home, "ssh_host_ed25519_key")
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the host key is %v, %v", info, err)
	}
	must(t, os.WriteFile(path, []byte("damaged"), 0o600))
	if _, err := sshd.Listen(b.opts); err == nil || !strings.Contains(problem.Hint(err), "restore it") {
		t.Errorf("a damaged host key gave %v", err)
	}
}

func TestIdleSocketsLockNobodyOut(t *testing.T) {
	t.Parallel()
	alice := newPerson(t, "alice")
	b := newBox(t, describe, alice.line()).serve()
	sockets := make([]net.Conn, sshd.MaxHandshakes)
	for i := range sockets {
		var err error
		sockets[i], err = net.Dial("tcp", b.Address())
		must(t, err)
		defer sockets[i].Close()
	}
	b.sit(alice).See("approver=true")
	_, err := io.ReadAll(sockets[0])
	must(t, err)
}

func TestOneKeyCannotTakeEveryPlace(t *testing.T) {
	t.Parallel()
	alice, bob := newPerson(t, "alice"), newPerson(t, "bob")
	b := newBox(t, describe, alice.line(), "viewer "+bob.line()).serve()
	var last *ssh.Client
	for range sshd.MaxConnectionsPerKey {
		last = b.dial(bob)
		open(t, last, 80, 24)
	}
	for range sshd.MaxSessions - 1 {
		open(t, last, 80, 24)
	}
	if _, err := last.NewSession(); err == nil || !strings.Contains(err.Error(), "too many consoles") {
		t.Errorf("one console too many gave %v", err)
	}
	ends(t, b.sit(bob), "too many connections", 255)
	b.sit(alice).See("approver=true")
}
