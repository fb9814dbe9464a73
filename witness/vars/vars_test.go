package vars_test

import (
	"errors"
	"net/url"
	"testing"

	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

func holding(x value.Value) vars.Lookup {
	return func(name string) (value.Value, error) {
		switch name {
		case "x":
			return x, nil
		case "unset":
			return value.Value{}, errors.New("not set yet")
		default:
			return value.Value{}, vars.ErrUnknown
		}
	}
}

func TestAWholeReferenceKeepsItsType(t *testing.T) {
	got, err := vars.Value(value.MustParse(`{"a":"${x}","b":["n${x}"],"c":"${other}","d":"$${x}","e":"$${unset}"}`),
		holding(value.MustParse("9007199254740993")))
	if want := `{"a":9007199254740993,"b":["n9007199254740993"],"c":"${other}","d":"${x}","e":"${unset}"}`; err != nil ||
		!value.Equal(got, value.MustParse(want)) {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := vars.Value(value.MustParse(`["${unset}", "${x}"]`), holding(value.Int(1))); err == nil {
		t.Error("a variable with no value was filled in")
	}
}

func TestEscapedTextAndValuesAreNotFilledIn(t *testing.T) {
	const text = "${x} $${x} ${other} $${other}"
	escaped := vars.Escape(text, func(name string) bool { return name == "x" })
	if got, err := vars.Text(escaped+"${x}", holding(value.Text("${unset}")), vars.AsIs); got != text+"${unset}" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAValueCannotWidenAPath(t *testing.T) {
	for _, name := range []string{`a' || @.n != '`, `a" || @.n != "`, "\\", "line\nbreak\x00", "é😀"} {
		document := value.ObjectOf(value.Field("l",
			value.ListOf(value.MustParse(`{"n":"a"}`), value.ObjectOf(value.Field("n", value.Text(name))))))
		for _, template := range []string{`l[?@.n == ${x}].n`, `l[?@.n == '${x}'].n`, `l[?@.n == "${x}"].n`} {
			text, _ := vars.Text(template, holding(value.Text(name)), vars.InPath)
			if path, err := value.ParsePath(text); err != nil ||
				!value.Equal(path.Select(document), value.ListOf(value.Text(name))) {
				t.Errorf("%s does not select just %q: %v", text, name, err)
			}
		}
	}
}

func TestSelectors(t *testing.T) {
	for _, c := range [][3]string{{"#${x}", "42", `#\000034 2`}, {"#row-${x}", "1, a", `#row-1\,\ a`},
		{"li:nth-child(${x})", "2", "li:nth-child(2)"},
		{`[id="${x}"]`, "a\"]\n", `[id="a\"]\00000a "]`}} {
		if got, _ := vars.Text(c[0], holding(value.Text(c[1])), vars.InSelector); got != c[2] {
			t.Errorf("%s with %q is %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestAValueCannotRedirectAURL(t *testing.T) {
	base := &url.URL{Scheme: "http", Host: "app.test", Path: "/"}
	for _, c := range [][3]string{
		{"/p/${x}", "../a?b#c", "http://app.test/p/..%2Fa%3Fb%23c"},
		{"/p?q=${x}", "a b&c=d", "http://app.test/p?q=a%20b%26c%3Dd"},
		{"${x}", "/p/7?tab=1", "http://app.test/p/7?tab=1"}, {"${x}/edit", "http://app.test/p/7", "http://app.test/p/7/edit"},
		{"/p/${x}", "..", ""}, {"/${x}/other.test", "", ""}, {"${x}", "//other.test/", ""}, {"${x}", "file:///notes", ""},
	} {
		got, err := vars.URL(base, c[0], holding(value.Text(c[1])))
		if (err != nil) != (c[2] == "") || err == nil && got.String() != c[2] {
			t.Errorf("%s with %q is %v, %v; want %q", c[0], c[1], got, err, c[2])
		}
	}
}
