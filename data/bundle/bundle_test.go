package bundle_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"crosscheck/data/bundle"
	"crosscheck/data/signing"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newKey(t *testing.T) signing.Key {
	return must(signing.LoadOrCreateKey(filepath.Join(t.TempDir(), "key")))
}

func sample() bundle.Bundle {
	at := time.Date(2026, 3, 1, 14, 32, 0, 5, time.UTC)
	b := bundle.Bundle{Header: bundle.Header{Use: bundle.Proof, Subject: "r1", Created: at},
		Attachments: []bundle.Attachment{{Name: "a.md", Text: "first\r\n\u202esecond\n"}, {Name: "b.md"}}}
	var link signing.Hash
	for i, payload := range []string{`{"n":9007199254740993.10,"s":"\u003cb\u003e<é\/"}`, `{"text":"two"}`,
		"{ \"s\": \"\xff\" }", "{\"s\":\"\u202e\"}", `{"a":1,"a":2}`, `null`} {
		e := signing.Linked{Previous: link, Digest: signing.Digest([]byte(payload)),
			Entry: record.Entry{Seq: int64(i + 1), Time: at,
				Kind: record.KindNoted, Scope: record.Scope{Run: "r1"}, Actor: "agent", Owner: "1-a", Payload: []byte(payload)}}
		e.Link = signing.Link(link, e.Entry, e.Digest)
		b.Chain, link = append(b.Chain, e), e.Link
	}
	return b
}

func TestABundleSurvivesTransit(t *testing.T) {
	data := must(bundle.Sign(sample(), newKey(t))).Bytes()
	if !bytes.Contains(data, []byte(`"payload":{"n":9007199254740993.10,`)) || bytes.ContainsRune(data, '\u202e') {
		t.Errorf("want plain payloads and no hidden characters:\n%s", data)
	}
	var indented bytes.Buffer
	must(0, json.Indent(&indented, data, "", "\t"))
	for _, copied := range [][]byte{data, indented.Bytes(), []byte("\ufeff" + strings.ReplaceAll(string(data), "\n", "\r\n"))} {
		if got := must(bundle.Parse(copied)).Bundle; !reflect.DeepEqual(got, sample()) {
			t.Errorf("read %+v", got)
		}
	}
}

func TestTheFirstChangeIsNamed(t *testing.T) {
	text := string(must(bundle.Sign(sample(), newKey(t))).Bytes())
	for _, c := range [][3]string{
		{`"two"`, `"too"`, "entry e2 was edited"},
		{`"agent"`, `"operator"`, "entry e1 was edited"},
		{`"time":"2026-03-01T14:32:00.000000005Z"`, `"time":"2610-09-20T14:06:33.709551621Z"`, "entry e1 was edited: its time"},
		{`\{"seq":2.*\n`, ``, "entry e2 was removed"},
		{`\{"seq":2(.*\n)`, `$0{"seq":9$1`, "entry e9 was added"},
		{`\{"seq":2.*\n`, `$0$0`, "entry e2 was added"},
		{`(\{"seq":2.*\n)(.*\n)`, `$2$1`, "entry e2 was reordered"},
		{`"payload":\{"text":"two"\},`, ``, "entry e2 has lost its payload"},
		{`"payload":\{"text":"two"\},`, `$0"payload_base64":"e30=",`, "entry e2 was given a second payload"},
		{`"first`, `"last`, "attachment a.md was edited"},
		{`(?s)\{\s+"name": "a.md".*?\},`, ``, "attachment a.md was removed"},
		{`"attachments": \[`, `$0{"name":"c","lines":[]},`, "attachment c was added"},
		{`(?s)(\{\s+"name": "a.md".*?\}),(.*?\})`, `$2,$1`, "attachment a.md was reordered"},
		{`"proof"`, `"audit"`, "header was edited"},
		{`"version": 1`, `"version": 2`, "header was edited"},
		{`"version": 1,`, `"version": 10`, "line 4 is damaged"},
		{`(?s)"version": 1.*`, `"version": 2,`, "cut short"},
		{`crosscheck bundle`, `other`, "header was edited"},
		{`"use"`, `"verdict": "passed", "use"`, `unknown key "verdict" was added on line 4`},
		{`"seq":2,`, `$0"Actor":"operator",`, `unknown key "Actor" was added on line 9`},
		{`"seq":2,`, `$0"actor":"operator",`, `key "actor" is there twice, on line 9`},
		{`"text":"two"`, `"text":"one",$0`, `key "text" is there twice`},
		{`\{"part":"entry e2".*\n`, ``, "list of contents"},
		{`"signature": "`, `${0}00`, "signature is not valid"},
		{`(?s),\s+"seal".*`, `}`, "signature was removed"},
		{`(?s)"attachments".*`, ``, "cut short"},
		{`\n\}\n`, `}{}`, "is damaged"},
	} {
		pattern := regexp.MustCompile(c[0])
		_, err := bundle.Parse([]byte(pattern.ReplaceAllString(text, c[1])))
		if change, ok := errors.AsType[bundle.Altered](err); !ok || !strings.Contains(change.Problem, c[2]) {
			t.Errorf("%s: got %v, want %q", c[0], err, c[2])
		}
	}
}

func TestNoEditChangesWhatIsRead(t *testing.T) {
	data := must(bundle.Sign(sample(), newKey(t))).Bytes()
	judge := func(edited []byte, fail func(string, ...any)) {
		got, err := bundle.Parse(edited)
		if _, told := errors.AsType[bundle.Altered](err); err != nil && !told ||
			err == nil && !reflect.DeepEqual(got.Bundle, sample()) {
			fail("got %v for:\n%s", err, edited)
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		at := rapid.IntRange(2, len(data)-3).Draw(r, "at")
		judge(slices.Replace(slices.Clone(data), at, at+rapid.IntRange(0, 2).Draw(r, "cut"),
			rapid.SliceOfN(rapid.Byte(), 0, 2).Draw(r, "put")...), r.Fatalf)
	})
}

func TestSealRefusesWhatFailsItsHashes(t *testing.T) {
	for words, spoil := range map[string]func(*bundle.Bundle){
		"e2 was edited":  func(b *bundle.Bundle) { b.Chain[1].Payload = []byte("{}") },
		"out of order":   func(b *bundle.Bundle) { slices.Reverse(b.Chain) },
		"is there twice": func(b *bundle.Bundle) { b.Attachments[1].Name = "a.md" },
		"e2 does not follow": func(b *bundle.Bundle) {
			b.Chain[0].Actor = "operator"
			b.Chain[0].Link = signing.Link(signing.Hash{}, b.Chain[0].Entry, b.Chain[0].Digest)
		},
	} {
		b := sample()
		spoil(&b)
		if _, err := bundle.Sign(b, newKey(t)); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestOnlyAPinCatchesANewSeal(t *testing.T) {
	ours, theirs, path := newKey(t), newKey(t), filepath.Join(t.TempDir(), "proof.json")
	must(0, must(bundle.Sign(sample(), theirs)).Write(path))
	for pin, want := range map[string][2]bool{"": {true, false}, theirs.Public().Fingerprint(): {true, true},
		ours.Public().Fingerprint(): {}} {
		if v := must(bundle.Verify(path, pin)); [2]bool{v.Intact, v.Pinned} != want || v.Key != theirs.Public().Fingerprint() {
			t.Errorf("with %q: %+v", pin, v)
		}
	}
}

func TestWhatIsNoBundleIsNotCalledAltered(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	refused := func(words string) {
		t.Helper()
		if _, err := bundle.Verify(path, ""); problem.Hint(err) == "" || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	refused("cannot be read")
	for text, words := range map[string]string{
		"": "not a Crosscheck bundle", `{"name": "x"}`: "not a Crosscheck bundle",
		strings.Repeat("[", 1<<20):                                                                "not a Crosscheck bundle",
		`{"format": "crosscheck bundle", "version": 2, "new": 1}`:                                 "version 2",
		`{"format": "crosscheck bundle", "contents": [` + strings.Repeat("{},", 500_000) + `{}]}`: "at most",
	} {
		must(0, os.WriteFile(path, []byte(text), 0o600))
		refused(words)
	}
	must(0, os.Truncate(path, bundle.MaxBytes+1))
	refused("at most 128 MB")
}

func TestVersion1StillVerifies(t *testing.T) {
	if got := must(bundle.Read("testdata/version1.json")).Bundle; !reflect.DeepEqual(got, sample()) {
		t.Errorf("read %+v", got)
	}
}
