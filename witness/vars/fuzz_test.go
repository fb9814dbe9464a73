package vars_test

import (
	"net/url"
	"regexp"
	"testing"
	"unicode/utf8"

	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

func onlyX(content string) vars.Lookup {
	return func(name string) (value.Value, error) {
		if name != "x" {
			return value.Value{}, vars.ErrUnknown
		}
		return value.Text(content), nil
	}
}

func FuzzEscapedTextIsFilledInAsItself(f *testing.F) {
	for _, seed := range []string{"${x}", "$${x}${x}$$${x}", "${y}$${y}${x+1}", "${${x}}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		escaped := vars.Escape(text, func(name string) bool { return name == "x" })
		if got, err := vars.Value(value.Text(escaped), onlyX("filled")); err != nil || got.Str() != text {
			t.Errorf("%q became %s: %v", escaped, got, err)
		}
	})
}

func FuzzAValueStaysInItsPlace(f *testing.F) {
	for _, seed := range []string{"a b", "..", "//other.example/", "a/../b?c=d&e#f", `'"\]`, ".*\n\x7f", "${x}", "%2e%2e"} {
		f.Add(seed)
	}
	base := &url.URL{Scheme: "https", Host: "shop.example", Path: "/"}
	f.Fuzz(func(t *testing.T, content string) {
		if !utf8.ValidString(content) {
			return // values come from JSON
		}
		x := onlyX(content)
		if got, err := vars.URL(base, "/a/${x}/b?q=${x}", x); err == nil &&
			(got.Host != base.Host || got.Path != "/a/"+content+"/b" ||
				got.Query().Encode() != url.Values{"q": {content}}.Encode()) {
			t.Errorf("the address is %s", got)
		}
		for _, link := range []string{"${x}", "${x}${x}", "/${x}"} {
			if got, err := vars.URL(base, link, x); err == nil && got.Host != base.Host {
				t.Errorf("%s leads to %s", link, got)
			}
		}
		pattern, _ := vars.Text("^${x}$", x, vars.InPattern)
		if matched, err := regexp.MatchString(pattern, content); !matched {
			t.Errorf("%q does not match: %v", pattern, err)
		}
		document := value.ObjectOf(value.Field("a", value.ListOf(value.Text(content), value.Text(content+"!"))))
		for _, template := range []string{`a[?@ == '${x}']`, `a[?@ == "${x}"]`, `a[?@ == ${x}]`} {
			text, _ := vars.Text(template, x, vars.InPath)
			if path, err := value.ParsePath(text); err != nil ||
				!value.Equal(path.Select(document), value.ListOf(value.Text(content))) {
				t.Errorf("%s does not select just that value: %v", text, err)
			}
		}
	})
}
