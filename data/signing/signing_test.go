package signing

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"crosscheck/witness/record"
)

func TestALinkCoversEveryPartOfTheEnvelope(t *testing.T) {
	base := record.Entry{Seq: 1, Time: time.Unix(1, 0), Kind: "k", Scope: record.Scope{Session: "ab", Run: "c"}}
	digest := Digest([]byte("20.00"))
	want := Link(Hash{}, base, digest)
	for name, edit := range map[string]func(*record.Entry){
		"seq":      func(e *record.Entry) { e.Seq++ },
		"time":     func(e *record.Entry) { e.Time = e.Time.Add(1) },
		"kind":     func(e *record.Entry) { e.Kind = "x" },
		"session":  func(e *record.Entry) { e.Session = "x" },
		"run":      func(e *record.Entry) { e.Run = "x" },
		"fork":     func(e *record.Entry) { e.Fork = "x" },
		"actor":    func(e *record.Entry) { e.Actor = "x" },
		"owner":    func(e *record.Entry) { e.Owner = "x" },
		"boundary": func(e *record.Entry) { e.Session, e.Run = "a", "bc" },
	} {
		edited := base
		if edit(&edited); Link(Hash{}, edited, digest) == want {
			t.Errorf("the link ignores the %s", name)
		}
	}
	if Link(Hash{1}, base, digest) == want || Link(Hash{}, base, Digest([]byte("20.0"))) == want {
		t.Error("the link ignores the previous link or the digest")
	}
	base.Payload, base.Time = []byte("20.00"), base.Time.In(time.FixedZone("east", 3600))
	if Link(Hash{}, base, digest) != want {
		t.Error("the link depends on the payload being there, or on the time zone")
	}
}

func keyAt(t *testing.T, path string) Key {
	t.Helper()
	key, err := LoadOrCreateKey(path)
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func TestOnlyTheKeySealsAHead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	key, other := keyAt(t, path), keyAt(t, path+"2")
	head := key.Sign(7, Hash{1})
	if !head.SignedBy(keyAt(t, path).Public()) {
		t.Fatal("the key, loaded again, does not accept its own head")
	}
	moved, rehashed, forged := head, head, other.Sign(7, Hash{1})
	moved.Seq, rehashed.Hash, forged.Signer = 6, Hash{2}, key.Public()
	for i, bad := range []Head{moved, rehashed, forged, other.Sign(7, Hash{1}), {}} {
		if bad.SignedBy(key.Public()) {
			t.Errorf("head %d was accepted", i)
		}
	}
}

func TestADamagedKeyIsNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	for _, text := range []string{"", "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n"} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadOrCreateKey(path); !errors.Is(err, ErrBadKey) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
