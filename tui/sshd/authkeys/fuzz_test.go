package authkeys_test

import (
	"crypto/ed25519"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"crosscheck/tui/sshd/authkeys"
	"crosscheck/witness/escape"
)

func FuzzNoOtherTextWidensAViewer(f *testing.F) {
	public, err := ssh.NewPublicKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public())
	if err != nil {
		f.Fatal(err)
	}
	key := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public)))
	f.Add(`role="approver",no-user-rc`, "ann\x1b[2J")
	f.Add("restrict,pty,from=\"\u202e\"", "\r"+key)
	f.Add("\n"+key+"\n#", "-----BEGIN OPENSSH PRIVATE KEY-----")
	f.Fuzz(func(t *testing.T, options, comment string) {
		viewer, other := "viewer "+key+" "+comment, options+" "+key+" "+comment
		for _, content := range []string{viewer + "\n" + other, "#\n" + other + "\n" + viewer} {
			list := authkeys.Parse([]byte(content))
			found, _ := list.Find(public)
			if found.Role > authkeys.Viewer {
				t.Errorf("the key may approve in %q", content)
			}
			for _, printed := range append(list.Problems, found.Refusal, string(found.Operator)) {
				if escape.Line(printed) != printed {
					t.Errorf("%+q is not safe to print", printed)
				}
			}
		}
	})
}
