// Package authkeys reads who may log in, and in which role, from a file in OpenSSH's authorized_keys format.
package authkeys

import (
	"crypto/rsa"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/filetext"
)

// Role is what a key may do. A greater role is a wider one.
type Role int

// The roles. Refused is also that of a key that is not listed.
const (
	Refused Role = iota
	Viewer
	Approver
)

const (
	maxNameLength    = 32
	shortFingerprint = len("SHA256:") + 12
	minRSABits       = 2048
)

// Key is what the file says of one public key.
type Key struct {
	// Operator holds the key's comment and the start of its fingerprint.
	Operator witness.Actor
	Role     Role
	// Refusal says why a listed key is refused. It is safe to print.
	Refusal string
}

// List is one reading of the file. The zero value admits nobody.
type List struct {
	keys map[string]Key
	// Problems name each line that admits nobody, by its number. They are safe to print.
	Problems []string
}

// Find returns what the list says of a key.
func (l List) Find(public ssh.PublicKey) (key Key, listed bool) {
	key, listed = l.keys[string(public.Marshal())]
	return key, listed
}

// Count returns how many keys have a role.
func (l List) Count(role Role) int {
	count := 0
	for _, key := range l.keys {
		if key.Role == role {
			count++
		}
	}
	return count
}

// Parse reads a file's content. A key that is listed twice gets the narrower role.
func Parse(content []byte) List {
	text, err := filetext.DecodeLines(content)
	// Files that were joined may each have brought a byte order mark.
	text = strings.ReplaceAll(text, "\ufeff", "")
	list := List{keys: map[string]Key{}}
	if err != nil {
		// A key is ASCII, and a stray byte in a comment must not lock the team out of a running box.
		list.Problems = append(list.Problems, err.Error())
	}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if strings.Contains(line, "PRIVATE KEY-----") {
			return List{Problems: []string{fmt.Sprintf("line %d starts a private key, and only public keys belong here", i+1)}}
		}
		if fault := list.add(line); fault != "" {
			list.Problems = append(list.Problems, fmt.Sprintf("line %d %s", i+1, fault))
		}
	}
	return list
}

// add never quotes a line that it cannot read, which may be a secret.
func (l List) add(line string) (fault string) {
	public, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return "is not a public key"
	}
	key := Key{Operator: operator(public, comment), Refusal: unfit(public)}
	if key.Refusal == "" {
		key.Role, key.Refusal = roleOf(options)
	}
	if earlier, listed := l.Find(public); !listed || key.Role < earlier.Role {
		l.keys[string(public.Marshal())] = key
	}
	if key.Role == Refused {
		return "is refused: " + key.Refusal
	}
	return ""
}

func operator(public ssh.PublicKey, comment string) witness.Actor {
	name := escape.Clip(escape.Line(strings.Join(strings.Fields(comment), " ")), maxNameLength)
	return witness.Operator.Named(strings.TrimSpace(name + " " + ssh.FingerprintSHA256(public)[:shortFingerprint]))
}

func unfit(public ssh.PublicKey) (refusal string) {
	if _, isCertificate := public.(*ssh.Certificate); isCertificate {
		return "Crosscheck does not check certificates"
	}
	if public.Type() == "ssh-dss" {
		return "DSA keys are too weak"
	}
	if plain, ok := public.(ssh.CryptoPublicKey); ok {
		if key, ok := plain.CryptoPublicKey().(*rsa.PublicKey); ok && key.N.BitLen() < minRSABits {
			return fmt.Sprintf("RSA keys under %d bits are too weak", minRSABits)
		}
	}
	return ""
}

func roleOf(options []string) (role Role, refusal string) {
	role, terminal := Approver, true
	for _, option := range options {
		switch option = strings.ToLower(option); option {
		case `role="viewer"`, "role=viewer", "viewer":
			role = Viewer
		case `role="approver"`, "role=approver":
		case "no-port-forwarding", "no-agent-forwarding", "no-x11-forwarding", "no-user-rc":
			// None of these is ever offered.
		case "restrict":
			terminal = false
		case "pty":
			terminal = true
		case "no-pty":
			return Refused, "the option no-pty forbids the terminal that the console needs"
		default:
			name, _, _ := strings.Cut(option, "=")
			if name == "role" {
				return Refused, `the role must be "viewer" or "approver"`
			}
			return Refused, "Crosscheck does not enforce the option " + escape.Clip(escape.Line(name), maxNameLength)
		}
	}
	if !terminal {
		return Refused, "the option restrict forbids the terminal that the console needs, unless pty follows it"
	}
	return role, ""
}
