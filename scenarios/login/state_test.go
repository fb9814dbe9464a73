package login_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"crosscheck/scenarios/login"
)

func TestASavedLoginKeepsItsTextOrIsRefused(t *testing.T) {
	read := func(as encoding.Encoding) (*login.State, error) {
		const text = "{\"cookies\":\r\n" + `[{"name": "who", "value": "Zoë", "domain": "shop.test", "path": "/"}]}`
		path := filepath.Join(t.TempDir(), "state.json")
		data, err := as.NewEncoder().Bytes([]byte(text))
		if err == nil {
			err = os.WriteFile(path, data, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		return login.ReadState(path)
	}
	for _, as := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		if state, err := read(as); err != nil || state.Cookies[0].Value != "Zoë" {
			t.Errorf("%v: got %+v, %v", as, state, err)
		}
	}
	if _, err := read(charmap.Windows1252); err == nil || !strings.Contains(err.Error(), "line 2 is not UTF-8") {
		t.Errorf("in a code page: got %v", err)
	}
}
