package filetext_test

import (
	"errors"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"crosscheck/witness/filetext"
)

var (
	little = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	big    = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
)

func saved(t *testing.T, as encoding.Encoding, text string) string {
	t.Helper()
	data, err := as.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestUnicodeIsReadAsItWasWritten(t *testing.T) {
	for _, as := range []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, little, big} {
		for text, want := range map[string]string{"": "", "a": "a", "é\r\n🛒 \ufffd\rz\n": "é\n🛒 \ufffd\nz\n"} {
			if got, err := filetext.DecodeLines([]byte(saved(t, as, text))); err != nil || got != want {
				t.Errorf("%v: got %q, %v; want %q", as, got, err, want)
			}
		}
	}
}

func TestOtherBytesAreRefusedByTheirLine(t *testing.T) {
	for data, line := range map[string]int{
		saved(t, charmap.Windows1252, "a\r\ncafé"):                            2,
		saved(t, charmap.Windows1251, "a\rb\rцена"):                           3,
		"\x89\xbf\x8a\x69":                                                    1,
		saved(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "a"): 1,
		saved(t, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "a"):    1,
		"\ufeff\ufffd\n\xe9":                                                  2,
		saved(t, little, "🛒\ufffd\n") + "\x00\xd8a\x00":                       2, // half of a pair
		saved(t, big, "🛒\ufffd\n\n") + "\xdc\x00":                             3,
		saved(t, little, "a\n") + "b":                                         2, // cut off
		"\xff\xfe\x00\x00a\x00\x00\x00":                                       1, // UTF-32
	} {
		_, err := filetext.Decode([]byte(data))
		if got, _ := errors.AsType[filetext.Error](err); got.Line != line {
			t.Errorf("%q: got %v, want line %d", data, err, line)
		}
	}
}
