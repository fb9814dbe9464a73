package yamlnode_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness/problem"
)

func env(name string) (string, bool) {
	v, ok := map[string]string{"PIN": "1234", "NESTED": "${env:PIN}", "EMPTY": ""}[name]
	return v, ok
}

func toJSON(text string) (string, error) {
	file, err := yamlnode.Parse([]byte(text), "f.yaml", env)
	if err != nil {
		return "", err
	}
	v, err := file.Root.Value()
	return v.String(), err
}

func TestValuesMeanWhatWasTyped(t *testing.T) {
	for text, want := range map[string]string{
		`[20.00, 9007199254740993, 0.1, -0.10, 1e3, 123456789012345678901234567890]`: `[20.00,9007199254740993,0.1,-0.10,1e3,123456789012345678901234567890]`,
		`[+3, .5, -.5, 5., 0x1F, 0o17]`:                                              `[3,0.5,-0.5,5,31,15]`,
		`["1", '2', !!str 3, "true", "null"]`:                                        `["1","2","3","true","null"]`,
		`[no, on, 18:30, 2026-01-02, 007, +15551234567, 1_000]`:                      `["no","on","18:30","2026-01-02","007","+15551234567","1_000"]`,
		`[1.2.3, 12e45678901, ., e5]`:                                                `["1.2.3","12e45678901",".","e5"]`,
		`{a: True, b: ~, c: null, d: , 1: x}`:                                        `{"a":true,"b":null,"c":null,"d":null,"1":"x"}`,
		"a: |\n  x\n  \ty: “z”\nb: >-\n  1\n  2\n":                                   `{"a":"x\n\ty: “z”\n","b":"1 2"}`,
		"a: 25,00\u00a0€ #price\nb: \"“x”\"":                                         "{\"a\":\"25,00\u00a0€\",\"b\":\"“x”\"}",
		`["${env:PIN}", "a${env:EMPTY}b", "${env:NESTED}"]`:                          `["1234","ab","${env:PIN}"]`,
		`["$${env:PIN}", "$${x}", "${x}", "$5"]`:                                     `["${env:PIN}","${x}","${x}","$5"]`,
		"a: &a {x: 1, y: 1}\nb: *a\nc: {y: 2, <<: *a}":                               `{"a":{"x":1,"y":1},"b":{"x":1,"y":1},"c":{"y":2,"x":1}}`,
		"- &a {x: 1}\n- &b {x: 2, y: 2}\n- <<: [*a, *b]\n  z: 3":                     `[{"x":1},{"x":2,"y":2},{"z":3,"x":1,"y":2}]`,
	} {
		if got, err := toJSON(text); err != nil || got != want {
			t.Errorf("%s\n got %s, %v\nwant %s", text, got, err, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text, want = "name: Zoë’s €5\nlist:\n  - 1.50\n", `{"name":"Zoë’s €5","list":[1.50]}`
	encode := func(e encoding.Encoding) string {
		encoded, err := e.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for name, saved := range map[string]string{
		"UTF-8 with a mark":    encode(unicode.UTF8BOM),
		"UTF-16 LE":            encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16 BE":            encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"lone CR":              strings.ReplaceAll(text, "\n", "\r"),
		"document marks":       "%YAML 1.2\n---\n" + text + "...\n",
		"empty last document":  "# hello\n---\n" + text + "---\n",
		"JSON indented by tab": "{\n\t\"name\":\t\"Zo\\u00eb’s €5\",\n\t\"list\": [\n\t\t1.50\n\t]\n}",
	} {
		if got, err := toJSON(saved); err != nil || got != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func numbered(count int, format string) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, format, i+1, i)
	}
	return out.String()
}

func TestRefusalsNameLineAndCause(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"a:\n\tb: 1", ":2: .*indented with a tab"},
		{"a: 1\nb: x\ty", ":2: .*tab inside"},
		{"a: \"x\ty\"\nb: \"z\"", ":1: .*tab inside"},
		{"a:\n\u00a0\u00a0b: 1", `:2: .*U\+00A0`},
		{"a: 1\nb:\u00a02", `:2: .*U\+00A0`},
		{"a: 1\u00a0", `:1: .*U\+00A0`},
		{"a:\n  -\u00a0b", `:2: .*U\+00A0`},
		{"a: 1\r\nb: “1”", ":2: the curly quote"},
		{"a: 1\rb: 2\ra: 3", `:3: the key "a" is already set on line 1`},
		{"a: 1\n---\nb: 2", ":3: a second YAML document"},
		{"a: 1\r\nb: caf\xe9", ":2: this line is not UTF-8"},
		{"a\x00:\x00 \x001\x00", ":1: this line is not UTF-8"},
		{"a: é\nb: \xe9", ":2: this line is not UTF-8"},
		{"a: 1\nb: \x1b[2J", `:2: the control character U\+001B`},
		{"```yaml\na: 1\n```", ":1: .*Markdown"},
		{"a: #fff", `:1: "#fff" is read as a comment`},
		{"a: Order #12", `:1: "#12" is read as a comment`},
		{"a: {dom: #id}\nb: 1", ":1: .*is a comment"},
		{"a: {b: 1,000}", `:1: "000" has no value`},
		{"a: {path: b[0].c}", ":1: .*brackets in quotes"},
		{"a: {b: ${env:PIN}}", `:1: .*put it in quotes`},
		{`a: "\d+"`, ":1: .*single quotes"},
		{"a:\n- \nb: 1", ":2: nothing follows this dash"},
		{"a: .inf", ":1: JSON has no number"},
		{"a: !ref x", `:1: the tag "!ref"`},
		{"a: &base 1\nb: *bsae", `:2: .*did you mean \*base`},
		{"a: &a [*a]", ":1: no anchor"},
		{"a: &a 1\nb: {<<: *a}", ":2: only a mapping can be merged"},
		{"a: 1\nb: ${env:NOPE}", ":2: the environment variable NOPE is not set"},
		{"a: ${env:PIN", ":1: .*malformed"},
		{strings.Repeat("#", yamlnode.MaxBytes+1), ":1: .*larger than 1 MB"},
		{strings.Repeat("[", 100_000), ":1: .*levels deep"},
		{strings.Repeat("- ", 100_000) + "a", ":1: .*levels deep"},
		{"a0: &a0 x\n" + numbered(100, "a%[1]d: &a%[1]d [*a%[2]d]\n"), ":65: .*levels deep"},
		{"a0: &a0 x\n" + numbered(40, "a%[1]d: &a%[1]d [*a%[2]d, *a%[2]d]\n"), "more than 20000 values"},
		{"- &a " + strings.Repeat("x", 100_000) + strings.Repeat("\n- *a", 100), "larger than 8 MB"},
		{numbered(3000, "k%d: %d\n"), ":2001: .*more than 2000 keys"},
	} {
		_, err := toJSON(c.text)
		if err == nil || problem.Hint(err) == "" || !regexp.MustCompile(c.want).MatchString(problem.Sentence(err)) {
			t.Errorf("%.60q: got %v, want %s and a hint", c.text, err, c.want)
		}
	}
}

func TestSecretsAreListedOnce(t *testing.T) {
	file, err := yamlnode.Parse([]byte(`["${env:PIN}", "x${env:PIN}${env:EMPTY}"]`), "f.yaml", env)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := file.Root.Value(); err != nil || !slices.Equal(file.Secrets(), []string{"1234"}) {
		t.Errorf("got %q, %v", file.Secrets(), err)
	}
}

func TestAJSONFileMustBeJSON(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": NaN}":        ":2: .*no NaN",
		"[1,\r\n-Infinity]":     ":2: .*no NaN or Infinity",
		"[\n\n// why\n1]":       ":3: .*no comments",
		"```json\n[]\n```":      ":1: .*Markdown",
		"[1,\n]":                ":2: .*a comma comes before",
		"{'a': 1}":              ":1: .*does not quote",
		"{\n\"a\": [1\n":        ":2: .*ends too soon",
		"{\"a\": 1\n\"b\": 2}":  ":2: this is not valid JSON",
		"site: practice:store":  ":1: .*end its name with .yaml",
		"{\"a\": 1,\n\"a\": 2}": ":2: .*already set",
	} {
		_, err := yamlnode.Parse([]byte(text), "f.JSON", env)
		if err == nil || problem.Hint(err) == "" || !regexp.MustCompile(want).MatchString(problem.Sentence(err)) {
			t.Errorf("%q: got %v, want %s and a hint", text, err, want)
		}
	}
	for _, e := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM)} {
		saved, err := e.NewEncoder().Bytes([]byte("{\r\n\t\"a\": \"NaN // é\"\r\n}\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := yamlnode.Parse(saved, "f.json", env); err != nil {
			t.Errorf("%v: %v", e, err)
		}
	}
}
