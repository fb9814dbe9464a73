package value_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"crosscheck/witness/value"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":[1,2.50,-0,1e400,null],"a":true}`, `"\ud800\u0000é"`, "\"\xff\"",
		"\ufeff 9007199254740993 ", `[1,]`, `{} {}`, `]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := value.Parse([]byte(text))
		if valid := json.Valid([]byte(strings.TrimPrefix(text, "\ufeff"))); valid != (err == nil) &&
			!errors.Is(err, value.ErrTooDeep) {
			t.Fatalf("encoding/json says valid is %t, and Parse says %v", valid, err)
		}
		if err != nil {
			return
		}
		for _, written := range []string{v.String(), v.Indented()} {
			if again, err := value.Parse([]byte(written)); err != nil || again.String() != v.String() || !value.Equal(v, again) {
				t.Fatalf("%s is read back as %s: %v", written, again, err)
			}
		}
	})
}

func FuzzEachChangeIsFoundAtItsPath(f *testing.F) {
	f.Add(`{"a b":[1,{"'\"\\":2}],"":1.0}`, `{"a b":[1,{"\u007f\n":3},4],"":1,"é":null}`)
	f.Add(`[1e2]`, `[100,[]]`)
	f.Fuzz(func(t *testing.T, first, second string) {
		before, after := value.ParseOrText(first), value.ParseOrText(second)
		changes := value.Diff("root", before, after)
		if same := len(changes) == 0; same != value.Equal(before, after) || same != value.Equal(after, before) {
			t.Fatalf("Equal disagrees with the changes %v", changes)
		}
		for _, change := range changes {
			path, err := value.ParsePath(change.Path)
			if err != nil {
				t.Fatalf("%s: %v", change.Path, err)
			}
			if got := path.Select(value.ObjectOf(value.Field("root", after))); !change.After.IsZero() &&
				got.String() != change.After.String() {
				t.Fatalf("%s holds %s, not %s", change.Path, got, change.After)
			}
		}
	})
}

func FuzzParsePath(f *testing.F) {
	for _, seed := range []string{"a.b[0]", "a.b[-1]['c d']", "a.b[?@.c > 1].c", "a..c", "a.b[?@.c==1.5.5]",
		"a.b[*]", "a.b[::-1]", "$", "a[", ""} {
		f.Add(seed)
	}
	const text = `{"a":{"b":[{"c":1},{"c":2.50,"c d":null}]},"z":"x"}`
	f.Fuzz(func(t *testing.T, written string) {
		path, err := value.ParsePath(written)
		if err != nil {
			return
		}
		document := value.MustParse(text)
		found := path.Select(document)
		if again, err := value.ParsePath(path.String()); err != nil || again.Select(document).String() != found.String() {
			t.Fatalf("%q does not mean the same when read again: %v", path, err)
		}
		if path.Without(document); document.String() != text {
			t.Fatalf("the document became %s", document)
		}
		if !path.Overlaps(path) {
			t.Fatal("the path does not overlap itself")
		}
	})
}
