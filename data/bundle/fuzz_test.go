package bundle_test

import (
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"crosscheck/data/bundle"
	"crosscheck/data/signing"
	"crosscheck/witness/problem"
)

func FuzzAnEditIsRefusedOrChangesNothing(f *testing.F) {
	signed := must(bundle.Sign(sample(), must(signing.LoadOrCreateKey(filepath.Join(f.TempDir(), "key")))))
	f.Add(uint16(1), uint16(0), []byte(" \r\n"))
	f.Add(uint16(1), uint16(0), []byte(`"attachments":[],`))
	f.Add(uint16(400), uint16(300), []byte("null"))
	f.Add(uint16(0), uint16(65535), []byte(`{"ed25519_key":1,"contents":[null]}`))
	f.Fuzz(func(t *testing.T, at, cut uint16, put []byte) {
		data := signed.Bytes()
		from := int(at) % (len(data) + 1)
		edited := slices.Concat(data[:from], put, data[min(from+int(cut), len(data)):])
		switch got, err := bundle.Parse(edited); {
		case err != nil && problem.Hint(err) == "":
			t.Errorf("no hint: %v", err)
		case err == nil && (!reflect.DeepEqual(got.Bundle, sample()) || got.Hash != signed.Hash):
			t.Errorf("this is taken as intact:\n%s", edited)
		}
	})
}
