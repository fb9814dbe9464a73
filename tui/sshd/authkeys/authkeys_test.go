package authkeys_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding/unicode"

	"crosscheck/tui/sshd/authkeys"
	"crosscheck/witness/problem"
)

var (
	private   = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	public, _ = ssh.NewPublicKey(private.Public())
	key       = strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public)))
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(text string) authkeys.List {
	return authkeys.Parse([]byte(strings.ReplaceAll(text, "KEY", key)))
}

func TestRoles(t *testing.T) {
	for want, texts := range map[authkeys.Role][]string{
		authkeys.Approver: {"KEY", `role="approver" KEY`, "restrict,pty KEY", "\ufeff# team\r\n\r\n\tKEY alice \r\n",
			"# team\rKEY\r",
			"no-port-forwarding,no-agent-forwarding,no-X11-forwarding,no-user-rc KEY"},
		authkeys.Viewer: {`role="viewer" KEY`, "viewer KEY", "Role=Viewer KEY", `viewer,role="approver" KEY`,
			"KEY\nviewer KEY", "viewer KEY\nKEY"},
		authkeys.Refused: {`from="10.0.0.1,10.0.0.2" KEY`, `command="echo a b" KEY`, "cert-authority KEY",
			`expiry-time="20990101" KEY`,
			"no-pty KEY", "no-pty,pty KEY", "restrict KEY", "pty,restrict KEY", "verify-required KEY",
			"veiwer KEY", `role="admin" KEY`,
			`role="viewer KEY`, "restrict, viewer KEY", "KEY\nno-pty KEY", "no-pty KEY\nKEY"},
	} {
		for _, text := range texts {
			list := parse(text)
			if got, _ := list.Find(public); got.Role != want || (len(list.Problems) > 0) != (want == authkeys.Refused) {
				t.Errorf("%q gives %+v and %q, want role %d", text, got, list.Problems, want)
			}
		}
	}
}

func TestAFileInACodePageKeepsItsKeysAndNamesTheLine(t *testing.T) {
	list := parse("KEY\nviewer KEY Zo\xeb\n")
	const want = "line 2 is not UTF-8 text; save the file as UTF-8"
	if list.Count(authkeys.Approver) != 0 || list.Count(authkeys.Viewer) != 1 || strings.Join(list.Problems, "\n") != want {
		t.Errorf("got %+v", list)
	}
}

func TestAFileSavedAsUTF16(t *testing.T) {
	content, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(key + "\r\n"))
	must(t, err)
	if list := authkeys.Parse(content); list.Count(authkeys.Approver) != 1 {
		t.Errorf("the problems are %q", list.Problems)
	}
}

func TestABadLineIsNamedAndNotQuoted(t *testing.T) {
	list := parse("# team\r\nhunter2\r\nKEY\r\n")
	if len(list.Problems) != 1 || list.Problems[0] != "line 2 is not a public key" || list.Count(authkeys.Approver) != 1 {
		t.Errorf("the problems are %q", list.Problems)
	}
}

func TestWeakKeysAndCertificatesAreRefused(t *testing.T) {
	short, err := rsa.GenerateKey(rand.Reader, 1024)
	must(t, err)
	weak, err := ssh.NewPublicKey(short.Public())
	must(t, err)
	signer, err := ssh.NewSignerFromKey(private)
	must(t, err)
	certificate := &ssh.Certificate{Key: public, CertType: ssh.UserCert, ValidPrincipals: []string{"alice"}}
	must(t, certificate.SignCert(rand.Reader, signer))
	for want, unfit := range map[string]ssh.PublicKey{"too weak": weak, "certificates": certificate} {
		if got, _ := authkeys.Parse(ssh.MarshalAuthorizedKey(unfit)).Find(unfit); got.Role != authkeys.Refused ||
			!strings.Contains(got.Refusal, want) {
			t.Errorf("got %+v, want a refusal with %q", got, want)
		}
	}
}

func TestTheOperatorAlwaysEndsInTheFingerprint(t *testing.T) {
	fingerprint := ssh.FingerprintSHA256(public)[:19]
	for comment, want := range map[string]string{"": "operator:" + fingerprint,
		"alice@laptop": "operator:alice@laptop " + fingerprint,
		"\x1b[2J":      "", strings.Repeat("long ", 100): ""} {
		found, _ := parse("KEY " + comment).Find(public)
		got := string(found.Operator)
		if want != "" && got != want || !strings.HasSuffix(got, fingerprint) || len(got) > 70 || strings.Contains(got, "\x1b") {
			t.Errorf("%q gives %q", comment, got)
		}
	}
}

func TestOpenNeedsAUsableKey(t *testing.T) {
	write := func(content string, mode os.FileMode) string {
		path := filepath.Join(t.TempDir(), "keys")
		must(t, os.WriteFile(path, []byte(content), mode))
		must(t, os.Chmod(path, mode))
		return path
	}
	for path, want := range map[string]string{
		"":                                 "needs authorized keys",
		t.TempDir():                        "is not a file",
		filepath.Join(t.TempDir(), "none"): "does not exist",
		write("# nobody\n", 0o600):         "has no key",
		write("\nno-pty "+key, 0o600):      "line 2 is refused",
		write(key, 0o666):                  "any user",
		write("-----BEGIN OPENSSH PRIVATE KEY-----\n", 0o600): "private key",
		write(key+strings.Repeat("\n", 1<<20), 0o600):         "larger than",
	} {
		if _, err := authkeys.Open(path, func(string) {}); err == nil || !strings.Contains(err.Error(), want) ||
			problem.Hint(err) == "" {
			t.Errorf("got %v, want %q and a hint", err, want)
		}
	}
}

func TestAFileThatIsEmptiedOrLostAdmitsNobodyUntilItIsBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "keys")
	must(t, os.WriteFile(path, []byte(key), 0o600))
	logged := 0
	file, err := authkeys.Open(path, func(string) { logged++ })
	must(t, err)
	for i, spoil := range []func() error{func() error { return os.Truncate(path, 0) }, func() error { return os.Remove(path) }} {
		must(t, spoil())
		if file.Read().Count(authkeys.Approver)+file.Read().Count(authkeys.Approver) != 0 {
			t.Errorf("change %d left the key admitted", i)
		}
		must(t, os.WriteFile(path, []byte(key), 0o600))
		if file.Read().Count(authkeys.Approver) != 1 {
			t.Errorf("the key is not back after change %d", i)
		}
	}
	if logged != 4 {
		t.Errorf("four changes were logged %d times", logged)
	}
}
